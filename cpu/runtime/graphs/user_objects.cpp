// Resources of the program whose lifetime graphs share in.
#include <climits>

#include "runtime/graphs/graph.h"

#ifdef HIT_DECLARES_hipUserObjectCreate
using namespace hit::runtime;

namespace {

// The handle outlives the resource, since AMD's runtime lets a spent object be released again.
struct UserObject : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;

  std::weak_ptr<void> resource;
  Share of_program;
};

void require_count(unsigned count) { require(count != 0 && count <= INT_MAX); }

void add_references(Share& share, const UserObject& object, unsigned count) {
  if (!share.resource) share = {object.resource.lock(), 0};
  share.count += count;
}

// Returns the resource if these were the share's last, to be dropped outside the lock.
std::shared_ptr<void> take_references(Share& share, unsigned count) {
  if (count > share.count) return nullptr;
  share.count -= count;
  return share.count == 0 ? std::move(share.resource) : nullptr;
}

}  // namespace

hipError_t hipUserObjectCreate(hipUserObject_t* handle, void* data, hipHostFn_t destructor,
                               unsigned count, unsigned flags) {
  return api([&] {
    require_count(count);
    require(handle != nullptr && destructor != nullptr && flags == hipUserObjectNoDestructorSync);
    const auto object = std::make_shared<UserObject>();
    object->of_program = {{object.get(), [=](void*) { destructor(data); }}, count};
    object->resource = object->of_program.resource;
    *handle = make_handle<hipUserObject_t>(object);
  });
}

hipError_t hipUserObjectRetain(hipUserObject_t handle, unsigned count) {
  return api([&] {
    require_count(count);
    const auto object = get<UserObject>(handle);
    add_references(object->of_program, *object, count);
  });
}

hipError_t hipUserObjectRelease(hipUserObject_t handle, unsigned count) {
  std::shared_ptr<void> dropped;
  return api([&] {
    require_count(count);
    dropped = take_references(get<UserObject>(handle)->of_program, count);
  });
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t handle, unsigned count,
                                    unsigned flags) {
  return api([&] {
    require_count(count);
    require_flags(flags, hipGraphUserObjectMove);
    const auto object = get<UserObject>(handle);
    add_references(get<Graph>(graph)->shares[handle], *object, count);
    if (flags == hipGraphUserObjectMove) take_references(object->of_program, count);
  });
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t handle, unsigned count) {
  std::shared_ptr<void> dropped;
  return api([&] {
    require_count(count);
    get<UserObject>(handle);
    dropped = take_references(get<Graph>(graph)->shares[handle], count);
  });
}
#endif

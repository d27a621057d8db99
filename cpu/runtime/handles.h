// The table behind HIP's opaque handles. A handle is looked up, never dereferenced, and its value
// isn't used again, so a stale or wild one gives an error instead of a crash.
#pragma once

#include <memory>

#include "runtime/api.h"

namespace hit::runtime {

inline constexpr int kNoDevice = -1;

class Object {
 public:
  explicit Object(int device = kNoDevice) : device(device) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  // Called when the handle is destroyed. Queued work may keep the object itself for longer.
  virtual void close() {}

  const int device;  // resetting this device destroys the handle
};

// `address` is the handle where HIP's headers look inside it; otherwise one is made up.
void* add_object(std::shared_ptr<Object> object, void* address);
std::shared_ptr<Object> find_object(const void* handle);
// Does nothing if the handle is stale.
void destroy_handle(const void* handle);
void destroy_handles_of(int device);

template <class Handle>
Handle make_handle(std::shared_ptr<Object> object, void* address = nullptr) {
  return static_cast<Handle>(add_object(std::move(object), address));
}

// Null unless the handle is a live T.
template <class T>
std::shared_ptr<T> find(const void* handle) {
  return std::dynamic_pointer_cast<T>(find_object(handle));
}

template <class T>
std::shared_ptr<T> get(const void* handle, hipError_t error = T::kBadHandle) {
  auto object = find<T>(handle);
  require(object != nullptr, error);
  return object;
}

// For destroying a handle. ROCm tells one that is gone from null.
template <class T>
std::shared_ptr<T> get_doomed(const void* handle, hipError_t if_gone) {
  return get<T>(handle, handle == nullptr ? T::kBadHandle : if_gone);
}

// The body of a hip...Destroy function.
template <class T>
void destroy(const void* handle, hipError_t if_gone = T::kBadHandle) {
  get_doomed<T>(handle, if_gone);
  destroy_handle(handle);
}

}  // namespace hit::runtime

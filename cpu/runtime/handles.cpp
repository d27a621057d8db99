#include "runtime/handles.h"

#include <unordered_map>
#include <vector>

namespace hit::runtime {
namespace {

auto& objects = *new std::unordered_map<const void*, std::shared_ptr<Object>>;
uintptr_t last_made_up = uintptr_t{1} << 62;  // above every real address

}  // namespace

void* add_object(std::shared_ptr<Object> object, void* address) {
  void* handle = address != nullptr ? address : reinterpret_cast<void*>(last_made_up += 16);
  objects[handle] = std::move(object);
  return handle;
}

std::shared_ptr<Object> find_object(const void* handle) {
  const auto entry = objects.find(handle);
  return entry == objects.end() ? nullptr : entry->second;
}

void destroy_handle(const void* handle) {
  if (const auto object = find_object(handle)) {
    objects.erase(handle);
    object->close();
  }
}

void destroy_handles_of(int device) {
  std::vector<const void*> doomed;
  for (const auto& [handle, object] : objects) {
    if (object->device == device) doomed.push_back(handle);
  }
  for (const void* handle : doomed) destroy_handle(handle);
}

}  // namespace hit::runtime

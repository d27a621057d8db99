// Host code that knows HIP only through the runtime API, so that plain g++ can compile it.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

// A host array, and device memory of the same size that other managers may share.
class MemoryManager {
 public:
  explicit MemoryManager(size_t count) : host(count) {}

  void allocate();
  void shareDeviceMemoryOf(const MemoryManager& other) { device_ = other.device_; }
  void upload() const;
  void download();
  float* device() const { return device_.get(); }

  std::vector<float> host;

 private:
  size_t bytes() const { return host.size() * sizeof(float); }

  std::shared_ptr<float> device_;
};

// HIP's resources as objects. Each converts to its handle, and checks that releasing it succeeds.
#pragma once

#include <vector>

#include "test_common.h"

namespace suite {

// HIP's own functions are static on NVIDIA, which would make each file's Owner a different type.
inline void freeDeviceMemory(void* memory) { HIPCHECK(hipFree(memory)); }
inline void freePinnedMemory(void* memory) { HIPCHECK(hipHostFree(memory)); }
inline void destroyStream(hipStream_t stream) { HIPCHECK(hipStreamDestroy(stream)); }
inline void destroyEvent(hipEvent_t event) { HIPCHECK(hipEventDestroy(event)); }

template <typename Handle, auto release>
class Owner {
 public:
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;

  Handle get() const { return handle_; }
  operator Handle() const { return handle_; }

 protected:
  Owner() = default;
  ~Owner() { release(handle_); }

  Handle handle_{};
};

// What new arrays hold, so that an element that nothing wrote is never right by luck.
constexpr int kUnwrittenByte = 0xA5;

template <typename T>
class DeviceArray : public Owner<T*, freeDeviceMemory> {
 public:
  explicit DeviceArray(size_t count) : count_(count) {
    HIPCHECK(hipMalloc(&this->handle_, bytes()));
    HIPCHECK(hipMemset(this->get(), kUnwrittenByte, bytes()));
    HIPCHECK(hipStreamSynchronize(nullptr));
  }
  DeviceArray(size_t count, T value) : DeviceArray(std::vector<T>(count, value)) {}
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    HIPCHECK(hipMalloc(&this->handle_, bytes()));
    write(values);
  }

  size_t size() const { return count_; }
  size_t bytes() const { return count_ * sizeof(T); }  // NOLINT(bugprone-sizeof-expression)

  void write(const std::vector<T>& values) {
    HIPASSERT(values.size() == count_);
    HIPCHECK(hipMemcpy(this->get(), values.data(), bytes(), hipMemcpyHostToDevice));
    HIPCHECK(hipStreamSynchronize(nullptr));  // CUDA may return with the data only staged.
  }

  // Waits as the null stream does: for every stream but the non-blocking ones.
  std::vector<T> read() const {
    std::vector<T> values(count_);
    HIPCHECK(hipMemcpy(values.data(), this->get(), bytes(), hipMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t count_;
};

template <typename T>
class PinnedArray : public Owner<T*, freePinnedMemory> {
 public:
  explicit PinnedArray(size_t count, unsigned flags = hipHostMallocDefault) : count_(count) {
    HIPCHECK(hipHostMalloc(&this->handle_, bytes(), flags));
    memset(this->get(), kUnwrittenByte, bytes());
  }
  explicit PinnedArray(const std::vector<T>& values, unsigned flags = hipHostMallocDefault)
      : PinnedArray(values.size(), flags) {
    memcpy(this->get(), values.data(), bytes());
  }

  size_t bytes() const { return count_ * sizeof(T); }

  // Waits for nothing.
  std::vector<T> read() const { return {this->get(), this->get() + count_}; }

 private:
  size_t count_;
};

struct Stream : Owner<hipStream_t, destroyStream> {
  explicit Stream(unsigned flags = hipStreamDefault) {
    HIPCHECK(hipStreamCreateWithFlags(&handle_, flags));
  }
};

struct Event : Owner<hipEvent_t, destroyEvent> {
  explicit Event(unsigned flags = hipEventDefault) {
    HIPCHECK(hipEventCreateWithFlags(&handle_, flags));
  }
};

}  // namespace suite

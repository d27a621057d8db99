// Copy latency (one copy, waited for) and bandwidth (copies back to back), from 64 B to 64 MiB.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 -O2 LINK_OPTIONS -lbenchmark -lpthread
 * TEST_NAMED: %t copy_host_to_device host_to_device EXCLUSIVE
 * TEST_NAMED: %t copy_device_to_host device_to_host EXCLUSIVE
 * TEST_NAMED: %t copy_device_to_device device_to_device EXCLUSIVE
 * HIT_END
 */

#include "timing.h"

#include <cstdint>
#include <cstring>

namespace {

constexpr size_t kSmallest = 64;
constexpr size_t kLargest = size_t{64} << 20;

enum class Memory { kPageable, kPinned, kDevice };

class Buffer {
 public:
  explicit Buffer(Memory memory) : memory_(memory) {
    if (memory == Memory::kDevice) HIPCHECK(hipMalloc(&data_, kLargest));
    if (memory == Memory::kPinned) HIPCHECK(hipHostMalloc(&data_, kLargest, hipHostMallocDefault));
    if (memory == Memory::kPageable) data_ = std::malloc(kLargest);
    HIPASSERT(data_ != nullptr);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (memory_ == Memory::kDevice) HIPCHECK(hipFree(data_));
    if (memory_ == Memory::kPinned) HIPCHECK(hipHostFree(data_));
    if (memory_ == Memory::kPageable) std::free(data_);
  }

  void* data() const { return data_; }

  void write(const std::vector<uint32_t>& words) {
    HIPCHECK(hipMemcpy(data_, words.data(), kLargest, hipMemcpyDefault));
  }

  void clear(size_t bytes) {
    if (memory_ == Memory::kDevice) {
      HIPCHECK(hipMemset(data_, 0, bytes));
    } else {
      std::memset(data_, 0, bytes);
    }
    HIPCHECK(hipDeviceSynchronize());
  }

 private:
  Memory memory_;
  void* data_ = nullptr;
};

// No word is zero and no two are equal, so a word that is lost or misplaced shows.
const std::vector<uint32_t>& pattern() {
  static const std::vector<uint32_t> words = [] {
    std::vector<uint32_t> made(kLargest / sizeof(uint32_t));
    for (uint32_t i = 0; i < made.size(); ++i) made[i] = (i + 1) * 2654435761u;
    return made;
  }();
  return words;
}

void checkPattern(const Buffer& buffer, size_t bytes) {
  static std::vector<char> found(kLargest);
  std::memset(found.data(), 0, bytes);
  HIPCHECK(hipMemcpy(found.data(), buffer.data(), bytes, hipMemcpyDefault));
  if (std::memcmp(found.data(), pattern().data(), bytes) != 0) {
    failed("a copy of %zu bytes changed its data", bytes);
  }
}

class Route {
 public:
  Route(const char* name, Memory from, Memory to, hipMemcpyKind kind)
      : name_(name), source_(from), target_(to), kind_(kind) {
    source_.write(pattern());
    HIPCHECK(hipStreamCreate(&stream_));
  }
  ~Route() { HIPCHECK(hipStreamDestroy(stream_)); }

  void addTo(timing::Benchmarks& benchmarks) {
    for (size_t bytes = kSmallest; bytes <= kLargest; bytes *= 4) {
      for (const auto unit : {timing::Unit::kMicroseconds, timing::Unit::kGigabytesPerSecond}) {
        benchmarks.add({name_, unit, bytes},
                       [this, unit, bytes](benchmark::State& state) { time(state, unit, bytes); });
      }
    }
  }

 private:
  void time(benchmark::State& state, timing::Unit unit, size_t bytes) {
    const auto enqueue = [&] {
      HIPCHECK(hipMemcpyAsync(target_.data(), source_.data(), bytes, kind_, stream_));
    };
    const auto copyAndWait = [&] {
      enqueue();
      HIPCHECK(hipStreamSynchronize(stream_));
    };
    copyAndWait();  // The first copy pays for page faults and staging buffers.
    target_.clear(bytes);
    if (unit == timing::Unit::kMicroseconds) {
      timing::timeEach(state, copyAndWait);
    } else {
      timing::timeQueued(state, stream_, enqueue);
    }
    checkPattern(target_, bytes);
  }

  const char* name_;
  Buffer source_;
  Buffer target_;
  hipMemcpyKind kind_;
  hipStream_t stream_ = nullptr;
};

void measure(timing::Benchmarks& benchmarks, std::initializer_list<Route*> routes) {
  for (Route* route : routes) route->addTo(benchmarks);
  benchmarks.run();
}

}  // namespace

int main(int argc, char** argv) {
  timing::Benchmarks benchmarks(argc, argv);
  const std::string direction = benchmarks.arguments.size() == 1 ? benchmarks.arguments[0] : "";
  if (direction == "host_to_device") {
    Route pageable("pageable", Memory::kPageable, Memory::kDevice, hipMemcpyHostToDevice);
    Route pinned("pinned", Memory::kPinned, Memory::kDevice, hipMemcpyHostToDevice);
    measure(benchmarks, {&pageable, &pinned});
  } else if (direction == "device_to_host") {
    Route pageable("pageable", Memory::kDevice, Memory::kPageable, hipMemcpyDeviceToHost);
    Route pinned("pinned", Memory::kDevice, Memory::kPinned, hipMemcpyDeviceToHost);
    measure(benchmarks, {&pageable, &pinned});
  } else if (direction == "device_to_device") {
    Route device("device", Memory::kDevice, Memory::kDevice, hipMemcpyDeviceToDevice);
    measure(benchmarks, {&device});
  } else {
    failed("usage: copy host_to_device|device_to_host|device_to_device [--benchmark_...]");
  }
  passed();
}

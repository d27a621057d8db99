// Holding a stream up for as long as a test likes, to check what must *not* wait for it.
#pragma once

#include <thread>

#include "handles.h"
#include "ordering.h"

namespace suite {

static __global__ void waitAtGate(const volatile int* open, volatile int* passed) {
  while (!*open) {
  }
  *passed = 1;
  __threadfence_system();
}

// Holds a stream up until open(). While it is shut:
// - Don't allocate, free or launch a kernel for the first time: CUDA may wait for every stream then.
// - Have at most three streams, the null stream included. AMD's runtime shares four hardware queues
//   among the streams and itself, and a shut stream holds up all that share its queue.
//
// It is a kernel that waits, because AMD runs all callbacks on one thread, which other calls need.
class Gate {
 public:
  explicit Gate(hipStream_t stream) {
    waitAtGate<<<1, 1, 0, stream>>>(flags_ + kOpen, flags_ + kPassed);
    HIPCHECK(hipGetLastError());
  }
  ~Gate() {
    open();
    watchdog_.join();
    waitUntil("the stream passes its gate", [this] { return isSet(kPassed); });
  }

  void open() { __atomic_store_n(flags_ + kOpen, 1, __ATOMIC_RELEASE); }

 private:
  enum Flag { kOpen, kPassed };

  bool isSet(Flag flag) const { return __atomic_load_n(flags_ + flag, __ATOMIC_ACQUIRE); }

  const PinnedArray<int> flags_{std::vector{0, 0}, hipHostMallocCoherent | hipHostMallocMapped};
  std::thread watchdog_{[this] {
    waitUntil("the gate opens: a call waited for a stream that it shouldn't wait for",
              [this] { return isSet(kOpen); });
  }};
};

}  // namespace suite

// The host and a running kernel talk through coherent memory. The kernel can't finish until the
// host has answered, so the launch must be asynchronous and each write visible at once.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr int kRounds = 5;

struct Mailbox {
  int question;
  int asked;
  int answer;
  int answered;
};

__global__ void ask(volatile Mailbox* mailbox) {
  int value = 1;
  for (int round = 1; round <= kRounds; ++round) {
    mailbox->question = value * 3;
    __threadfence_system();
    mailbox->asked = round;
    __threadfence_system();
    while (mailbox->answered != round) {
    }
    __threadfence_system();
    value = mailbox->answer;
  }
}

int main() {
  const PinnedArray<Mailbox> memory(std::vector<Mailbox>(1),
                                    hipHostMallocCoherent | hipHostMallocMapped);
  Mailbox* mailbox = memory;
  ask<<<1, 1>>>(mailbox);
  HIPCHECK(hipGetLastError());

  int value = 1;
  for (int round = 1; round <= kRounds; ++round) {
    trying("round %d", round);
    waitUntil("the kernel asks",
              [=] { return __atomic_load_n(&mailbox->asked, __ATOMIC_ACQUIRE) == round; });
    CHECK_EQ(mailbox->question, value * 3);
    HIPCHECK_API(hipStreamQuery(nullptr), hipErrorNotReady);
    value = mailbox->answer = mailbox->question + round;
    __atomic_store_n(&mailbox->answered, round, __ATOMIC_RELEASE);
  }
  HIPCHECK(hipDeviceSynchronize());
  passed();
}

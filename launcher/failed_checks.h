// Hears of a failed check in any process of a test, wherever that process's output goes.
// tests/common/hit/failed_checks.h is the other end.
#pragma once

#include "evidence.h"

namespace hit {

// A file in memory for reports of failed checks, which a test finds by this process's name.
class FailedChecks {
 public:
  // Make it before the test's environment is set: only a test itself may let its checks fail.
  FailedChecks();
  FailedChecks(const FailedChecks&) = delete;
  FailedChecks& operator=(const FailedChecks&) = delete;
  ~FailedChecks();

  // The evidence with the first report in it, or with no failed check if the test allows them.
  Evidence added_to(Evidence evidence) const;

 private:
  int file_;
};

}  // namespace hit

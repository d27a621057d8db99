#include "failed_checks.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace hit {

constexpr const char* kChecksMayFail = "HIT_CHECKS_MAY_FAIL";

// A child may lose its environment and its descriptors, but this process stays its ancestor.
FailedChecks::FailedChecks() : file_(memfd_create("failed-checks", MFD_CLOEXEC)) {
  if (file_ < 0) throw std::runtime_error("cannot make a file for failed checks");
  prctl(PR_SET_NAME, ("hit-launch:" + std::to_string(file_)).c_str());
  unsetenv(kChecksMayFail);
}

FailedChecks::~FailedChecks() { close(file_); }

Evidence FailedChecks::added_to(Evidence evidence) const {
  const char* may_fail = std::getenv(kChecksMayFail);
  if (may_fail && std::strcmp(may_fail, "1") == 0) evidence.failed_check.clear();
  if (char text[400] = {}; pread(file_, text, sizeof text - 1, 0) > 0) {
    evidence.failed_check.assign(text, std::strcspn(text, "\r\n"));
  }
  return evidence;
}

}  // namespace hit

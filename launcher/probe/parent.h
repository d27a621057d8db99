// Keeps a probe that hangs from outliving hit.
#pragma once

#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>

// The variable is unset if a launcher stands between us, since that may hand us over and leave.
inline void end_with_parent() {
  if (std::getenv("HIT_END_WITH_PARENT")) prctl(PR_SET_PDEATHSIG, SIGTERM);
}

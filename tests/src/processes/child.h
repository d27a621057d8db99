// Running part of a test in another process.
#pragma once

#include <sys/wait.h>

#include "suite.h"

// Call it before any use of HIP: no platform promises that a started runtime survives a fork.
template <typename Work>
pid_t startChild(Work work) {
  fflush(nullptr);
  const pid_t child = fork();
  HIPASSERT(child >= 0);
  if (child > 0) return child;
  work();
  exit(EXIT_SUCCESS);
}

inline void awaitSuccess(pid_t child) {
  int waitStatus = -1;
  CHECK_EQ(waitpid(child, &waitStatus, 0), child);
  CHECK_EQ(waitStatus, 0);
}

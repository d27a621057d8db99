// Collects what kernels print.
#pragma once

#include "suite.h"

// The lines that reach stdout from calling `launch` until the device is idle.
template <typename Launch>
std::vector<std::string> linesPrintedBy(Launch launch) {
  FILE* file = tmpfile();
  const int console = dup(STDOUT_FILENO);
  HIPASSERT(file && console >= 0);

  fflush(stdout);
  dup2(fileno(file), STDOUT_FILENO);
  launch();
  const hipError_t launched = hipGetLastError();
  const hipError_t status = hipDeviceSynchronize();
  fflush(stdout);
  dup2(console, STDOUT_FILENO);
  close(console);
  checkHostCallingLaunch(launched);
  HIPCHECK(status);

  std::vector<std::string> lines;
  rewind(file);
  for (char line[1000]; fgets(line, sizeof line, file);)
    lines.emplace_back(line, strcspn(line, "\n"));
  fclose(file);
  return lines;
}

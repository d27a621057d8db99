// How errors are kept and named.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

// Peeking keeps the last error and getting clears it. Each thread has its own.
void checkLastError() {
  HIPCHECK(hipGetLastError());
  HIPCHECK_API(hipSetDevice(-1), hipErrorInvalidDevice);
  std::thread([] { HIPCHECK(hipGetLastError()); }).join();
  HIPCHECK_API(hipPeekAtLastError(), hipErrorInvalidDevice);
  HIPCHECK_API(hipPeekAtLastError(), hipErrorInvalidDevice);
  HIPCHECK_API(hipGetLastError(), hipErrorInvalidDevice);
  HIPCHECK(hipPeekAtLastError());
  HIPCHECK(hipGetLastError());
}

// Each error has its own name and description.
void checkNames() {
  // On NVIDIA the names start with "cuda".
  const std::pair<hipError_t, std::string> endings[] = {
      {hipSuccess, "Success"},
      {hipErrorInvalidValue, "ErrorInvalidValue"},
      {hipErrorInvalidDevice, "ErrorInvalidDevice"},
      {hipErrorNotReady, "ErrorNotReady"},
      {hipErrorNoDevice, "ErrorNoDevice"},
      {hipErrorPeerAccessNotEnabled, "ErrorPeerAccessNotEnabled"},
  };
  std::vector<std::string> descriptions = {""};
  for (const auto& [error, ending] : endings) {
    const std::string name = hipGetErrorName(error);
    CHECK_EQ(name, (name[0] == 'c' ? "cuda" : "hip") + ending);
    const std::string description = hipGetErrorString(error);
    CHECK_EQ(std::count(descriptions.begin(), descriptions.end(), description), 0);
    descriptions.push_back(description);
  }
}

int main() {
  checkLastError();
  checkNames();
  passed();
}

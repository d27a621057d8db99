// This file gets each test's flags, and here alone our headers aren't system headers.
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wshadow"

#include "test_common.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

size_t N = size_t{4} << 20;
int iterations = 1;
unsigned blocksPerCU = 6;
unsigned threadsPerBlock = 256;
char memsetval = 0x42;
char memsetD8val = static_cast<char>(0xDE);
short memsetD16val = static_cast<short>(0xDEAD);
int memsetD32val = static_cast<int>(0xDEADBEEF);
int textureFilterMode = 0;
int p_gpuDevice = 0;
unsigned p_verbose = 0;
int p_tests = -1;
int debug_test = 0;

const char* HIP_VISIBLE_DEVICES_STR = "HIP_VISIBLE_DEVICES";
const char* CUDA_VISIBLE_DEVICES_STR = "CUDA_VISIBLE_DEVICES";
const char* PATH_SEPERATOR_STR = "/";
const char* NULL_DEVICE = "/dev/null";

namespace {

template <typename T>
bool parseInRange(const char* text, long long least, long long most, T* output) {
  char* end = nullptr;
  // An overflow gives LLONG_MIN or LLONG_MAX, which are outside every range that we ask for.
  const long long value = strtoll(text, &end, 0);
  if (end == text || *end != '\0' || value < least || value > most) return false;
  *output = static_cast<T>(value);
  return true;
}

bool isOneOf(const char* argument, std::initializer_list<const char*> names) {
  return std::any_of(names.begin(), names.end(),
                     [=](const char* name) { return strcmp(argument, name) == 0; });
}

// A command-line argument that may be an option, and the one after it, if any.
struct Argument {
  const char* name;
  const char* next;
  hit::Place caller;

  const char* value() const {
    if (!next) HIT_FAIL_AT(caller, "%s needs a value", name);
    return next;
  }

  template <typename T>
  bool sets(T* global, std::initializer_list<const char*> names, long long least,
            long long most) const {
    if (!isOneOf(name, names)) return false;
    if (!parseInRange(value(), least, most, global)) {
      HIT_FAIL_AT(caller, "%s needs a whole number from %lld to %lld, not '%s'", name, least, most,
                  value());
    }
    return true;
  }

  bool setsSize(size_t* global, std::initializer_list<const char*> names) const {
    if (!isOneOf(name, names)) return false;
    if (!HipTest::parseSize(value(), global)) {
      HIT_FAIL_AT(caller, "%s needs a size such as 1000, 0x400 or 256M, not '%s'", name, value());
    }
    return true;
  }
};

// Masks and fill values may be written signed or unsigned.
bool applyOption(const Argument& argument) {
  return argument.setsSize(&N, {"-N", "--N"}) ||
         argument.sets(&iterations, {"-i", "--iterations"}, 0, INT_MAX) ||
         argument.sets(&blocksPerCU, {"--blocksPerCU"}, 1, UINT_MAX) ||
         argument.sets(&threadsPerBlock, {"--threadsPerBlock"}, 1, UINT_MAX) ||
         argument.sets(&memsetval, {"--memsetval"}, SCHAR_MIN, UCHAR_MAX) ||
         argument.sets(&memsetD8val, {"--memsetD8val"}, SCHAR_MIN, UCHAR_MAX) ||
         argument.sets(&memsetD16val, {"--memsetD16val"}, SHRT_MIN, USHRT_MAX) ||
         argument.sets(&memsetD32val, {"--memsetD32val"}, INT_MIN, UINT_MAX) ||
         argument.sets(&textureFilterMode, {"--textureFilterMode"}, 0, 1) ||
         argument.sets(&p_gpuDevice, {"-g", "--gpu", "-gpuDevice"}, 0, INT_MAX) ||
         argument.sets(&p_verbose, {"-v", "--verbose"}, INT_MIN, UINT_MAX) ||
         argument.sets(&p_tests, {"-t", "--tests"}, INT_MIN, UINT_MAX) ||
         argument.sets(&debug_test, {"-d", "--debug"}, INT_MIN, UINT_MAX);
}

// Unlike free memory, this counts the file cache, which the kernel gives up on demand.
size_t availableMegabytes() {
  std::ifstream meminfo("/proc/meminfo");
  size_t kilobytes = 0;
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> kilobytes) return kilobytes / 1024;
  }
  failed("/proc/meminfo doesn't say how much memory is available");
}

}  // namespace

size_t getHostThreadCount(size_t megabytesPerThread, size_t maxThreads) {
  size_t threads = std::thread::hardware_concurrency();
  if (megabytesPerThread > 0) {
    threads = std::min(threads, availableMegabytes() / megabytesPerThread);
  }
  return maxThreads > 0 ? std::min(threads, maxThreads) : threads;
}

namespace HipTest {

int parseSize(const char* text, size_t* output) {
  if (!isdigit(static_cast<unsigned char>(*text))) return 0;
  char* suffix = nullptr;
  errno = 0;
  const unsigned long long count = strtoull(text, &suffix, 0);
  const size_t unit = *suffix == '\0'               ? 1
                      : isOneOf(suffix, {"k", "K"}) ? size_t{1} << 10
                      : isOneOf(suffix, {"m", "M"}) ? size_t{1} << 20
                      : isOneOf(suffix, {"g", "G"}) ? size_t{1} << 30
                                                    : 0;
  if (errno == ERANGE || unit == 0 || count > SIZE_MAX / unit) return 0;
  *output = count * unit;
  return 1;
}

int parseUInt(const char* text, unsigned* output) {
  return parseInRange(text, 0, UINT_MAX, output);
}

int parseInt(const char* text, int* output) {
  return parseInRange(text, INT_MIN, UINT_MAX, output);
}

int parseStandardArguments(int argc, char* argv[], bool failOnUndefinedArg) {
  const hit::Place caller = hit::latestCaller();
  int kept = 1;
  for (int i = 1; i < argc; ++i) {
    if (strcmp(argv[i], " ") == 0) continue;  // The original HIT passes one to every test.
    if (applyOption({argv[i], i + 1 < argc ? argv[i + 1] : nullptr, caller})) {
      ++i;
    } else if (failOnUndefinedArg) {
      HIT_FAIL_AT(caller, "unknown argument '%s'", argv[i]);
    } else {
      argv[kept++] = argv[i];
    }
  }
  return kept;
}

double elapsed_time(long long startTimeUs, long long stopTimeUs) {
  return static_cast<double>(stopTimeUs - startTimeUs) / 1000;
}

unsigned setNumBlocks(unsigned blocksPerUnit, unsigned blockSize, size_t elements) {
  const hit::Place caller = hit::latestCaller();
  if (blockSize == 0) HIT_FAIL_AT(caller, "a block needs at least one thread");
  int device = 0;
  int units = 0;
  HIT_CHECK_AT(caller, hipGetDevice(&device));
  HIT_CHECK_AT(caller,
               hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device));
  const size_t toFill = static_cast<size_t>(units) * blocksPerUnit;
  const size_t needed = elements / blockSize + (elements % blockSize != 0);
  return static_cast<unsigned>(std::min({toFill, needed, size_t{INT_MAX}}));
}

}  // namespace HipTest

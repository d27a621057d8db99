// The standard command-line options, and the globals that they set.
#pragma once

#include <stddef.h>

extern size_t N;                  // -N, --N
extern int iterations;            // -i, --iterations
extern unsigned blocksPerCU;      // --blocksPerCU
extern unsigned threadsPerBlock;  // --threadsPerBlock
extern char memsetval;            // --memsetval
extern char memsetD8val;          // --memsetD8val
extern short memsetD16val;        // --memsetD16val
extern int memsetD32val;          // --memsetD32val
extern int textureFilterMode;     // --textureFilterMode
extern int p_gpuDevice;           // -g, --gpu, -gpuDevice
extern unsigned p_verbose;        // -v, --verbose
extern int p_tests;               // -t, --tests
extern int debug_test;            // -d, --debug

#ifdef __cplusplus
#include "place.h"

namespace HipTest {

// Each reads one whole number, written as in C, and returns 1. If the text is anything else, or the
// number doesn't fit, it returns 0 and leaves `output` alone.
int parseSize(const char* text, size_t* output);  // May end in K, M or G.
int parseUInt(const char* text, unsigned* output);
int parseInt(const char* text, int* output);  // Takes bit patterns such as 0xDEADBEEF too.

// Sets the globals above. Other arguments either fail the test, or move to the front of `argv`;
// the result is then their new `argc`.
inline int parseStandardArguments(int argc, char* argv[], hit::Placed<bool> failOnUndefinedArg) {
  int parseStandardArguments(int, char*[], bool);  // Hidden here, or calls would prefer it.
  hit::latestCaller() = failOnUndefinedArg.place;
  return parseStandardArguments(argc, argv, failOnUndefinedArg.value);
}

}  // namespace HipTest
#endif

// Calls through our header, and then defines what a tree's own test_common.cpp would.
#include "test_common.h"

int main(int argc, char** argv) {
  HIPASSERT(HipTest::parseStandardArguments(argc, argv, true) == 7);
  HIPASSERT(HipTest::setNumBlocks(1, 2, 3) == 6);
  HIPASSERT(getHostThreadCount() == 200);
  passed();
}

size_t getHostThreadCount(size_t megabytesPerThread, size_t maxThreads) {
  return megabytesPerThread + maxThreads;
}

namespace HipTest {

int parseStandardArguments(int, char*[], bool failOnUndefinedArg) {
  return failOnUndefinedArg ? 7 : 0;
}

unsigned setNumBlocks(unsigned blocksPerUnit, unsigned blockSize, size_t elements) {
  return blocksPerUnit + blockSize + static_cast<unsigned>(elements);
}

}  // namespace HipTest

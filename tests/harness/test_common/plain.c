// Valid as C and as C++.
#include "test_common.h"

int main(int argc, char** argv) {
  HIPCHECK(hipSetDevice(1 - argc))
  HIPASSERT(argv[0]);
  passed();
}

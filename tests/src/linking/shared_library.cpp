// A library with kernels of its own is loaded, used and unloaded while the program's stay in use.

/* HIT_START
 * BUILD_CMD: libplugin.so %hc -shared -fPIC %S/plugin.cpp -o %T/libplugin.so
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 DEPENDS libplugin.so
 * TEST_NAMED: %t %t %T/libplugin.so
 * HIT_END
 */

#include "suite.h"

#include <dlfcn.h>

int main(int argc, char** argv) {
  HIPASSERT(argc == 2);
  auto expected = countUp(99);
  const DeviceArray<int> values(expected);
  for (int round = 0; round < 3; ++round) {
    trying("load %d", round);
    void* library = dlopen(argv[1], RTLD_NOW);
    if (!library) failed("%s", dlerror());
    const auto scale =
        reinterpret_cast<hipError_t (*)(int*, unsigned)>(dlsym(library, "scaleInPlugin"));
    HIPASSERT(scale);
    HIPCHECK(scale(values, values.size()));
    CHECK_EQ(dlclose(library), 0);

    addOnDevice<int>(values, values.size(), 1);
    expected = mapOnHost(expected, [](int x) { return x * 7 + 1; });
    CHECK_EQ(values.read(), expected);
  }
  passed();
}

// Stops a program that has loaded AMD's runtime as well. Each call would go to whichever came
// first, and most would fail with no word of why. Our hipcc sees only the links that it drives.
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace hit::runtime {
namespace {

// AMD's has a version in the name that programs record. Our own link to that name has none.
int stop_at_amds(dl_phdr_info* library, size_t /*size*/, void* /*unused*/) {
  if (std::strstr(library->dlpi_name, "/libamdhip64.so.") == nullptr) return 0;
  std::fprintf(stderr,
               "hit CPU device: this program also loads AMD's HIP runtime, %s, and the two can't "
               "be linked together; build all of its HIP libraries for the CPU device\n",
               library->dlpi_name);
  _exit(EXIT_FAILURE);
}

[[gnu::constructor]] void refuse_other_runtime() { dl_iterate_phdr(stop_at_amds, nullptr); }

}  // namespace
}  // namespace hit::runtime

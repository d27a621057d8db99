#include "runtime/memory/shared_file.h"

#include <sys/mman.h>
#include <unistd.h>

namespace hit::runtime {

SharedFile own_file(int descriptor, hipError_t error) {
  require(descriptor >= 0, error);
  return {new int(descriptor), [](const int* owned) {
            close(*owned);
            delete owned;
          }};
}

SharedFile create_shared_file(size_t bytes) {
  SharedFile file = own_file(memfd_create("hip-memory", MFD_CLOEXEC), hipErrorOperatingSystem);
  require(ftruncate(*file, static_cast<off_t>(bytes)) == 0, hipErrorOutOfMemory);
  return file;
}

std::shared_ptr<void> map_shared_file(const SharedFile& file, size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
  require(start != MAP_FAILED, hipErrorMapFailed);
  return {start, [file, bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace hit::runtime

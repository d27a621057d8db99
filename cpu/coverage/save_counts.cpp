// Has LLVM's profile runtime save the counts of the binary that this file is linked into:
//
//   $HIT_COVERAGE_DIR/{host,kernel}-BUILD_ID/binary      a copy, for llvm-cov to read
//   $HIT_COVERAGE_DIR/{host,kernel}-BUILD_ID/*.profraw   the sum of all its runs
//
// LLVM knows a function only by its name and shape, so in one shared profile every test's `main`
// would be credited with the others' lines. Code objects lack the C++ library, so this uses libc.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "exec/abi.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
// Defining this keeps LLVM's own start-up out, which would write into the working folder.
[[gnu::visibility("hidden")]] int __llvm_profile_runtime;
void __llvm_profile_set_filename(const char*);
int __llvm_profile_write_file();
[[gnu::visibility("hidden")]] extern const Elf64_Ehdr __ehdr_start;
[[gnu::weak]] extern const hit::abi::Contents __hit_code_object;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

constexpr size_t kMaxIdBytes = 32;
constexpr size_t kRoomForNames = 128;

char profile_pattern[PATH_MAX];  // empty if no one asked for the counts

// Counts that went missing would pass for lines that never ran.
[[noreturn]] void give_up(const char* path) {
  std::fprintf(stderr, "hit: can't save coverage in %s: %s\n", path, std::strerror(errno));
  _exit(EXIT_FAILURE);
}

// Our hipcc has the linker give each binary one.
void spell_build_id(char (&text)[2 * kMaxIdBytes + 1]) {
  const auto* base = reinterpret_cast<const unsigned char*>(&__ehdr_start);
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(base + __ehdr_start.e_phoff);
  for (const Elf64_Phdr* segment = segments; segment != segments + __ehdr_start.e_phnum;
       ++segment) {
    if (segment->p_type != PT_NOTE) continue;
    const auto padded = [](size_t size) { return (size + 3) & ~size_t{3}; };
    for (size_t at = segment->p_offset; at < segment->p_offset + segment->p_filesz;) {
      const auto* note = reinterpret_cast<const Elf64_Nhdr*>(base + at);
      at += sizeof *note + padded(note->n_namesz);
      for (size_t i = 0; note->n_type == NT_GNU_BUILD_ID && i < note->n_descsz && i < kMaxIdBytes;
           ++i) {
        std::snprintf(text + 2 * i, 3, "%02x", base[at + i]);
      }
      at += padded(note->n_descsz);
    }
  }
}

const char* own_path() {
  Dl_info info;
  link_map* self = nullptr;
  dladdr1(profile_pattern, &info, reinterpret_cast<void**>(&self), RTLD_DL_LINKMAP);
  return self != nullptr && self->l_name[0] != '\0' ? self->l_name : "/proc/self/exe";
}

// The copy appears whole or not at all, since tests run at once and may be killed.
void keep_copy_in(const char* folder) {
  char copy[PATH_MAX], draft[PATH_MAX];
  std::snprintf(copy, sizeof copy, "%s/binary", folder);
  if (access(copy, F_OK) == 0) return;
  std::snprintf(draft, sizeof draft, "%s/draft-XXXXXX", folder);
  const int from = open(own_path(), O_RDONLY | O_CLOEXEC), to = mkostemp(draft, O_CLOEXEC);
  ssize_t sent = 0;
  do {
    sent = sendfile(to, from, nullptr, INT_MAX);
  } while (sent > 0);
  if (sent < 0 || rename(draft, copy) != 0) give_up(folder);
  close(from);
  close(to);
}

[[gnu::constructor(101)]] void start_counting() {
  const char* root = std::getenv(hit::abi::kCoverageVariable);
  if (root == nullptr || *root == '\0') return;
  char id[2 * kMaxIdBytes + 1] = "", folder[PATH_MAX - kRoomForNames];
  spell_build_id(id);
  std::snprintf(folder, sizeof folder, "%s/%s-%s", root,
                &__hit_code_object != nullptr ? "kernel" : "host", id);
  if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) give_up(folder);
  keep_copy_in(folder);
  // With %m, each process adds its counts to the file, under a lock.
  std::snprintf(profile_pattern, sizeof profile_pattern, "%s/%%m.profraw", folder);
  __llvm_profile_set_filename(profile_pattern);
}

[[gnu::destructor(101)]] void save_counts() {
  if (profile_pattern[0] != '\0' && __llvm_profile_write_file() != 0) give_up(profile_pattern);
}

}  // namespace

// hit-hipcc HIPCC ARGUMENT...: does what AMD's hipcc would, sooner.
#include <cstdio>
#include <stdexcept>

#include "clang_command.h"
#include "jobs.h"
#include "programs.h"

namespace hit {
namespace {

// Returns what is still to be run. A compilation that fails is repeated without precompiled
// headers, so every error that a user sees is the stock compiler's.
Strings take_shortcut(const Strings& hipcc) try {
  Scratch scratch;
  Strings clang = clang_command(hipcc, scratch);
  if (clang.empty()) return hipcc;
  if (std::none_of(hipcc.begin(), hipcc.end(), is_hip_source)) return clang;
  return run_with_precompiled_headers(clang, scratch) ? Strings{} : hipcc;
} catch (const std::runtime_error&) {
  return hipcc;
}

}  // namespace
}  // namespace hit

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: hit-hipcc HIPCC ARGUMENT...");
  hit::start_programs_with_huge_pages();
  if (const hit::Strings rest = hit::take_shortcut({argv + 1, argv + argc}); !rest.empty()) {
    hit::become(rest);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "hit-hipcc: %s\n", error.what());
  return 2;
}

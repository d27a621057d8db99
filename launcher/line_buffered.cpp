// Linked into every BUILD program. Output to a pipe is block-buffered by default, so a test that
// crashes or hangs would lose the very lines that say where.
#include <cstdio>

__attribute__((constructor(101))) static void buffer_stdout_by_line() {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
}

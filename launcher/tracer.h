// Learns which files a command and all its descendants use. A seccomp filter stops them at just
// those system calls that name a file, and ptrace reads the name. That needs no privilege, and it
// sees static programs too.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace hit {

// One use of a file, whether or not it exists. The process waits while this is handled.
struct Access {
  enum class Kind { look, execute, list, write, move_to };
  Kind kind;
  std::string path;  // Absolute.
  pid_t process;
};

// How a traced command ended.
struct Trace {
  int status = 0;               // As wait() gives it.
  bool has_begun = false;       // If not, this system forbids tracing, and nothing ran.
  bool was_in_the_way = false;  // It wanted what a traced process can't have: ptrace, or setuid.
  std::string blind_spot;       // Why some accesses may be missing, if so.
};

struct TraceOptions {
  // Three in four of nvcc's calls are gcc's realpath() of headers, so those can be left out.
  bool sees_realpath = false;
  // Only for a command that doesn't mind how many cores it seems to have: see handover.h.
  bool shares_core = false;
};

Trace trace_shell_command(const std::string& command, const TraceOptions& options,
                          const std::function<void(const Access&)>& on_access);

// Without tracing. Returns the wait status.
int run_shell_command(const std::string& command);

}  // namespace hit

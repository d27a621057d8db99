// Runs one command so that nothing it starts outlives it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hit {

// How a command ended, and after how long.
struct Ending {
  enum class Kind { exited, signalled, timed_out, not_started };
  Kind kind;
  int code;  // The exit status, the signal, or errno.
  double seconds;
};

inline constexpr double kNoTimeLimit = 0;

// What some commands need besides their merged output.
struct Redirection {
  std::string input;                                     // A file, in place of /dev/null.
  std::function<void(std::string_view)> on_stdout = {};  // It gets a copy of stdout alone.
};

// Passes the command's stdout and stderr to `on_output` as they come. If this process is told to
// stop, or loses its parent, it ends the command's processes and then dies of that signal.
// `on_output` may add to `seconds_not_its_own`, and the command is not charged for those.
Ending supervise(const std::vector<std::string>& command, double time_limit,
                 const std::function<void(std::string_view)>& on_output,
                 const double& seconds_not_its_own = 0, const Redirection& redirection = {});

// Makes this process run the command. Returns errno if it cannot.
int replace_with(const std::vector<std::string>& command);

// "exit status 3", "ended by SIGSEGV (Segmentation fault)", ...
std::string describe(const Ending& ending);

}  // namespace hit

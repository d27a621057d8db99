#include "process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <system_error>
#include <utility>

namespace hit {
namespace {

using Clock = std::chrono::steady_clock;

// A process stuck in a GPU driver survives SIGKILL; waiting for it would hang the run.
constexpr std::chrono::seconds kPatienceAfterKill{10};

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  operator int() const { return number_; }
  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

struct Pipe {
  Descriptor reader, writer;
};

Pipe make_pipe() {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> argv_of(const std::vector<std::string>& command) {
  std::vector<char*> argv(command.size() + 1);
  std::transform(command.begin(), command.end(), argv.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return argv;
}

// Returns a descriptor that delivers SIGCHLD and every request to stop.
int watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // Under nohup a hang-up is not a request to stop.
    const bool was_ignored = std::signal(signal, SIG_DFL) == SIG_IGN;
    if (signal == SIGHUP && was_ignored) {
      std::signal(signal, SIG_IGN);
    } else {
      sigaddset(&signals, signal);
    }
  }
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return checked(signalfd(-1, &signals, SFD_CLOEXEC), "signalfd");
}

void unblock_signals() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

Descriptor open_input(const std::string& file) {
  const std::string path = file.empty() ? "/dev/null" : file, failure = "cannot read " + path;
  if (!file.empty() && std::filesystem::is_directory(path)) {
    throw std::system_error(EISDIR, std::generic_category(), failure);
  }
  // Opening a pipe that has no writer would wait beyond the time limit.
  const int input = checked(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), failure.c_str());
  fcntl(input, F_SETFL, 0);
  return Descriptor(input);
}

struct Streams {
  int input, output, errors;
};

[[noreturn]] void become(char* const* argv, Streams streams, int exec_errors) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  unblock_signals();
  dup2(streams.input, STDIN_FILENO);
  dup2(streams.output, STDOUT_FILENO);
  dup2(streams.errors, STDERR_FILENO);
  execvp(argv[0], argv);
  const int error = errno;
  _exit(write(exec_errors, &error, sizeof error) < 0 ? 2 : 1);
}

// `fork` would cost a third of a trivial test. Until its exec, the child only makes system calls.
pid_t start_child(const std::vector<char*>& argv, Streams streams, int exec_errors) {
  // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  const pid_t child = vfork();
  if (child == 0) become(argv.data(), streams, exec_errors);
  // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  return checked(child, "vfork");
}

void kill_children() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    std::string stat;  // "pid (name) state parent ..."
    if (pid <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), stat, '\0')) continue;
    if (std::atoi(stat.c_str() + stat.rfind(')') + 4) == getpid()) kill(pid, SIGKILL);
  }
}

// A process that left the group becomes our child once its parent is dead, as we are a subreaper.
void end_descendants(pid_t group) {
  kill(-group, SIGKILL);
  const auto deadline = Clock::now() + kPatienceAfterKill;
  for (pid_t reaped; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0 && Clock::now() < deadline;) {
    if (reaped == 0) {
      kill_children();
      usleep(1000);
    }
  }
}

// Reaps what has ended, and returns the wait status of `child` if it is among them.
std::optional<int> reap(pid_t child) {
  int status = 0;
  for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (reaped == child) return status;
  }
  return std::nullopt;
}

[[noreturn]] void die_of(int signal) {
  unblock_signals();
  raise(signal);
  _exit(128 + signal);
}

}  // namespace

Ending supervise(const std::vector<std::string>& command, double time_limit,
                 const std::function<void(std::string_view)>& on_output,
                 const double& seconds_not_its_own, const Redirection& redirection) {
  static const int signals = watch_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);

  const Descriptor input = open_input(redirection.input);
  Pipe output = make_pipe(), exec_errors = make_pipe();
  // One pipe keeps the order of the two streams, so stdout gets its own only when it must.
  Pipe apart = redirection.on_stdout ? make_pipe() : Pipe{Descriptor(-1), Descriptor(-1)};
  const Streams streams{input, redirection.on_stdout ? apart.writer : output.writer, output.writer};
  const auto start = Clock::now();
  const pid_t child = start_child(argv_of(command), streams, exec_errors.writer);
  output.writer.close();
  apart.writer.close();
  exec_errors.writer.close();
  if (int error = 0; read(exec_errors.reader, &error, sizeof error) > 0) {
    waitpid(child, nullptr, 0);
    return {Ending::Kind::not_started, error, seconds_since(start)};
  }

  fcntl(output.reader, F_SETFL, O_NONBLOCK);
  if (redirection.on_stdout) fcntl(apart.reader, F_SETFL, O_NONBLOCK);
  const auto forward = [&](int reader) {
    char chunk[1 << 16];
    const ssize_t size = read(reader, chunk, sizeof chunk);
    if (size <= 0) return size;
    const std::string_view bytes(chunk, size);
    on_output(bytes);
    if (reader == apart.reader) redirection.on_stdout(bytes);
    return size;
  };

  const auto seconds_used = [&] { return seconds_since(start) - seconds_not_its_own; };
  std::optional<int> status;
  pollfd watched[] = {{apart.reader, POLLIN, 0}, {output.reader, POLLIN, 0}, {signals, POLLIN, 0}};
  while (!status) {
    const double left = time_limit == kNoTimeLimit ? 60 : time_limit - seconds_used();
    if (left <= 0) break;
    if (poll(watched, 3, static_cast<int>(std::min(left, 60.0) * 1000) + 1) <= 0) continue;
    for (pollfd* stream : {&watched[0], &watched[1]}) {
      if (stream->revents != 0 && forward(stream->fd) == 0) stream->fd = -1;
    }
    signalfd_siginfo signal;
    if (watched[2].revents == 0 || read(signals, &signal, sizeof signal) <= 0) continue;
    if (signal.ssi_signo != SIGCHLD) {
      end_descendants(child);
      die_of(static_cast<int>(signal.ssi_signo));
    }
    status = reap(child);
  }

  const double seconds = seconds_used();
  end_descendants(child);
  for (const int reader : {watched[0].fd, watched[1].fd}) {
    while (reader >= 0 && forward(reader) > 0) {
    }
  }
  if (!status) return {Ending::Kind::timed_out, 0, seconds};
  if (WIFSIGNALED(*status)) return {Ending::Kind::signalled, WTERMSIG(*status), seconds};
  return {Ending::Kind::exited, WEXITSTATUS(*status), seconds};
}

int replace_with(const std::vector<std::string>& command) {
  const std::vector<char*> argv = argv_of(command);
  execvp(argv[0], argv.data());
  return errno;
}

std::string describe(const Ending& ending) {
  switch (ending.kind) {
    case Ending::Kind::exited:
      return "exit status " + std::to_string(ending.code);
    case Ending::Kind::signalled: {
      const char* name = sigabbrev_np(ending.code);
      return "ended by " +
             (name ? std::string("SIG") + name : "signal " + std::to_string(ending.code)) + " (" +
             strsignal(ending.code) + ")";
    }
    case Ending::Kind::timed_out: {
      char text[64];
      std::snprintf(text, sizeof text, "still running after %.1f s", ending.seconds);
      return text;
    }
    case Ending::Kind::not_started:
      break;
  }
  return std::string("could not be started: ") + std::strerror(ending.code);
}

}  // namespace hit

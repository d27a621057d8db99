#include "programs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace hit {
namespace {

std::vector<char*> announced(const Strings& command) {
  if (const char* verbose = std::getenv("HIPCC_VERBOSE");
      verbose != nullptr && std::atoi(verbose) != 0) {
    std::fprintf(stderr, "hipcc-cmd: %s\n", terminated(command, ' ').c_str());
  }
  std::vector<char*> argv(command.size() + 1);
  std::transform(command.begin(), command.end(), argv.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return argv;
}

}  // namespace

bool succeeds(const Strings& command, const Redirection& to) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto redirect = [&](int stream, const std::string& path) {
    if (path.empty()) return;
    posix_spawn_file_actions_addopen(&actions, stream, path.c_str(), O_WRONLY | O_CREAT | O_APPEND,
                                     0666);
  };
  redirect(STDERR_FILENO, to.errors);
  redirect(STDOUT_FILENO, to.output);
  const std::vector<char*> argv = announced(command);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);

  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) < 0) {
    throw std::system_error(error != 0 ? error : errno, std::generic_category(), command[0]);
  }
  if (WIFSIGNALED(status))
    throw std::runtime_error(command[0] + ": " + strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0;
}

void start_programs_with_huge_pages() { setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", 0); }

void become(const Strings& command) {
  const std::vector<char*> argv = announced(command);
  execvp(argv[0], argv.data());
  throw std::system_error(errno, std::generic_category(), command[0]);
}

}  // namespace hit

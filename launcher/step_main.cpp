// hit-step runs build steps, from the build root. A LIST is a file that names them.
//   hit-step STEP [DONE...]        runs what is stale of STEP and those before it, but for DONE
//   hit-step --build JOBS LIST     does that for many steps at once, and reports events
//   hit-step --check LIST          reports the same events, and changes nothing
//   hit-step --undo LIST           removes all that these steps made
//   hit-step --replan LIST CMD...  runs CMD if a scanned file or a CMAKECMD step is stale
//   hit-step --can-trace           succeeds if steps would be traced
//   hit-step --record STEP TMPDIR  runs the step's command and records it; only for hit-step itself
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <set>

#include "attempts.h"
#include "evidence.h"
#include "files.h"
#include "kept_builds.h"
#include "process.h"
#include "schedule.h"
#include "transcript.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

const char* own_program = nullptr;

std::vector<char*> as_arguments(Strings& words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  return arguments;
}

// Ends as the command did.
int record(const Step& step, const std::string& scratch) {
  const int status = run_and_record(step, scratch);
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

void record_failure(const Step& step, const Ending& ending, const std::string& output) {
  EvidenceReader reader;
  reader.read(output);
  const Evidence evidence = reader.finish();
  std::string cause = evidence.first_error.empty() ? evidence.last_line : evidence.first_error;
  if (cause.empty()) cause = describe(ending);
  const std::string log =
      step.title + " did not build: " + cause + "\n$ " + step.command + "\n" + output;
  write_file(step.failure_log(), log);
  std::cout << log;
}

bool run(const Step& step) {
  step.undo();
  step.make_folders();
  const bool was_kept = restore(step);
  std::cout << (was_kept ? "Reusing " : "Building ") << step.title << std::endl;
  if (was_kept) return true;
  const Scratch scratch;
  Transcript transcript;
  const Ending ending =
      supervise({own_program, "--record", step.base, fs::canonical(scratch.dir())}, kNoTimeLimit,
                [&](std::string_view bytes) { transcript.append(bytes); });
  if (ending.kind == Ending::Kind::exited && ending.code == 0) {
    std::cout << transcript.text();
    return true;
  }
  step.remove_output();
  record_failure(step, ending, transcript.text());
  return false;
}

bool bring_up_to_date(const Step& step, std::set<std::string>& done) {
  if (step.command.empty()) return true;  // The plan has just dropped it, and CMake will next time.
  for (const std::string& reference : step.after) {
    const Step earlier(reference);
    if (done.insert(earlier.base).second && !bring_up_to_date(earlier, done)) return false;
  }
  // Two targets may both lead here, until CMake knows of a new step that they share.
  const int lock = open(step.description().c_str(), O_RDWR | O_CLOEXEC);
  flock(lock, LOCK_EX);
  const bool is_made = !Checker(Checker::Purpose::building).problem_of(step) || run(step);
  close(lock);
  return is_made;
}

// An event is a line of fields between tabs, for hit/run/build.py.
void report(std::initializer_list<std::string> fields) {
  std::string line;
  for (const std::string& field : fields) {
    for (const char c : field) {
      const size_t special = std::string_view("\\\t\n\r").find(c);
      line += special == std::string::npos ? std::string{c} : std::string{'\\', "\\tnr"[special]};
    }
    line += '\t';
  }
  line.back() = '\n';
  std::cout << line << std::flush;
}

pid_t start_quietly(const Step& step) {
  report({"started", step.title});
  Strings words = {own_program, step.base};
  for (const std::string& earlier : step.after) words.push_back(Step::base_of(earlier));
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, own_program, &quiet, nullptr, as_arguments(words).data(), environ);
  posix_spawn_file_actions_destroy(&quiet);
  if (error != 0) throw std::system_error(error, std::generic_category(), own_program);
  return child;
}

void report_end(size_t wanted, bool was_fresh, const std::optional<BuildProblem>& problem) {
  const std::string place = std::to_string(wanted);
  if (!problem) return report({was_fresh ? "fresh" : "built", place});
  const bool has_failed = problem->cause == BuildProblem::Cause::failed;
  report({has_failed ? "failed" : "unusable", place, problem->reason, problem->log});
}

void replan_if_changed(const std::string& list, Strings command) {
  const Strings planned = split(read_file(list), '\0');
  const auto has_changed = [](const std::string& each) {
    if (!starts_with(each, {".hit/"})) return find_change_since_planning(each).has_value();
    return Checker(Checker::Purpose::building).problem_of(Step(each)).has_value();
  };
  if (std::none_of(planned.begin(), planned.end(), has_changed)) return;
  execvp(command[0].c_str(), as_arguments(command).data());
  throw std::system_error(errno, std::generic_category(), command[0]);
}

int execute(const Strings& words) {
  const auto is = [&](const char* mode, size_t operands) {
    return words.size() > operands && words[0] == mode;
  };
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (is("--record", 2)) return record(Step(words[1]), words[2]);
  if (is("--can-trace", 0)) return can_trace() ? 0 : 1;
  if (is("--build", 2)) {
    carry_out(read_lines(words[2]), {start_quietly, std::stoul(words[1]), report_end});
  } else if (is("--check", 1)) {
    carry_out(read_lines(words[1]), {nullptr, 0, report_end});
  } else if (is("--undo", 1)) {
    for (const std::string& base : read_lines(words[1])) Step(base).undo();
  } else if (is("--replan", 2)) {
    replan_if_changed(words[1], {words.begin() + 2, words.end()});
  } else if (words.empty() || starts_with(words[0], {"-"})) {
    throw std::invalid_argument("usage: hit-step STEP [DONE...]");
  } else {
    std::set<std::string> done(words.begin() + 1, words.end());
    return bring_up_to_date(Step(words[0]), done) ? 0 : 1;
  }
  return 0;
}

}  // namespace
}  // namespace hit

int main(int argc, char** argv) try {
  hit::own_program = argv[0];
  return hit::execute({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << "hit-step: " << error.what() << "\n";
  return 2;
}

// hit-step BASE: runs the build step that BASE.step describes, from the build root.
// hit-step --build JOBS LIST: runs what is stale of the steps in the file LIST, and reports events.
// hit-step --check LIST: reports the same events, and runs nothing.
#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "dependencies.h"
#include "evidence.h"
#include "process.h"
#include "schedule.h"
#include "transcript.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

void record_success(const Step& step, std::set<std::string> files) {
  files.insert(step.inputs.begin(), step.inputs.end());
  files.insert(step.output);                          // So that deleting it brings it back.
  std::set<std::string> lasting{step.description()};  // Ninja takes an empty list for a lost one.
  std::string listing;
  for (const std::string& file : files) {
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      lasting.insert(file);
      if (file != step.output) listing += file + "\n";
    }
  }
  write_depfile(step.depfile(), step.stamp(), lasting);
  write_file(step.stamp(), listing);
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

int run(const Step& step) {
  remove(step.stamp());
  remove(step.failure_log());
  step.remove_output();
  std::error_code left_to_the_command;
  create_directories(fs::path(step.output).parent_path(), left_to_the_command);

  const HeaderRecorder recorder;
  Transcript transcript;
  const Ending ending = supervise({"/bin/sh", "-c", step.command}, kNoTimeLimit,
                                  [&](std::string_view bytes) { transcript.append(bytes); });
  if (ending.kind == Ending::Kind::exited && ending.code == 0) {
    std::cout << transcript.text();
    record_success(step, recorder.headers());
    return 0;
  }

  step.remove_output();
  record_failure(step, ending, transcript.text());
  return 1;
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

int report_on(const std::string& list, size_t jobs, const char* self) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  Schedule schedule{nullptr, jobs, nullptr};
  if (jobs > 0) {
    schedule.start = [&](const Step& step) {
      report({"started", step.title});
      const char* words[] = {self, step.base.c_str(), nullptr};
      pid_t child = 0;
      const int error =
          posix_spawn(&child, self, &quiet, nullptr, const_cast<char**>(words), environ);
      if (error != 0) throw std::system_error(error, std::generic_category(), self);
      return child;
    };
  }
  schedule.ended = [](size_t wanted, bool was_fresh, const std::optional<BuildProblem>& problem) {
    if (problem) return report({"failed", std::to_string(wanted), problem->reason, problem->log});
    report({was_fresh ? "fresh" : "built", std::to_string(wanted)});
  };
  carry_out(read_lines(list), schedule);
  return 0;
}

}  // namespace
}  // namespace hit

int main(int argc, char** argv) try {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (argc == 4 && mode == "--build") return hit::report_on(argv[3], std::stoul(argv[2]), argv[0]);
  if (argc == 3 && mode == "--check") return hit::report_on(argv[2], 0, argv[0]);
  if (argc != 2) throw std::invalid_argument("usage: hit-step BASE");
  return hit::run(hit::Step(argv[1]));
} catch (const std::exception& error) {
  std::cerr << "hit-step: " << error.what() << "\n";
  return 2;
}

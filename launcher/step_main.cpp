// hit-step BASE: runs the build step that BASE.step describes, from the build root.
#include <iostream>

#include "dependencies.h"
#include "evidence.h"
#include "process.h"
#include "step.h"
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

}  // namespace
}  // namespace hit

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: hit-step BASE");
  return hit::run(hit::Step(argv[1]));
} catch (const std::exception& error) {
  std::cerr << "hit-step: " << error.what() << "\n";
  return 2;
}

#include "jobs.h"

#include <iomanip>
#include <iostream>
#include <sstream>

#include "precompiled_header.h"
#include "programs.h"

namespace hit {
namespace {

// None if the driver refuses the command. Its warnings go to the log.
std::vector<Strings> jobs_of(const Strings& clang, const std::string& log, Scratch& scratch) {
  const std::string listing = scratch.file("jobs");
  Strings command = {"env", "TMPDIR=" + scratch.dir()};
  append(command, clang);
  command.emplace_back("-###");
  if (!succeeds(command, {listing, "/dev/null"})) return {};

  std::vector<Strings> jobs;
  for (const std::string& line : read_lines(listing)) {
    if (starts_with(line, {" \""})) {
      jobs.emplace_back();
      std::istringstream words(line);
      for (std::string word; words >> std::quoted(word);) jobs.back().push_back(word);
    } else if (contains(line, {"error: "})) {
      return {};
    } else if (contains(line, {"warning: "})) {
      append_to_file(log, line + "\n");
    }
  }
  return jobs;
}

bool compiles_hip(const Strings& job) {
  return job.size() > 4 && job[1] == "-cc1" && job[job.size() - 2] == "hip" &&
         std::any_of(job.begin(), job.end(), asks_for_code);
}

// Without what differs from one source or build folder to the next.
Strings shared_part(const Strings& job) {
  Strings shared;
  for (size_t i = 0; i + 1 < job.size(); ++i) {
    if (is_one_of(job[i], {"-o", "-x", "-main-file-name", "-dumpdir", "-fcuda-include-gpubinary",
                           "-header-include-file"})) {
      ++i;
    } else if (!starts_with(job[i], {"-cuid=", "-fdebug-compilation-dir=", "-sys-header-deps",
                                     "-fcoverage-compilation-dir=", "-header-include-",
                                     "-fembed-offload-object="})) {
      shared.push_back(job[i]);
    }
  }
  return shared;
}

// A build learns its inputs from this list, where clang leaves out the precompiled ones.
void report_inputs(const Strings& job, const Strings& inputs) {
  const auto option = std::find(job.begin(), job.end(), "-header-include-file");
  if (option == job.end()) return;
  std::string lines;
  for (const char c : terminated(inputs, '\n')) {
    if (c == '\\' || c == '"') lines += '\\';
    lines += c;
  }
  append_to_file(option[1], lines);
}

}  // namespace

bool run_with_precompiled_headers(const Strings& clang, Scratch& scratch) {
  // These ask the driver to do more than run jobs, or less.
  if (has_word(clang, {"-###", "-v", "-fdriver-only"})) return false;
  if (contains(terminated(clang, ' '), {" -MJ", " -save-temps", " --save-temps"})) return false;

  const std::string log = scratch.file("log"), output = scratch.file("output");
  std::vector<Strings> jobs = jobs_of(clang, log, scratch);
  if (std::none_of(jobs.begin(), jobs.end(), compiles_hip)) return false;
  for (Strings& job : jobs) {
    if (compiles_hip(job)) {
      const PrecompiledHeader header =
          find_precompiled_header(shared_part(job), job.back(), scratch);
      report_inputs(job, header.inputs);
      append_to_file(log, header.warnings);
      append(job, header.flags);
    }
    if (!succeeds(job, {log, output})) return false;
  }
  std::cout << read_file(output);
  std::cerr << read_file(log);
  return true;
}

}  // namespace hit

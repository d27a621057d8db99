#include "clang_command.h"

#include <unistd.h>

#include <filesystem>
#include <map>

#include "programs.h"

namespace hit {
namespace {

std::string extension_of(const std::string& word) {
  return starts_with(word, {"-"}) ? "" : std::filesystem::path(word).extension();
}

// hipcc unpacks archives and response files, and a stream can be read or written only once.
bool needs_hipcc(const std::string& word) {
  return word.empty() || word == "-" || starts_with(word, {"@", "-Wl,@", "/dev/std"}) ||
         contains(word, {"\n"}) ||
         is_one_of(word.substr(std::min(word.rfind('.'), word.size())), {".a", ".lo"});
}

Strings hipcc_variables() {
  Strings settings;
  for (char** each = environ; *each != nullptr; ++each) {
    if (starts_with(*each, {"HIP", "ROCM", "HSA", "HCC", "DEVICE_LIB", "PATH="}) &&
        !starts_with(*each, {"HIPCC_VERBOSE="})) {
      settings.emplace_back(*each);
    }
  }
  std::sort(settings.begin(), settings.end());
  return settings;
}

// The files don't exist, so clang stops at once.
Strings ask(const Strings& hipcc, Scratch& scratch) {
  constexpr std::string_view kLabel = "hipcc-cmd: ";
  const std::string answer = scratch.file("answer"), words = scratch.file("words");
  Strings command = {"env", "-C", scratch.dir(), "HIPCC_VERBOSE=1"};
  append(command, hipcc);
  succeeds(command, {"/dev/null", answer});
  Strings lines = read_lines(answer);
  // From HIP 6 on, some hipccs repeat a command that failed.
  const auto says_nothing = [](const std::string& line) {
    return line.find_first_not_of(' ') == line.npos || starts_with(line, {"failed to execute:"});
  };
  lines.erase(std::remove_if(lines.begin(), lines.end(), says_nothing), lines.end());
  if (lines.size() != 1 || !starts_with(lines[0], {kLabel})) return {};
  const Strings print_words = {"sh", "-c", "printf '%s\\n' " + lines[0].substr(kLabel.size())};
  return succeeds(print_words, {"/dev/null", words}) ? read_lines(words) : Strings{};
}

// An entry holds the state of clang, then the words of the command.
Strings recall_or_ask(const Strings& hipcc, Scratch& scratch) {
  const std::string entry = cache_dir("hipcc-commands") + "/" +
                            digest({digest(hipcc), digest(hipcc_variables()), state_of(hipcc[0])});
  if (const Strings lines = read_lines(entry); lines.size() > 1 && lines[0] == state_of(lines[1])) {
    return {lines.begin() + 1, lines.end()};
  }
  Strings clang = ask(hipcc, scratch);
  if (clang.empty() ||
      !starts_with(std::filesystem::path(clang[0]).filename().native(), {"clang", "amdclang"})) {
    return {};
  }
  write_file(entry, state_of(clang[0]) + "\n" + terminated(clang, '\n'));
  return clang;
}

}  // namespace

bool is_hip_source(const std::string& word) {
  return is_one_of(extension_of(word), {".cpp", ".cc", ".cxx", ".cu", ".hip"});
}

Strings clang_command(const Strings& hipcc, Scratch& scratch) {
  if (std::any_of(hipcc.begin(), hipcc.end(), needs_hipcc)) return {};
  // Without an architecture, hipcc asks the machine for its GPUs.
  if (!contains(terminated(hipcc, ' '), {" --offload-arch="})) return {};

  Strings general = hipcc;
  std::map<std::string, std::string> files;
  bool has_input = false;
  for (size_t i = 1; i < hipcc.size(); ++i) {
    const std::string extension = extension_of(hipcc[i]);
    const bool is_output = hipcc[i - 1] == "-o";
    if (!is_output && !is_hip_source(hipcc[i]) && !is_one_of(extension, {".c", ".o"})) continue;
    general[i] = "hit-file-" + std::to_string(i) + (is_output ? "" : extension);
    files[general[i]] = hipcc[i];
    has_input |= !is_output;
  }
  if (!has_input) return {};

  Strings clang = recall_or_ask(general, scratch);
  for (std::string& word : clang) {
    if (auto file = files.extract(word)) word = file.mapped();
  }
  return files.empty() ? clang : Strings{};
}

}  // namespace hit

#include "compiler/command_line.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <cstdlib>
#include <optional>

#include "check/names.h"
#include "compiler/choose_gpu.h"
#include "compiler/depfile.h"
#include "compiler/error.h"

namespace hit::compiler {
namespace {

using llvm::StringRef;

// Empty for a file that goes to the linker.
StringRef language_of(StringRef path, bool acts_as_clang) {
  const StringRef extension = llvm::sys::path::extension(path);
  if (is_one_of(extension, {".cpp", ".cxx", ".cc", ".C"})) return acts_as_clang ? "c++" : "hip";
  if (is_one_of(extension, {".cu", ".cuh", ".hip"})) return "hip";
  return llvm::StringSwitch<StringRef>(extension)
      .Case(".c", "c")
      .Case(".s", "assembler")
      .Case(".S", "assembler-with-cpp")
      .Default("");
}

abi::Checks parse_checks(StringRef list) {
  if (const auto checks = check::parse_list(list)) return *checks;
  throw Error(std::string("--hit-sanitize takes ") + check::kListSyntax + ", not '" + list.str() +
              "'");
}

class Parser {
 public:
  Parser(llvm::ArrayRef<const char*> arguments, bool acts_as_clang) : rest_(arguments) {
    command_.acts_as_clang = acts_as_clang;
    command_.links_runtime = !acts_as_clang;
  }

  Command parse() {
    while (!rest_.empty()) {
      const StringRef argument = take();
      if (argument.empty()) continue;
      if (argument == "-" || !starts_with(argument, {"-"})) {
        add_input(argument);
      } else if (!parse_driver_option(argument) && !parse_depfile_option(argument) &&
                 !parse_link_option(argument)) {
        parse_compile_option(argument);
      }
    }
    command_.chosen_gpu = choose_gpu(gpus_);
    return std::move(command_);
  }

 private:
  StringRef take() {
    const StringRef argument = rest_.front();
    rest_ = rest_.drop_front();
    return argument;
  }

  std::string take_value(StringRef option) {
    if (rest_.empty()) throw Error("argument to '" + option.str() + "' is missing");
    return take().str();
  }

  // The value of an option that is written either "-Xvalue" or "-X value".
  std::optional<std::string> value_of(StringRef option, StringRef argument) {
    if (!argument.consume_front(option)) return std::nullopt;
    return argument.empty() ? take_value(option) : argument.str();
  }

  void request(Action action) { command_.action = std::max(command_.action, action); }

  void add_input(StringRef path) {
    const bool is_binary = is_one_of(llvm::sys::path::extension(path), {".o", ".a", ".so"});
    const StringRef language =
        language_.empty() || is_binary ? language_of(path, command_.acts_as_clang) : language_;
    command_.links_runtime |= language == "hip";
    if (language.empty()) {
      command_.link_inputs.push_back(path.str());
    } else {
      command_.sources.push_back({path.str(), language.str(), command_.link_arguments.size()});
    }
    command_.link_arguments.push_back(path.str());
  }

  bool parse_driver_option(StringRef argument) {
    if (argument == "-c") {
      request(Action::kCompile);
    } else if (is_one_of(argument, {"--genco", "--cuda-device-only", "--offload-device-only"})) {
      request(Action::kCodeObject);
      command_.compile_flags.emplace_back("--cuda-device-only");
    } else if (is_one_of(argument, {"--cuda-host-only", "--offload-host-only"})) {
      command_.host_only = true;
      command_.compile_flags.emplace_back("--cuda-host-only");
    } else if (argument == "--hip-link") {
      command_.links_runtime = true;
    } else if (argument == "--hit-coverage") {
      command_.coverage = true;
    } else if (argument == "--emit-static-lib") {
      request(Action::kStaticLibrary);
    } else if (argument == "--version") {
      command_.show_version = true;
    } else if (argument.consume_front("--hit-sanitize=")) {
      command_.checks |= parse_checks(argument);
    } else if (argument.consume_front("--hit-vectors=")) {
      command_.vectors = parse_vectors(argument.str());
    } else if (argument.consume_front("--hit-dump=")) {
      if (argument.empty()) throw Error("--hit-dump needs a folder");
      command_.dump_dir = argument.str();
    } else if (argument.consume_front("--hit-steps=")) {
      request(Action::kRunSteps);
      command_.steps = split(argument, ',');
    } else if (const auto [option, value] = argument.split('='); option == "--hit-arch") {
      gpus_.forced = argument.contains('=') ? value.str() : take_value(option);
    } else if (is_one_of(option, {"--offload-arch", "--amdgpu-target", "--cuda-gpu-arch"})) {
      append(gpus_.offered, split(argument.contains('=') ? value.str() : take_value(option), ','));
    } else if (argument == "--offload-new-driver") {
      // Under -fgpu-rdc, that driver leaves registering the kernels to a linker that we don't run.
    } else if (const auto output = value_of("-o", argument)) {
      command_.output = *output;
    } else if (const auto language = value_of("-x", argument)) {
      language_ = *language == "none" ? "" : *language;
    } else {
      // These choose among things that only AMD's GPUs have.
      return starts_with(argument, {"--hipcc", "--amdhsa-code-object-version",
                                    "-mcode-object-version", "-use-sharedlib", "-use-staticlib"});
    }
    return true;
  }

  bool parse_depfile_option(StringRef argument) {
    DepfileRequest& depfile = command_.depfile;
    if (argument == "-MD" || argument == "-MMD") {
      depfile.wanted = true;
      depfile.system_headers = argument == "-MD";
    } else if (argument == "-MP") {
      depfile.phony_targets = true;
    } else if (const auto path = value_of("-MF", argument)) {
      depfile.path = *path;
    } else if (const auto target = value_of("-MT", argument)) {
      depfile.targets.push_back(*target);
    } else if (const auto unquoted = value_of("-MQ", argument)) {
      depfile.targets.push_back(quote_for_make(*unquoted));
    } else {
      return false;
    }
    return true;
  }

  bool parse_link_option(StringRef argument) {
    Strings& link = command_.link_arguments;
    if (const auto library = value_of("-l", argument)) {
      command_.libraries.push_back(*library);
      link.push_back("-l" + *library);
    } else if (const auto dir = value_of("-L", argument)) {
      command_.library_dirs.push_back(*dir);
      link.push_back("-L" + *dir);
    } else if (is_one_of(argument, {"-Xlinker", "-z", "-u", "-e", "-T", "-rpath"})) {
      append(link, {argument.str(), take_value(argument)});
    } else if (starts_with(argument, {"-Wl,", "-shared", "-static", "-rdynamic",
                                      "-fuse-ld=", "--ld-path="})) {
      link.push_back(argument.str());
    } else {
      return false;
    }
    return true;
  }

  void parse_compile_option(StringRef argument) {
    Strings& flags = command_.compile_flags;
    if (is_one_of(argument,
                  {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros",
                   "-Xclang", "-mllvm", "-Xarch_device", "-Xarch_host", "-Xpreprocessor",
                   "-Xassembler", "-include-pch", "-isysroot", "--param", "--std"})) {
      return append(flags, {argument.str(), take_value(argument)});
    }
    if (argument == "-use_fast_math") return flags.push_back("-DHIP_FAST_MATH");

    flags.push_back(argument.str());
    if (is_one_of(argument,
                  {"-E", "-S", "-M", "-MM", "-fsyntax-only", "-emit-llvm", "-###", "--help"}) ||
        starts_with(argument, {"-print-", "--print-", "-dump"})) {
      request(Action::kInspect);
    } else if (argument == "-fgpu-rdc" || argument == "-fno-gpu-rdc") {
      command_.relocatable_device_code = argument == "-fgpu-rdc";
    } else if (starts_with(argument, {"-O"})) {
      command_.optimize = argument != "-O0";
    } else if (starts_with(argument, {"-g"})) {
      command_.debug_info = argument != "-g0";
    } else {
      // -pthread, -fsanitize=, --coverage and many more matter to the link as well.
      command_.link_arguments.push_back(argument.str());
    }
  }

  llvm::ArrayRef<const char*> rest_;
  std::string language_;
  GpuRequest gpus_;
  Command command_;
};

}  // namespace

Command parse_command_line(int argc, char** argv) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> arguments;
  const bool acts_as_clang = llvm::sys::path::filename(argv[0]) == "clang++";
  for (const char* variable : {"HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND"}) {
    if (const char* flags = std::getenv(variable); flags != nullptr && !acts_as_clang)
      llvm::cl::TokenizeGNUCommandLine(flags, saver, arguments);
  }
  arguments.append(argv + 1, argv + argc);
  llvm::cl::ExpandResponseFiles(saver, llvm::cl::TokenizeGNUCommandLine, arguments);
  return Parser(arguments, acts_as_clang).parse();
}

}  // namespace hit::compiler

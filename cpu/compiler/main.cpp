// The CPU device's hipcc, and under the name clang++ its compiler for CMake.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

#include "compiler/compile.h"
#include "compiler/error.h"
#include "compiler/link.h"
#include "programs.h"
#include "toolchain.h"

namespace hit::compiler {
namespace {

std::string output_for(const Command& command, const Source& source, const char* extension) {
  return command.output.empty() ? llvm::sys::path::stem(source.path).str() + extension
                                : command.output;
}

void compile_each(const Command& command, Compiler& compiler) {
  if (command.sources.empty()) throw Error("no source files");
  if (command.sources.size() > 1 && !command.output.empty()) {
    throw Error("cannot specify -o when generating multiple output files");
  }
  for (const Source& source : command.sources) {
    const bool is_code_object = command.action == Action::kCodeObject;
    const std::string output = output_for(command, source, is_code_object ? ".co" : ".o");
    if (!is_code_object) {
      compiler.make_object(source, output);
    } else if (source.is_hip()) {
      compiler.make_code_object_of(source, output);
    } else {
      throw Error(source.path + ": --genco needs a HIP source");
    }
    compiler.write_dependencies(output);
  }
}

void compile_and_link(const Command& command, Compiler& compiler, Scratch& scratch) {
  if (command.sources.empty() && command.link_inputs.empty() && command.libraries.empty()) {
    throw Error("no input files");
  }
  Strings objects;
  for (const Source& source : command.sources) {
    objects.push_back(scratch.file(llvm::sys::path::stem(source.path).str() + ".o"));
    compiler.make_object(source, objects.back());
  }
  const std::string output = command.output.empty() ? "a.out" : command.output;
  compiler.write_dependencies(output);
  (command.action == Action::kLink ? link_program : make_static_library)(command, objects, output,
                                                                         scratch);
}

void print_steps_output(const Command& command) {
  if (command.link_inputs.size() != 1 || !command.sources.empty() || !command.output.empty()) {
    throw Error("--hit-steps takes one .ll or .bc file, and prints the result");
  }
  llvm::outs() << run_steps(read_file(command.link_inputs.front()), command.steps,
                            lowering_options(command));
}

// A HIP source is read once for each side.
void save_standard_input(Command& command, Scratch& scratch) {
  for (Source& source : command.sources) {
    if (source.path != "-") continue;
    source.path = scratch.file("stdin");
    write_file(source.path, read_file("/dev/stdin"));
  }
}

void execute(Command command) {
  if (command.show_version) {
    llvm::outs() << "HIP version: " << toolchain::kHipVersion << " (hit CPU device)\n";
    llvm::outs().flush();
    return run({toolchain::kClang, "--version"});
  }
  if (command.coverage && LLVM_VERSION_MAJOR != toolchain::kClangVersion) {
    throw Error("coverage needs the CPU device to be built with LLVM " +
                std::to_string(toolchain::kClangVersion) + ", whose counters clang's tools read, " +
                "and it has LLVM " LLVM_VERSION_STRING);
  }
  if (command.action == Action::kRunSteps) return print_steps_output(command);
  start_programs_with_huge_pages();
  Scratch scratch;
  save_standard_input(command, scratch);
  Compiler compiler(command, scratch);
  if (command.action == Action::kInspect) return compiler.inspect();
  // Clang would log the header cache's own files too. SUNPRO_DEPENDENCIES gives the true list.
  if (std::getenv("SUNPRO_DEPENDENCIES") != nullptr) unsetenv("CC_PRINT_HEADERS");
  const bool links = command.action == Action::kLink || command.action == Action::kStaticLibrary;
  links ? compile_and_link(command, compiler, scratch) : compile_each(command, compiler);
}

}  // namespace
}  // namespace hit::compiler

int main(int argc, char** argv) {
  try {
    hit::compiler::execute(hit::compiler::parse_command_line(argc, argv));
    return EXIT_SUCCESS;
  } catch (const std::runtime_error& error) {
    for (const llvm::StringRef line : llvm::split(error.what(), '\n')) {
      if (!line.empty()) llvm::errs() << "hipcc: error: " << line << "\n";
    }
    return EXIT_FAILURE;
  }
}

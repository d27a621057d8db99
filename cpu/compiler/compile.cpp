#include "compiler/compile.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <set>
#include <utility>

#include "compiler/depfile.h"
#include "compiler/error.h"
#include "compiler/instrument/host_code.h"
#include "compiler/link.h"
#include "precompiled_header.h"
#include "programs.h"
#include "toolchain.h"

namespace hit::compiler {
namespace {

// gcc's way to learn what any command reads: "FILE" or "FILE TARGET", to append a rule to.
const char* dependency_log() { return std::getenv("SUNPRO_DEPENDENCIES"); }

// The two sides must agree on it, to name static variables and kernels under -fgpu-rdc.
std::string unit_id(const Command& command, const Source& source) {
  llvm::SmallString<256> path(source.path);
  llvm::sys::fs::make_absolute(path);
  return "-cuid=" + digest({std::string(path), digest(command.compile_flags)});
}

}  // namespace

Strings Compiler::clang_for(const std::string& language) const {
  const llvm::StringRef include_dir = toolchain::kHipIncludeDir;
  Strings clang = {toolchain::kClang, "-Wno-unused-command-line-argument"};
  if (!command_.acts_as_clang) clang.emplace_back("-O3");
  if (include_dir != "/usr/include") append(clang, {"-isystem", include_dir.str()});
  if (!command_.acts_as_clang && (language == "hip" || language == "c++") &&
      toolchain::kDefaultStandard[0] != '\0') {
    clang.emplace_back(toolchain::kDefaultStandard);
  }
  if (language == "hip") {
    append(clang,
           {std::string("--offload-arch=") + command_.gpu().name, "-nogpulib",
            "--no-offload-new-driver", std::string("--hip-version=") + toolchain::kHipVersion,
            "--rocm-path=" + llvm::sys::path::parent_path(include_dir).str()});
  }
  append(clang, command_.compile_flags);
  return clang;
}

void Compiler::run_clang(Strings clang, const Source& source, const Strings& more,
                         const std::string& output) {
  // Clang's driver would keep its own options for coverage from the device side.
  if (command_.coverage) {
    append(clang, {"-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mapping",
                   "-Xclang", "-fprofile-update=atomic"});
  }
  PrecompiledHeader header;
  if (first_try_) {
    header = find_precompiled_header(clang, source.path, scratch_);
    first_try_->used_header |= !header.layers.empty();
    append_to_file(first_try_->log, header.warnings);
    append(clang, header.flags);
    if (llvm::errs().has_colors()) clang.insert(clang.begin() + 1, "-fcolor-diagnostics");
  }
  if (source.is_hip()) clang.push_back(unit_id(command_, source));
  const std::string depfile = scratch_.file("source.d");
  const bool lists_all = command_.depfile.system_headers || dependency_log() != nullptr;
  append(clang, more);
  append(clang, {lists_all ? "-MD" : "-MMD", "-MF", depfile, "-MT", "object", "-c", "-x",
                 source.language, source.path, "-o", output});
  if (!succeeds(clang, {first_try_ ? first_try_->log : ""})) throw Error("");
  if (!llvm::sys::fs::exists(depfile)) return;  // plain assembly has none
  for (std::string& file : prerequisites_in(read_file(depfile))) {
    if (!header.has_origin(file)) files_read_.push_back(std::move(file));
  }
}

std::string Compiler::device_bitcode(const Source& source) {
  Strings clang = clang_for(source.language);
  // Unoptimised kernels are many times slower here, so only -O0 itself gives them.
  if (command_.acts_as_clang) clang.insert(clang.begin() + 1, "-O3");
  append(clang, {"--cuda-device-only", "--no-gpu-bundle-output", "-emit-llvm", "-Xclang",
                 "-disable-llvm-passes"});
  const std::string bitcode = scratch_.file("device.bc");
  // Reports and debuggers need source lines.
  run_clang(clang, source, command_.debug_info ? Strings{} : Strings{"-gline-tables-only"},
            bitcode);
  return read_file(bitcode);
}

void Compiler::compile_for_host(const Strings& clang, const Source& source, Strings more,
                                const std::string& output) {
  if (command_.checks == 0 || starts_with(source.language, {"assembler"})) {
    return run_clang(clang, source, more, output);
  }
  append(more, {"-emit-llvm", "-fno-lto"});
  if (!command_.debug_info) more.emplace_back("-gline-tables-only");
  const std::string bitcode = scratch_.file("host.bc");
  run_clang(clang, source, more, bitcode);
  write_file(output, compile_host_code(read_file(bitcode), command_.checks, command_.optimize));
}

// Only a compilation without precompiled headers may fail, so a fault of theirs costs just time.
void Compiler::try_with_and_without_headers(const std::function<void()>& compile) {
  const size_t files_before = files_read_.size();
  first_try_ = FirstTry{scratch_.file("log")};
  write_file(first_try_->log, "");
  try {
    compile();
  } catch (const std::runtime_error&) {
    const FirstTry failed = *std::exchange(first_try_, std::nullopt);
    files_read_.resize(files_before);
    if (failed.used_header) return compile();
    llvm::errs() << read_file(failed.log);
    throw;
  }
  llvm::errs() << read_file(std::exchange(first_try_, std::nullopt)->log);
}

void Compiler::make_object(const Source& source, const std::string& output) {
  if (!source.is_hip()) return compile_for_host(clang_for(source.language), source, {}, output);
  try_with_and_without_headers([&] { compile_both_sides(source, output); });
}

void Compiler::make_code_object_of(const Source& source, const std::string& output) {
  try_with_and_without_headers(
      [&] { make_code_object(command_, {device_bitcode(source)}, source.path, output, scratch_); });
}

void Compiler::compile_both_sides(const Source& source, const std::string& output) {
  Strings clang = clang_for(source.language);
  if (command_.host_only) return compile_for_host(clang, source, {}, output);

  const std::string bitcode = device_bitcode(source);
  clang.emplace_back("--cuda-host-only");
  if (command_.relocatable_device_code) {
    const std::string host_object = scratch_.file("host.o");
    compile_for_host(clang, source, {"-fno-lto"}, host_object);  // bitcode can't be given a section
    attach_device_code(host_object, bitcode, output, scratch_);
  } else {
    const std::string code_object = scratch_.file("device.so");
    make_code_object(command_, {bitcode}, source.path, code_object, scratch_);
    compile_for_host(clang, source, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", code_object},
                     output);
  }
}

void Compiler::inspect() const {
  const DepfileRequest& depfile = command_.depfile;
  Strings options = {"-c"};
  if (llvm::is_contained(command_.compile_flags, "-M") ||
      llvm::is_contained(command_.compile_flags, "-MM")) {
    options.emplace_back("--cuda-host-only");
  }
  if (depfile.wanted) options.emplace_back(depfile.system_headers ? "-MD" : "-MMD");
  if (depfile.phony_targets) options.emplace_back("-MP");
  if (!depfile.path.empty()) append(options, {"-MF", depfile.path});
  for (const std::string& target : depfile.targets) append(options, {"-MT", target});
  if (!command_.output.empty()) append(options, {"-o", command_.output});

  if (command_.sources.empty()) {
    Strings clang = clang_for("");
    append(clang, command_.link_inputs);
    return run(clang);
  }
  for (const Source& source : command_.sources) {
    Strings clang = clang_for(source.language);
    append(clang, options);
    append(clang, {"-x", source.language, source.path});
    run(clang);
  }
}

void Compiler::write_dependencies(const std::string& target) {
  const Strings files = std::exchange(files_read_, {});
  if (files.empty()) return;
  if (const char* log = dependency_log()) {
    const auto [path, named] = llvm::StringRef(log).split(' ');
    append_to_file(path.str(),
                   make_rule({named.empty() ? quote_for_make(target) : named.str()}, files));
  }

  const DepfileRequest& depfile = command_.depfile;
  if (!depfile.wanted) return;
  std::string text =
      make_rule(depfile.targets.empty() ? Strings{quote_for_make(target)} : depfile.targets, files);
  if (depfile.phony_targets) {
    for (const std::string& file : std::set<std::string>(files.begin(), files.end())) {
      if (file != files.front()) text += quote_for_make(file) + ":\n";
    }
  }
  llvm::SmallString<256> beside_target(target);
  llvm::sys::path::replace_extension(beside_target, "d");
  write_file(depfile.path.empty() ? std::string(beside_target) : depfile.path, text);
}

}  // namespace hit::compiler

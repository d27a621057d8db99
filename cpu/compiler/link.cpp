#include "compiler/link.h"

#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <set>

#include "check/names.h"
#include "compiler/error.h"
#include "compiler/other_runtime.h"
#include "exec/abi.h"
#include "toolchain.h"

namespace hit::compiler {
namespace {

namespace object = llvm::object;

constexpr char kBitcodeSection[] = ".hit.device";

// What isn't an object or an archive is left for the linker to judge.
template <typename T>
bool succeeded(llvm::Expected<T>& result) {
  if (result) return true;
  llvm::consumeError(result.takeError());
  return false;
}

// What the objects that were compiled with -fgpu-rdc leave to the link.
struct DeviceCode {
  Strings bitcode;
  // Since LLVM 18, each object has names of its own for the one fat binary and its handle.
  std::set<std::string> fat_binary_names{"__hip_fatbin"};
  std::set<std::string> handle_names;
};

void collect_names(const object::ObjectFile& file, DeviceCode& found) {
  for (const object::SymbolRef& symbol : file.symbols()) {
    auto flags = symbol.getFlags();
    if (!succeeded(flags) || (*flags & object::SymbolRef::SF_Undefined) == 0) continue;
    auto name = symbol.getName();
    if (!succeeded(name)) continue;
    if (starts_with(*name, {"__hip_fatbin"})) found.fat_binary_names.insert(name->str());
    if (starts_with(*name, {"__hip_gpubin_handle"})) found.handle_names.insert(name->str());
  }
}

void collect_device_code(const object::Binary& binary, DeviceCode& found) {
  if (const auto* archive = llvm::dyn_cast<object::Archive>(&binary)) {
    llvm::Error error = llvm::Error::success();
    for (const object::Archive::Child& child : archive->children(error)) {
      if (auto member = child.getAsBinary(); succeeded(member))
        collect_device_code(**member, found);
    }
    llvm::consumeError(std::move(error));
  } else if (const auto* file = llvm::dyn_cast<object::ObjectFile>(&binary);
             file && file->isRelocatableObject()) {
    for (const object::SectionRef& section : file->sections()) {
      if (auto name = section.getName(); !succeeded(name) || *name != kBitcodeSection) continue;
      // An archive may be named twice.
      if (auto bytes = section.getContents();
          succeeded(bytes) && !llvm::is_contained(found.bitcode, *bytes)) {
        found.bitcode.push_back(bytes->str());
        collect_names(*file, found);
      }
    }
  }
}

// The link's objects and libraries, with the first file of these kinds in `dirs` for each -l.
Strings input_files(const Command& command, const Strings& dirs, const Strings& extensions) {
  Strings files = command.link_inputs;
  for (const std::string& library : command.libraries) {
    Strings paths;
    for (const std::string& dir : dirs) {
      for (const std::string& extension : extensions) {
        paths.push_back(starts_with(library, {":"})
                            ? llvm::formatv("{0}/{1}", dir, library.substr(1)).str()
                            : llvm::formatv("{0}/lib{1}{2}", dir, library, extension).str());
      }
    }
    const auto found =
        llvm::find_if(paths, [](const std::string& path) { return llvm::sys::fs::exists(path); });
    if (found != paths.end()) files.push_back(*found);
  }
  return files;
}

// For clang's command line. A binary's build id names the folder of its counts.
Strings coverage_runtime() {
  return {prefix_dir() + "/lib/hit/coverage.o", "-fprofile-instr-generate", "-Wl,--build-id=sha1"};
}

// The libraries of the calls that code generation adds, such as conversions of half and bfloat16.
Strings builtins() {
  Strings libraries = {toolchain::kLibgcc};
  if (toolchain::kCompilerRt[0] != '\0') libraries.emplace_back(toolchain::kCompilerRt);
  return libraries;
}

// The option that defines a symbol, for the runtime to look for.
std::string marker(const std::string& symbol) {
  return "-Wl,--defsym=" + symbol + "=_DYNAMIC,--export-dynamic-symbol=" + symbol;
}

std::string labels(const std::set<std::string>& names) {
  std::string assembly;
  for (const std::string& name : names) {
    assembly += llvm::formatv(".globl {0}\n.hidden {0}\n{0}:\n", name);
  }
  return assembly;
}

// Links the device code of the inputs that were compiled with -fgpu-rdc. Returns an object that
// defines the symbols by which their host code finds it, or none if there are no such inputs.
Strings link_device_code(const Command& command, Strings inputs, Scratch& scratch) {
  append(inputs, input_files(command, command.library_dirs, {".a"}));
  DeviceCode code;
  for (const std::string& input : inputs) {
    if (auto binary = object::createBinary(input); succeeded(binary))
      collect_device_code(*binary->getBinary(), code);
  }
  if (code.bitcode.empty()) return {};

  const std::string code_object = scratch.file("device.so");
  make_code_object(command, code.bitcode, "linked", code_object, scratch);
  const std::string assembly = scratch.file("fatbin.s");
  std::string quoted_path;
  llvm::raw_string_ostream(quoted_path).write_escaped(code_object);
  write_file(assembly,
             ".section .note.GNU-stack,\"\",%progbits\n"
             ".bss\n"
             ".p2align 3\n" +
                 labels(code.handle_names) +
                 ".zero 8\n"
                 ".section .hip_fatbin,\"a\",%progbits\n"
                 ".p2align 12\n" +
                 labels(code.fat_binary_names) + ".incbin \"" + quoted_path + "\"\n");
  const std::string fat_binary = scratch.file("fatbin.o");
  run({toolchain::kClang, "-c", assembly, "-o", fat_binary});
  return {fat_binary};
}

}  // namespace

LoweringOptions lowering_options(const Command& command) {
  return {prefix_dir() + "/lib/hit/device.bc", &command.gpu(), command.optimize, command.checks,
          command.vectors};
}

void make_code_object(const Command& command, const Strings& bitcode, const std::string& origin,
                      const std::string& output, Scratch& scratch) {
  LoweringOptions options = lowering_options(command);
  if (!command.dump_dir.empty()) {
    if (const std::error_code error = llvm::sys::fs::create_directories(command.dump_dir)) {
      throw Error("can't create " + command.dump_dir + ": " + error.message());
    }
    options.dump_prefix = command.dump_dir + "/" + llvm::sys::path::stem(origin).str();
  }
  const std::string lowered = scratch.file("device.o");
  write_file(lowered, lower(bitcode, options));
  Strings linker = {llvm_tool("ld.lld")};
  // Only clang knows where the profile runtime is. Without it, one process is saved.
  if (command.coverage) {
    linker = {toolchain::kClang, "-nostdlib++", "--ld-path=" + linker.front()};
    append(linker, coverage_runtime());
  }
  for (const std::string option :
       {"--threads=1", "--no-undefined", "--eh-frame-hdr", "-Bsymbolic", "--exclude-libs=ALL"}) {
    linker.push_back(command.coverage ? "-Wl," + option : option);
  }
  append(linker, {"-shared", "-o", output, lowered});
  append(linker, builtins());
  append(linker, {toolchain::kLibm, toolchain::kLibc});
  run(linker);
}

void attach_device_code(const std::string& host_object, const std::string& bitcode,
                        const std::string& output, Scratch& scratch) {
  const std::string file = scratch.file("device.bc");
  write_file(file, bitcode);
  const std::string section = kBitcodeSection;
  run({llvm_tool("llvm-objcopy"), "--add-section=" + section + "=" + file,
       "--set-section-flags=" + section + "=exclude,readonly", host_object, output});
}

void link_program(const Command& command, const Strings& objects, const std::string& output,
                  Scratch& scratch) {
  Strings arguments = command.link_arguments;
  for (size_t i = 0; i < objects.size(); ++i)
    arguments[command.sources[i].link_position] = objects[i];

  const std::string library_dir = prefix_dir() + "/lib";
  Strings searched = {library_dir};
  append(searched, command.library_dirs);
  searched.push_back(llvm::sys::path::parent_path(toolchain::kLibc).str());
  refuse_other_runtime(input_files(command, searched, Strings{".so", ".a"}));

  Strings clang = {toolchain::kClang,  "-Wno-unused-command-line-argument",
                   "-L" + library_dir, "-Xlinker",
                   "-rpath",           "-Xlinker",
                   library_dir,        "-Wl,--enable-new-dtags"};
  const bool names_linker =
      llvm::any_of(arguments, [](llvm::StringRef a) { return starts_with(a, {"-fuse-ld="}); });
  if (!names_linker) clang.push_back("--ld-path=" + llvm_tool("ld.lld"));
  for (const check::NamedCheck& named : check::kNamedChecks) {
    if ((command.checks & named.check) != 0) clang.push_back(marker(named.symbol()));
  }
  // A static program has no _DYNAMIC, and can't hold the runtime either.
  if (command.chosen_gpu != nullptr && command.links_runtime) {
    clang.push_back(marker(std::string(abi::kLinkedForPrefix) + command.chosen_gpu->name));
  }
  append(clang, link_device_code(command, objects, scratch));
  append(clang, arguments);
  if (command.coverage) append(clang, coverage_runtime());
  if (command.links_runtime) append(clang, {"-lamdhip64", "-lpthread", "-lm", "-lrt"});
  append(clang, {"-o", output});
  append(clang, builtins());
  run(clang);
}

void make_static_library(const Command& command, const Strings& objects, const std::string& output,
                         Scratch& scratch) {
  Strings archiver = {llvm_tool("llvm-ar"), "qcsL", output};
  append(archiver, objects);
  append(archiver, command.link_inputs);
  append(archiver, link_device_code(command, objects, scratch));
  llvm::sys::fs::remove(output);
  run(archiver);
}

}  // namespace hit::compiler

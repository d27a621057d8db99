#include "compiler/system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/SHA1.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

#include "compiler/error.h"
#include "compiler/llvm_version.h"
#include "toolchain.h"

namespace hit::compiler {
namespace {

namespace fs = llvm::sys::fs;

bool execute(const Strings& command, llvm::ArrayRef<LlvmOptional<llvm::StringRef>> redirects) {
  if (const char* verbose = std::getenv("HIPCC_VERBOSE");
      verbose != nullptr && std::atoi(verbose) != 0) {
    llvm::errs() << "hipcc-cmd: " << llvm::join(command, " ") << "\n";
  }
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  std::string problem;
  const int status =
      llvm::sys::ExecuteAndWait(command[0], arguments, {}, redirects, 0, 0, &problem);
  if (status < 0) throw Error(command[0] + ": " + problem);
  return status == 0;
}

}  // namespace

std::string read_file(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw Error("can't read " + path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void write_file(const std::string& path, llvm::StringRef contents) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    stream << contents;
    return llvm::Error::success();
  });
  if (error) throw Error("can't write " + llvm::toString(std::move(error)));
}

void append_to_file(const std::string& path, llvm::StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error, fs::OF_Append);
  if (error) throw Error("can't write " + path + ": " + error.message());
  stream.SetUnbuffered();
  stream << contents;
}

std::string digest(const Strings& parts) {
  llvm::SHA1 hash;
  for (const std::string& part : parts) hash.update(llvm::StringRef(part.c_str(), part.size() + 1));
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

std::string prefix_dir() {
  const std::string self = fs::getMainExecutable("hipcc", nullptr);
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(self)).str();
}

std::string llvm_tool(const char* name) { return std::string(toolchain::kToolsDir) + "/" + name; }

void run(const Strings& command) {
  if (!execute(command, {})) throw Error("");
}

bool try_run(const Strings& command, const std::string& error_log) {
  const LlvmOptional<llvm::StringRef> redirects[] = {{}, {}, llvm::StringRef(error_log)};
  return execute(command, redirects);
}

Scratch::Scratch() {
  llvm::SmallString<128> dir;
  if (const std::error_code error = fs::createUniqueDirectory("hipcc", dir)) {
    throw Error("can't create a temporary folder: " + error.message());
  }
  dir_ = std::string(dir);
}

Scratch::~Scratch() { fs::remove_directories(dir_); }

}  // namespace hit::compiler

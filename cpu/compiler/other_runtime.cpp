#include "compiler/other_runtime.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Object/ObjectFile.h>

#include <cstring>

#include "compiler/error.h"

namespace hit::compiler {
namespace {

llvm::StringRef section_named(const llvm::object::ObjectFile& file, llvm::StringRef name) {
  for (const llvm::object::SectionRef& section : file.sections()) {
    if (llvm::expectedToOptional(section.getName()) != name) continue;
    if (const auto bytes = llvm::expectedToOptional(section.getContents())) return *bytes;
  }
  return {};
}

void refuse_if_amds(const std::string& path, const llvm::object::ObjectFile& file) {
  const llvm::StringRef entries = section_named(file, ".dynamic");
  const llvm::StringRef names = section_named(file, ".dynstr");
  llvm::ELF::Elf64_Dyn entry{};
  for (size_t at = 0; at + sizeof entry <= entries.size(); at += sizeof entry) {
    std::memcpy(&entry, entries.data() + at, sizeof entry);
    const bool is_own_name = entry.d_tag == llvm::ELF::DT_SONAME;
    if ((is_own_name || entry.d_tag == llvm::ELF::DT_NEEDED) &&
        starts_with(names.substr(entry.d_un.d_val), {"libamdhip64.so"})) {
      throw Error(path + (is_own_name ? " is" : " needs") +
                  " AMD's HIP runtime, which can't be linked together with the CPU device; " +
                  (is_own_name ? "link hip::host or -lamdhip64 in its place"
                               : "build that library for the CPU device too"));
    }
  }
}

}  // namespace

void refuse_other_runtime(const Strings& libraries) {
  for (const std::string& path : libraries) {
    // What can't be read is left for the linker to judge.
    const auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
    if (file) refuse_if_amds(path, *file->getBinary());
  }
}

}  // namespace hit::compiler

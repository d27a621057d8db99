// Compiles sources: the device side of each, its lowering, and then the host side.
#pragma once

#include <functional>
#include <optional>

#include "compiler/command_line.h"

namespace hit::compiler {

class Compiler {
 public:
  Compiler(const Command& command, Scratch& scratch) : command_(command), scratch_(scratch) {}

  void make_object(const Source& source, const std::string& output);
  void make_code_object_of(const Source& source, const std::string& output);
  // Hands the command to clang as it stands.
  void inspect() const;

  // Writes the depfiles that were asked for, listing all that was read since the last call.
  void write_dependencies(const std::string& target);

 private:
  // The first try at a HIP source, whose messages are shown only if no second is needed.
  struct FirstTry {
    std::string log;
    bool used_header = false;
  };

  void try_with_and_without_headers(const std::function<void()>& compile);
  std::string device_bitcode(const Source& source);
  void compile_both_sides(const Source& source, const std::string& output);
  Strings clang_for(const std::string& language) const;
  void compile_for_host(const Strings& clang, const Source& source, Strings more,
                        const std::string& output);
  void run_clang(Strings clang, const Source& source, const Strings& more,
                 const std::string& output);

  const Command& command_;
  Scratch& scratch_;
  Strings files_read_;
  std::optional<FirstTry> first_try_;
};

}  // namespace hit::compiler

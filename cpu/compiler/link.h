// Links code objects, programs and libraries.
#pragma once

#include "compiler/command_line.h"

namespace hit::compiler {

LoweringOptions lowering_options(const Command& command);

// Dumps are named after `origin`.
void make_code_object(const Command& command, const Strings& bitcode, const std::string& origin,
                      const std::string& output, Scratch& scratch);

// Under -fgpu-rdc an object carries its device code as bitcode, until the link.
void attach_device_code(const std::string& host_object, const std::string& bitcode,
                        const std::string& output, Scratch& scratch);

// `objects` has one for each of the command's sources.
void link_program(const Command& command, const Strings& objects, const std::string& output,
                  Scratch& scratch);
void make_static_library(const Command& command, const Strings& objects, const std::string& output,
                         Scratch& scratch);

}  // namespace hit::compiler

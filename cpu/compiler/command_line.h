// hipcc's command line, taken apart.
#pragma once

#include <string>
#include <vector>

#include "compiler/lower/lower.h"
#include "compiler/system.h"

namespace hit::compiler {

enum class Action {
  kLink,
  kStaticLibrary,  // --emit-static-lib
  kCompile,        // -c
  kCodeObject,     // --genco
  kInspect,        // -E, -S, -M and the like, which clang answers alone
  kRunSteps,       // --hit-steps
};

struct Source {
  std::string path;
  std::string language;  // as -x names it
  size_t link_position;  // of its object, in Command::link_arguments

  bool is_hip() const { return language == "hip"; }
};

// The -M options.
struct DepfileRequest {
  bool wanted = false;
  bool system_headers = true;
  bool phony_targets = false;
  std::string path;
  Strings targets;
};

struct Command {
  Action action = Action::kLink;
  std::vector<Source> sources;
  std::string output;  // empty if none was named
  Strings compile_flags;
  Strings link_arguments;  // options and inputs, in their order
  Strings link_inputs;     // objects and libraries named by their paths
  Strings libraries;       // -l
  Strings library_dirs;    // -L
  DepfileRequest depfile;
  abi::Checks checks = 0;           // --hit-sanitize
  const Gpu* chosen_gpu = nullptr;  // null if the command leaves it open
  std::optional<Vectors> vectors;   // --hit-vectors
  std::string dump_dir;             // --hit-dump
  Strings steps;                    // --hit-steps
  // Called as clang++, the driver takes a .cpp file for C++, and adds none of hipcc's defaults.
  bool acts_as_clang = false;
  bool links_runtime = true;
  bool host_only = false;  // --cuda-host-only
  bool coverage = false;   // --hit-coverage
  bool optimize = true;
  bool debug_info = false;
  bool relocatable_device_code = false;
  bool show_version = false;

  const Gpu& gpu() const { return chosen_gpu != nullptr ? *chosen_gpu : kDefaultGpu; }
};

// Throws Error.
Command parse_command_line(int argc, char** argv);

}  // namespace hit::compiler

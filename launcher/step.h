// Build steps, and the files that record how they went. Paths are absolute or start at the build
// root, which is the working folder.
#pragma once

#include "text.h"

namespace hit {

// One command of a build, as hit/generate/steps.py describes it.
struct Step {
  // Reads `BASE.step`: lines of a key, a space and a value. The reference is BASE or BASE@RECIPE.
  explicit Step(const std::string& reference);
  static std::string base_of(const std::string& reference) {
    return reference.substr(0, reference.find('@'));
  }

  std::string description() const { return base + ".step"; }
  // Exists only after a success, and holds the facts that the result rests on.
  std::string record() const { return base + ".record"; }
  // Exists only after a failure, and holds a line with the reason, then the command's output.
  std::string failure_log() const { return base + ".failed"; }
  // The facts that such a failure rests on.
  std::string record_of_failure() const { return base + ".failed-record"; }
  // Lists the files and folders that it brought into the build root.
  std::string creations() const { return base + ".created"; }
  // Exists while it runs, to tell the time by the clock of the file server.
  std::string start_mark() const { return base + ".started"; }

  Strings created_paths() const;
  void make_folders() const;
  // Leaves alone an output that lies outside the build root, such as /dev/null.
  void remove_output() const;
  // Removes all that it made, as if it had never run.
  void undo() const;

  std::string base;
  std::string title;
  std::string command;  // Empty if there is no description.
  std::string folder;   // To be made before it runs.
  std::string output;
  Strings after;  // References to the steps whose results it uses.
  Strings setup;  // References to its file's CMAKECMD steps, which ran before any build.
  // What the plan knows, for when the step can't be traced.
  Strings inputs, possible_outputs;
  Strings words;         // Only if it is one plain call of a compiler.
  std::string kept_as;   // Its name among the kept builds, if it is to be kept.
  std::string checkout;  // A folder that this name leaves out, so that another may stand in for it.
  bool is_slow_to_trace = false;
  bool has_other_recipe = false;  // The reference is from other directives than the description.
};

}  // namespace hit

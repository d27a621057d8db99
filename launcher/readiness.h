// Decides whether what a build step made is what a fresh build would make.
#pragma once

#include <optional>
#include <unordered_map>

#include "record.h"
#include "step.h"

namespace hit {

// Why what a step made may not be used.
struct BuildProblem {
  // Only a failure says how a fresh build would go.
  enum class Cause { failed, unbuilt, stale };
  Cause cause;
  std::string reason;
  std::string log = {};
};

// What the step's latest run left, if it failed.
std::optional<BuildProblem> failure_of(const Step& step);

// Compares steps' records with the world as it is. It looks at each file once, so a new one is
// needed after a step has run.
class Checker {
 public:
  // Any doubt is enough to build again. To refuse a test, an input must be known to have changed.
  enum class Purpose { building, refusing };

  explicit Checker(Purpose purpose) : is_refusing_(purpose == Purpose::refusing) {}

  // Looks at this step alone, and not at those before it.
  std::optional<BuildProblem> problem_of(const Step& step);
  // What is no longer true of these facts, or nothing. It renews the stamps of the others.
  std::string change_in(const Step& step, std::vector<Fact>& facts);
  // Whether the step that these facts are of may have read the variable.
  bool bears_on(const Step& step, const std::vector<Fact>& facts, const std::string& variable);

 private:
  struct Present {
    Stamp stamp;
    std::string content;  // Empty until it is needed.
  };
  struct SystemCheck {
    std::string change;
    std::string list;  // With today's stamps.
  };

  // Each of these returns what has changed, or nothing, and renews the stamps of what hasn't.
  std::string change_in_record(const Step& step, const std::string& record);
  std::string change_in_system(Fact& fact);
  std::string change_in_file(Fact& fact);
  std::string change_in_environment(const Step& step, const std::vector<Fact>& facts);
  bool is_named_in(const Fact& file, const std::string& variable);

  bool is_refusing_;
  size_t renewals_ = 0;
  std::unordered_map<std::string, Present> files_;
  std::unordered_map<std::string, SystemCheck> system_checks_;
  std::unordered_map<std::string, Strings> changed_variables_;
  std::unordered_map<std::string, std::string> scripts_;  // Empty for any other file.
  std::unordered_map<std::string, bool> mentions_;
};

// `planned` is "CHECKSUM:PATH", for a file or folder as hit/generate/watching.py saw it;
// "absent:PATH"; or "list:FILE", for a file of such entries.
std::optional<BuildProblem> find_change_since_planning(const std::string& planned);

}  // namespace hit

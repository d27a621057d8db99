// Turns the accesses of a running step into its record.
#pragma once

#include <map>
#include <set>

#include "record.h"
#include "step.h"
#include "tracer.h"

namespace hit {

using Names = std::set<std::string>;

// Notes each file's state before the step first uses it, and looks again at the end.
class Recorder {
 public:
  // The step keeps its temporary files in `scratch`.
  Recorder(const Step& step, std::string scratch);

  void note(const Access& access);
  // For what is learnt only once an untraced step has ended.
  void note_afterwards(const std::string& path);
  // Any of these names may have been looked for in the folder, or below it.
  void note_search(const std::string& folder, const Names& names, int depth = 0);
  void note_doubt(const std::string& reason) { own_facts_.push_back({Fact::Kind::doubt, reason}); }
  // Lets the plan's word stand in for the reads and writes that went unseen.
  void believe_the_plan();

  // Rewrites the list of the files that the step created, without those that are gone again.
  void settle_creations();
  std::vector<Fact> facts();

 private:
  struct Listing {
    Stamp stamp;
    Strings entries;
    bool is_search = true;  // Only the cache of precompiled headers read it.
  };

  bool is_irrelevant(const std::string& path) const;
  void note_cache_use(const Access& access);
  void note_write(const std::string& path);
  void note_creation(const std::string& real_path);

  void add_input(const Fact& before);
  void add_listing(const std::string& folder, const Listing& before);
  void add_misses(const std::string& folder, const Names& names);
  void add_commands();
  void add(Fact fact);

  const Step& step_;
  const std::string scratch_;
  std::map<std::string, Fact> looked_at_, planned_inputs_;
  std::map<std::string, Listing> listed_;
  std::map<std::string, Names> misses_;  // By folder.
  Names written_, moved_to_;             // By their real paths.
  Names created_;                        // Also as they were spelt.
  Names not_yet_made_;
  std::set<pid_t> cache_users_;
  Names lists_of_cache_, sought_by_cache_;
  std::vector<Fact> own_facts_, system_facts_;
};

}  // namespace hit

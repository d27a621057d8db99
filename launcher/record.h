// The facts that a step's result rests on, as they are stored.
#pragma once

#include "file_state.h"

namespace hit {

// One thing that was true when a step ran.
struct Fact {
  // Those in capitals can call for a rebuild, but are no reason to refuse what is built.
  enum class Kind : char {
    input = 'i',    // The subject is a path that it used.
    misses = 'm',   // A folder. The content has the names that it missed there, each with "/".
    listing = 'l',  // A folder whose entries it read.
    system = 'y',   // A shared list of the facts that concern the machine's own files.
    output = 'O',   // A path that it wrote, or an incidental one, such as a folder on its way.
    build_listing = 'L',  // A listing inside the build root, where other steps write too.
    remnant = 'R',        // A path elsewhere that it wrote, such as a log. It need only exist.
    command = 'C',        // A name that it looked up in PATH.
    doubt = 'D',          // Why the other facts may not be the whole truth.
    environment = 'E',    // A shared list of variables. The content names the host. It comes last.
  };

  bool can_refuse() const { return static_cast<char>(kind) >= 'a'; }
  // Today's values, for the kinds whose subject is a path or a name.
  Stamp current_stamp() const;
  std::string current_content() const;
  // The first of the misses that is there today, or nothing.
  std::string new_arrival() const;

  Kind kind;
  std::string subject;
  std::string stamp = {};  // Empty if it proves nothing.
  std::string content = {};
};

std::string text_of(const std::vector<Fact>& facts);
std::vector<Fact> facts_in(std::string_view text);

// Text that many steps have in common is stored once, under the name that this returns.
std::string share(const std::string& text);
std::string shared_text(const std::string& name);

std::string host_name();

}  // namespace hit

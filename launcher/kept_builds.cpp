#include "kept_builds.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "environment.h"
#include "files.h"
#include "portable_facts.h"
#include "readiness.h"
#include "shelves.h"

namespace hit {
namespace {

namespace fs = std::filesystem;
using Kind = Fact::Kind;
using Facts = std::vector<Fact>;

// One result of a step.
struct Entry {
  std::string only_in;      // The build root that it suits, or empty if it suits any.
  std::string environment;  // One digest, so that no variable's value can be guessed from it.
  std::string system;       // The key of the facts about the machine, which many entries share.
  std::string mode;
  std::string facts;
  std::string output;

  std::string text() const {
    return terminated({only_in, environment, system, mode, std::to_string(facts.size())}, '\0') +
           facts + output;
  }

  static Entry in(std::string_view text) {
    const auto next = [&] {
      std::string field(text.substr(0, text.find('\0')));
      text.remove_prefix(field.size() + 1);
      return field;
    };
    Entry entry{next(), next(), next(), next(), "", ""};
    const size_t size = std::stoul(next());
    entry.facts = text.substr(0, size);
    entry.output = text.substr(size);
    return entry;
  }
};

// Compilers ask the processor what it can do, and no trace shows that.
std::string processor() {
  std::ifstream lines("/proc/cpuinfo");
  std::string kind;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (starts_with(line, {"vendor_id", "cpu family", "model\t", "flags", "CPU ", "Features"})) {
      kind += line;
    }
  }
  return kind;
}

// Another build of this program may store other things.
std::string key_of(const Step& step) {
  return digest({step.kept_as, processor(), fs::read_symlink("/proc/self/exe")});
}

std::string environment_of(const Step& step, const Facts& facts, Checker& checker) {
  Strings settings;
  for (const std::string& name : variables_changed_since("")) {
    const char* value = std::getenv(name.c_str());
    if (value != nullptr && checker.bears_on(step, facts, name)) append(settings, {name, value});
  }
  return digest(settings);
}

bool is_users_file(const Fact& fact, const Step& step) {
  std::error_code ignored;
  return fact.kind == Kind::input && !starts_with(fact.content, {"~"}) &&
         fact.subject != step.description() && fs::is_regular_file(fact.subject, ignored);
}

bool asks_the_time(const std::string& text) {
  return contains(text, {"__DATE__", "__TIME__", "__TIMESTAMP__"});
}

// Anything more that it wrote would be missing, and a date would be that of another build.
bool can_be_kept(const Step& step, const Facts& facts) {
  const auto is_in_the_way = [&](const Fact& fact) {
    if (fact.kind == Kind::output) {
      return fact.subject != step.output && !is_incidental(fact.subject, fact.current_stamp());
    }
    return fact.kind == Kind::remnant ||
           (is_users_file(fact, step) && asks_the_time(read_file(fact.subject)));
  };
  return !asks_the_time(step.command) && step.created_paths() == Strings{step.output} &&
         fs::is_regular_file(fs::symlink_status(step.output)) &&
         std::none_of(facts.begin(), facts.end(), is_in_the_way);
}

// A step suits another checkout only if it reached this one by its command's words alone, and left
// no trace of the path. A tool that lies in the checkout may have learnt its place in any way.
bool is_tied_to_checkout(const Step& step, const Facts& own, const Facts& system,
                         const std::string& output) {
  const auto names_it = [&](std::string_view text) { return contains(text, {step.checkout}); };
  const auto variable_ties = [&](const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return is_read_by_compilers(name) && value != nullptr && names_it(value);
  };
  const auto is_inside = [&](const Fact& fact) { return lies_in(fact.subject, step.checkout); };
  const auto file_ties = [&](const Fact& fact) {
    const bool is_tool =
        fact.kind == Kind::input && !is_source_code(fact.subject) &&
        (access(fact.subject.c_str(), X_OK) == 0 || contains(fact.subject, {".so"}));
    return (is_tool && is_inside(fact)) ||
           (is_users_file(fact, step) && names_it(read_file(fact.subject)));
  };
  const Strings variables = variables_changed_since("");
  return step.checkout.empty() || names_it(output) ||
         std::any_of(variables.begin(), variables.end(), variable_ties) ||
         std::any_of(own.begin(), own.end(), file_ties) ||
         std::any_of(system.begin(), system.end(), is_inside);
}

std::string portable_text(const Facts& facts, const std::string& checkout) {
  Facts portable;
  for (const Fact& fact : facts) portable.push_back(to_portable(fact, checkout));
  return text_of(portable);
}

std::optional<Facts> local_facts(const std::string& text, const std::string& checkout) {
  Facts facts;
  for (Fact& each : facts_in(text)) {
    std::optional<Fact> fact = from_portable(std::move(each), checkout);
    if (!fact) return std::nullopt;
    facts.push_back(std::move(*fact));
  }
  return facts;
}

// The record that the entry would have here, if its facts are true here.
std::optional<Facts> record_for(const Step& step, const Entry& entry) {
  if (!entry.only_in.empty() && entry.only_in != fs::current_path()) return std::nullopt;
  std::optional<Facts> facts = local_facts(entry.facts, entry.only_in.empty() ? step.checkout : "");
  Checker checker(Checker::Purpose::building);
  if (!facts || !checker.change_in(step, *facts).empty() ||
      environment_of(step, *facts, checker) != entry.environment) {
    return std::nullopt;
  }
  const Strings lists = shelved_under(entry.system);
  const std::optional<Facts> system =
      lists.empty() ? std::nullopt : local_facts(take_down(lists.front()), "");
  if (!system) return std::nullopt;
  Facts list = {{Kind::system, share(text_of(*system))}};
  if (!checker.change_in(step, list).empty()) return std::nullopt;
  note_use_of(lists.front());
  facts->push_back(list.front());
  return facts;
}

void put_in_place(const Step& step, const Entry& entry, Facts facts) {
  write_file(step.creations(), step.output + '\0');
  write_file(step.output, entry.output);
  fs::permissions(step.output, static_cast<fs::perms>(std::stoul(entry.mode)));
  facts.push_back({Kind::output, step.output, "", content_of(step.output)});
  facts.push_back({Kind::environment, share(environment_text()), "", host_name()});
  write_file(step.record(), text_of(facts));
}

}  // namespace

void keep(const Step& step, const Facts& facts) try {
  if (step.kept_as.empty() || !can_be_kept(step, facts)) return;
  Facts own, system;
  for (const Fact& fact : facts) {
    if (fact.kind == Kind::system) {
      system = facts_in(shared_text(fact.subject));
    } else if (fact.kind != Kind::environment && fact.subject != step.output &&
               fact.subject != step.description()) {
      own.push_back(fact);
    }
  }
  Entry entry;
  Checker checker(Checker::Purpose::building);
  entry.output = read_file(step.output);
  const bool is_tied = is_tied_to_checkout(step, own, system, entry.output);
  entry.only_in = is_tied ? fs::current_path() : "";
  entry.environment = environment_of(step, own, checker);
  entry.mode = std::to_string(static_cast<unsigned>(fs::status(step.output).permissions()));
  entry.facts = portable_text(own, is_tied ? "" : step.checkout);
  const std::string system_text = portable_text(system, "");
  entry.system = digest({system_text});
  // Files were read again for the above, so they must still be as the step found them.
  if (Facts again = facts; !checker.change_in(step, again).empty()) return;
  shelve(entry.system, system_text);
  shelve(key_of(step), entry.text());
} catch (const std::runtime_error&) {
  // A cache that is full or read-only costs time, and nothing else.
}

bool restore(const Step& step) try {
  if (step.kept_as.empty()) return false;
  const Fact description = {Kind::input, step.description(), "", content_of(step.description())};
  for (const std::string& file : shelved_under(key_of(step))) {
    try {
      const Entry entry = Entry::in(take_down(file));
      std::optional<Facts> facts = record_for(step, entry);
      if (!facts) continue;
      facts->push_back(description);
      put_in_place(step, entry, std::move(*facts));
      note_use_of(file);
      return true;
    } catch (const std::runtime_error&) {
      step.undo();
    }
  }
  return false;
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace hit

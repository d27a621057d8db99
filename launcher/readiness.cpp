#include "readiness.h"

#include <array>
#include <filesystem>

#include "environment.h"
#include "files.h"

namespace hit {
namespace {

namespace fs = std::filesystem;
using Cause = BuildProblem::Cause;
using Kind = Fact::Kind;

constexpr uintmax_t kLargestScriptBytes = 8 << 20;

// The one checksum that Python has and that takes only a few lines here.
uint32_t crc32(std::string_view bytes) {
  std::array<uint32_t, 256> table{};
  for (uint32_t i = 0; i < table.size(); ++i) {
    table[i] = i;
    for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ (table[i] & 1 ? 0xedb88320 : 0);
  }
  uint32_t sum = ~0U;
  for (const unsigned char byte : bytes) sum = (sum >> 8) ^ table[(sum ^ byte) & 0xff];
  return ~sum;
}

std::string text_for_planning(const std::string& path) try {
  if (fs::is_directory(path)) {
    std::string names;
    for (const std::string& name : entries_of(path)) names += name[0] == '.' ? "" : name + "/";
    return names;
  }
  const std::string text = read_file(path);
  return text.substr(starts_with(text, {"\xef\xbb\xbf"}) ? 3 : 0);
} catch (const std::runtime_error&) {
  return "";
}

// Its whole folder is missing here, and lies neither in the build nor beside the step's sources.
bool is_only_on_the_builder(const std::string& path, const Step& step) {
  fs::path lacking = fs::path(path).parent_path();
  if (is_in_root(path) || !is_absent(lacking)) return false;
  while (is_absent(lacking.parent_path())) lacking = lacking.parent_path();
  const std::string above = lacking.parent_path() / "";
  return above == "/" || std::none_of(step.inputs.begin(), step.inputs.end(),
                                      [&](const auto& each) { return starts_with(each, {above}); });
}

}  // namespace

std::optional<BuildProblem> failure_of(const Step& step) {
  if (!fs::exists(step.failure_log())) return std::nullopt;
  const std::string log = read_file(step.failure_log());
  const size_t end_of_reason = log.find('\n');
  return BuildProblem{Cause::failed, log.substr(0, end_of_reason), log.substr(end_of_reason + 1)};
}

std::optional<BuildProblem> Checker::problem_of(const Step& step) {
  std::string change = "its directives or options have changed";
  if (!step.has_other_recipe) {
    if (!is_absent(step.record())) {
      change = change_in_record(step, step.record());
    } else if (auto failure = failure_of(step)) {
      // A known failure would otherwise go on covering a source that has been mended.
      if (!is_refusing_ || is_absent(step.record_of_failure())) return failure;
      change = change_in_record(step, step.record_of_failure());
      if (change.empty()) return failure;
    } else {
      return BuildProblem{Cause::unbuilt, step.title + " has not been built"};
    }
  }
  if (change.empty()) return std::nullopt;
  return BuildProblem{Cause::stale, step.title + " is stale, since " + change + "; build it again"};
}

std::string Checker::change_in_record(const Step& step, const std::string& record) try {
  std::vector<Fact> facts = facts_in(read_file(record));
  if (facts.back().kind != Kind::environment) return "its record is damaged";
  const size_t renewals_before = renewals_;
  std::string change = change_in(step, facts);
  // The next check then need not read these files again.
  if (change.empty() && renewals_ != renewals_before) write_file(record, text_of(facts));
  return change;
} catch (const std::runtime_error& error) {
  return error.what();
}

std::string Checker::change_in(const Step& step, std::vector<Fact>& facts) {
  static const std::string host = host_name();
  // A node that runs what another machine built need not have its compilers and their files.
  const bool is_guest = is_refusing_ && facts.back().content != host;
  for (Fact& fact : facts) {
    if ((is_refusing_ && !fact.can_refuse()) || (is_guest && fact.kind == Kind::system)) continue;
    std::string change = fact.kind == Kind::doubt         ? fact.subject
                         : fact.kind == Kind::system      ? change_in_system(fact)
                         : fact.kind == Kind::environment ? change_in_environment(step, facts)
                                                          : change_in_file(fact);
    if (change.empty()) continue;
    if (!is_guest || !is_only_on_the_builder(fact.subject, step)) return change;
  }
  return "";
}

std::string Checker::change_in_system(Fact& fact) {
  if (system_checks_.count(fact.subject) == 0) {
    const size_t renewals_before = renewals_;
    std::vector<Fact> facts = facts_in(shared_text(fact.subject));
    std::string change;
    for (Fact& each : facts) {
      if (change.empty() && (!is_refusing_ || each.can_refuse())) change = change_in_file(each);
    }
    const bool is_renewed = change.empty() && renewals_ != renewals_before;
    system_checks_[fact.subject] = {change, is_renewed ? share(text_of(facts)) : fact.subject};
  }
  const SystemCheck& check = system_checks_[fact.subject];
  renewals_ += check.list != fact.subject;
  fact.subject = check.list;
  return check.change;
}

std::string Checker::change_in_file(Fact& fact) {
  const auto [place, is_new] = files_.try_emplace(static_cast<char>(fact.kind) + fact.subject);
  auto& [stamp, content] = place->second;
  if (is_new) stamp = fact.current_stamp();
  if (!fact.stamp.empty() && fact.stamp == stamp.text) return "";

  if (fact.kind == Kind::misses) {
    if (const std::string path = fact.new_arrival(); !path.empty()) return path + " has appeared";
  } else if (stamp.text == kAbsent && fact.content != kAbsent) {
    return fact.subject + " is gone";
  } else if (starts_with(fact.content, {"~"})) {
    return is_refusing_ && fact.content == stamp.outline ? "" : fact.subject + " has changed";
  } else {
    if (content.empty()) content = fact.current_content();
    if (content != fact.content) return fact.subject + " has changed";
  }
  if (stamp.is_conclusive && !is_refusing_) {
    fact.stamp = stamp.text;
    ++renewals_;
  }
  return "";
}

std::string Checker::change_in_environment(const Step& step, const std::vector<Fact>& facts) {
  const std::string& list = facts.back().subject;
  if (changed_variables_.count(list) == 0) {
    changed_variables_.emplace(list, variables_changed_since(shared_text(list)));
  }
  for (const std::string& variable : changed_variables_[list]) {
    if (bears_on(step, facts, variable)) return variable + " has changed";
  }
  return "";
}

bool Checker::bears_on(const Step& step, const std::vector<Fact>& facts,
                       const std::string& variable) {
  const auto names_it = [&](const Fact& file) { return is_named_in(file, variable); };
  return is_read_by_compilers(variable) || mentions(step.command, variable) ||
         std::any_of(facts.begin(), facts.end(), names_it);
}

// A script, a makefile or a tool holds the name of each variable that it reads. A source or an
// object holds those that the test will read when it runs.
bool Checker::is_named_in(const Fact& file, const std::string& variable) {
  if (file.kind != Kind::input || file.content == kAbsent) return false;
  const auto [script, is_new] = scripts_.try_emplace(file.subject);
  if (is_new && !is_source_code(file.subject) &&
      !is_one_of(fs::path(file.subject).extension().native(), {".o", ".a", ".so"})) {
    std::error_code is_no_file;
    const bool is_small = fs::file_size(file.subject, is_no_file) < kLargestScriptBytes;
    if (is_small) script->second = read_file(file.subject);
  }
  const auto [known, is_unasked] = mentions_.try_emplace(variable + "=" + file.subject, false);
  if (is_unasked) known->second = mentions(script->second, variable);
  return known->second;
}

std::optional<BuildProblem> find_change_since_planning(const std::string& planned) {
  const std::string path = planned.substr(planned.find(':') + 1);
  if (starts_with(planned, {"list:"})) {
    for (const std::string& each : split(read_file(path), '\0')) {
      if (auto change = find_change_since_planning(each)) return change;
    }
    return std::nullopt;
  }
  if (starts_with(planned, {"absent:"}) ? is_absent(path)
                                        : crc32(text_for_planning(path)) == std::stoul(planned)) {
    return std::nullopt;
  }
  return BuildProblem{Cause::stale,
                      path + " has changed since its tests were planned; build again"};
}

}  // namespace hit

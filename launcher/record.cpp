#include "record.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <unordered_set>

#include "environment.h"
#include "files.h"

namespace hit {
namespace {

// cmake/HITTargets.cmake has `make clean` remove it, which voids every record.
constexpr char kSharedFolder[] = ".hit/steps/shared/";
constexpr size_t kNamesWorthAListing = 64;

// Some file systems ignore case.
std::string folded(std::string name) {
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return name;
}

// Nothing if the folder can't be listed, which doesn't stop its files from being opened.
std::optional<std::unordered_set<std::string>> folded_entries_of(const std::string& folder) {
  std::unordered_set<std::string> names;
  for (std::string& name : entries_of(folder)) names.insert(folded(std::move(name)));
  if (names.empty() && access(folder.c_str(), R_OK) != 0 && errno == EACCES) return std::nullopt;
  return names;
}

}  // namespace

Stamp Fact::current_stamp() const {
  if (kind == Kind::command || kind == Kind::remnant) return {"", false};
  return stamp_of(subject, kind != Kind::input && kind != Kind::output);
}

std::string Fact::current_content() const {
  if (kind == Kind::listing || kind == Kind::build_listing) return digest(entries_of(subject));
  if (kind == Kind::remnant) return std::string(is_absent(subject) ? kAbsent : "present");
  return kind == Kind::command ? digest({find_command(subject)}) : content_of(subject);
}

std::string Fact::new_arrival() const {
  const Strings names = split(content, '/');
  const auto present =
      names.size() > kNamesWorthAListing ? folded_entries_of(subject) : std::nullopt;
  for (const std::string& name : names) {
    if (present && present->count(folded(name)) == 0) continue;
    if (std::string path = subject + "/" + name; !is_absent(path)) return path;
  }
  return "";
}

// Each field ends with a null byte, since a path may hold any other.
std::string text_of(const std::vector<Fact>& facts) {
  std::string text;
  for (const Fact& fact : facts) {
    text += static_cast<char>(fact.kind);
    for (const std::string* field : {&fact.subject, &fact.stamp, &fact.content}) {
      text.append(*field).push_back('\0');
    }
  }
  return text;
}

std::vector<Fact> facts_in(std::string_view text) {
  Strings fields = split(text, '\0');
  if (fields.empty() || fields.size() % 3 != 0) throw std::runtime_error("its record is damaged");
  std::vector<Fact> facts;
  for (size_t i = 0; i < fields.size(); i += 3) {
    const auto kind = static_cast<Fact::Kind>(fields[i][0]);
    facts.push_back(
        {kind, fields[i].erase(0, 1), std::move(fields[i + 1]), std::move(fields[i + 2])});
  }
  return facts;
}

std::string share(const std::string& text) {
  std::string name = digest({text});
  const std::string path = kSharedFolder + name;
  if (std::error_code missing; std::filesystem::file_size(path, missing) != text.size()) {
    std::filesystem::create_directories(kSharedFolder);
    write_file(path, text);
  }
  return name;
}

std::string shared_text(const std::string& name) {
  std::string text = is_absent(kSharedFolder + name) ? "" : read_file(kSharedFolder + name);
  if (digest({text}) != name) throw std::runtime_error("its record was cleaned away or damaged");
  return text;
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return digest({system.nodename});
}

}  // namespace hit

#include "portable_facts.h"

#include <filesystem>

#include "files.h"
#include "shelves.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

// A subject never starts so, since a path inside the build root loses its "./".
constexpr std::string_view kCheckout = "./";
constexpr char kRestated[] = "=";

std::string without(const std::string& checkout, const std::string& path) {
  return lies_in(path, checkout) ? std::string(kCheckout) + path.substr(checkout.size()) : path;
}

// The compilers' libraries are read once on each machine.
std::string content_of_large_file(const std::string& path, const Stamp& stamp) {
  const std::string key = digest({"content", path, stamp.text});
  if (const Strings known = shelved_under(key); !known.empty()) {
    try {
      return take_down(known.front());
    } catch (const std::runtime_error&) {
      // It is read again, and replaced.
    }
  }
  std::string content = content_of(path);
  if (stamp.is_conclusive && stamp_of(path).text == stamp.text) shelve(key, content);
  return content;
}

// Empty for a path whose content is the same everywhere as it stands.
std::string restated_content(const std::string& path, const Stamp& stamp,
                             const std::string& checkout) {
  if (!stamp.outline.empty()) return kRestated + content_of_large_file(path, stamp);
  std::error_code ignored;
  if (is_of_the_system(path) || !fs::is_directory(path, ignored)) return "";
  return kRestated + digest({fs::read_symlink(path, ignored),
                             without(checkout, from_root(fs::canonical(path, ignored)))});
}

}  // namespace

bool lies_in(const std::string& path, const std::string& checkout) {
  return !checkout.empty() && starts_with(path + "/", {checkout + "/"});
}

Fact to_portable(Fact fact, const std::string& checkout) {
  if (fact.kind == Fact::Kind::input || fact.kind == Fact::Kind::output) {
    const std::string content = restated_content(fact.subject, fact.current_stamp(), checkout);
    if (!content.empty()) fact.content = content;
  }
  // On the same machine, the stamps of its own files spare the reading of them.
  if (!is_of_the_system(fact.subject)) fact.stamp.clear();
  fact.subject = without(checkout, fact.subject);
  return fact;
}

std::optional<Fact> from_portable(Fact fact, const std::string& checkout) {
  if (starts_with(fact.subject, {kCheckout})) fact.subject.replace(0, kCheckout.size(), checkout);
  if (fact.kind == Fact::Kind::misses || !starts_with(fact.content, {kRestated})) return fact;
  const Stamp stamp = fact.current_stamp();
  if (restated_content(fact.subject, stamp, checkout) != fact.content) return std::nullopt;
  fact.stamp = stamp.is_conclusive ? stamp.text : "";
  fact.content =
      stamp.is_conclusive && !stamp.outline.empty() ? stamp.outline : fact.current_content();
  return fact;
}

}  // namespace hit

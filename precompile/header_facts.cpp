#include "header_facts.h"

#include <regex.h>

#include "files.h"

namespace hit {
namespace {

// std::regex overflows the stack on long files.
class Pattern {
 public:
  explicit Pattern(const char* expression) { regcomp(&compiled_, expression, REG_EXTENDED); }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  // The first group of each match.
  Strings find_all(const std::string& text) const {
    Strings found;
    regmatch_t match[2];
    for (const char* rest = text.c_str(); regexec(&compiled_, rest, 2, match, 0) == 0;
         rest += match[0].rm_eo) {
      found.emplace_back(rest + match[1].rm_so, rest + match[1].rm_eo);
    }
    return found;
  }

 private:
  regex_t compiled_{};
};

}  // namespace

bool is_toolchain_header(const std::string& path) {
  return contains(path, {"/include/hip/", "/lib/clang/", "/include/c++/", "-linux-gnu/c++/"});
}

HeaderFacts examine(const Strings& headers) {
  static const Pattern unfit(
      // Clang doesn't record which device variables host code has used,
      "(__(constant|managed)__|texture[[:space:]]*<[^()]*;|define[^\n]*__device__|"
      "__device__([^(#]*[;=[]|[[:space:]]*(__attribute__|alignas|__align__))|"
      // nor the macros that were pushed, and these depend on when and for which source it runs.
      "push_macro|__(DATE|TIME|BASE_FILE)__)");
  static const Pattern probe("__has_include[_a-z]*[ (]+[<\"]([^>\"\n]+)");
  HeaderFacts facts;
  for (const std::string& header : headers) {
    if (is_toolchain_header(header)) continue;
    const std::string text = read_file(header);
    facts.are_fit = facts.are_fit && unfit.find_all(text).empty();
    append(facts.probed, probe.find_all(text));
  }
  return facts;
}

}  // namespace hit

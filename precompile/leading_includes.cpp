#include "leading_includes.h"

#include "text.h"

namespace hit {
namespace {

using std::string_view;

bool consume(string_view& text, string_view prefix) {
  if (!starts_with(text, {prefix})) return false;
  text.remove_prefix(prefix.size());
  return true;
}

string_view skip(string_view text, string_view blanks) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

// Leaves a comment in place if a spliced line could change where it ends.
string_view skip_comments(string_view text, string_view blanks) {
  for (;;) {
    text = skip(text, blanks);
    if (starts_with(text, {"//"})) {
      const string_view comment = text.substr(0, text.find_first_of("\r\n"));
      const char last = comment[comment.find_last_not_of(" \t\f\v")];
      if (last == '\\' || contains(comment, {"?\?/"})) return text;
      text.remove_prefix(comment.size());
    } else if (starts_with(text, {"/*"})) {
      const size_t end = text.find("*/", 2);
      if (end == text.npos || contains(text.substr(2, end - 2), {"*\\", "*?\?/"})) return text;
      text.remove_prefix(end + 2);
    } else {
      return text;
    }
  }
}

}  // namespace

std::vector<LeadingInclude> leading_includes(string_view source) {
  std::vector<LeadingInclude> includes;
  string_view rest = source;
  consume(rest, "\xEF\xBB\xBF");
  for (;;) {
    rest = skip_comments(rest, " \t\r\n");
    if (!consume(rest, "#")) break;
    rest = skip(rest, " \t");
    if (!consume(rest, "include")) break;
    rest = skip(rest, " \t");
    const bool is_quoted = consume(rest, "\"");
    if (!is_quoted && !consume(rest, "<")) break;
    const string_view name = rest.substr(0, rest.find_first_of("\">\\\n"));
    rest.remove_prefix(name.size());
    if (!consume(rest, is_quoted ? "\"" : ">")) break;
    rest = skip_comments(rest, " \t");
    if (!consume(rest, "\n") && !consume(rest, "\r\n")) break;
    includes.push_back({std::string(name), is_quoted, source.size() - rest.size()});
  }
  return includes;
}

}  // namespace hit

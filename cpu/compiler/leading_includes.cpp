#include "compiler/leading_includes.h"

namespace hit::compiler {
namespace {

using llvm::StringRef;

// Leaves a comment in place if a spliced line could change where it ends.
StringRef skip_blanks(StringRef text, StringRef blanks) {
  for (;;) {
    text = text.ltrim(blanks);
    if (text.startswith("//")) {
      const StringRef comment = text.take_until([](char c) { return c == '\n' || c == '\r'; });
      if (comment.rtrim().endswith("\\") || comment.contains("?\?/")) return text;
      text = text.drop_front(comment.size());
    } else if (text.startswith("/*")) {
      const size_t end = text.find("*/", 2);
      const StringRef comment = text.slice(2, end);
      if (end == StringRef::npos || comment.contains("*\\") || comment.contains("*?\?/"))
        return text;
      text = text.drop_front(end + 2);
    } else {
      return text;
    }
  }
}

}  // namespace

std::vector<LeadingInclude> leading_includes(StringRef source) {
  std::vector<LeadingInclude> includes;
  StringRef rest = source;
  rest.consume_front("\xEF\xBB\xBF");
  for (;;) {
    rest = skip_blanks(rest, " \t\r\n");
    if (!rest.consume_front("#")) break;
    rest = rest.ltrim(" \t");
    if (!rest.consume_front("include")) break;
    rest = rest.ltrim(" \t");
    const bool is_quoted = rest.consume_front("\"");
    if (!is_quoted && !rest.consume_front("<")) break;
    const StringRef name = rest.substr(0, rest.find_first_of("\">\\\n"));
    rest = rest.drop_front(name.size());
    if (!rest.consume_front(is_quoted ? "\"" : ">")) break;
    rest = skip_blanks(rest, " \t");
    if (!rest.consume_front("\n") && !rest.consume_front("\r\n")) break;
    includes.push_back({name.str(), is_quoted, source.size() - rest.size()});
  }
  return includes;
}

}  // namespace hit::compiler

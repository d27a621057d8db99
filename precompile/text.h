// What C++17 lacks for strings and lists of them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace hit {

using Strings = std::vector<std::string>;
using Choices = std::initializer_list<std::string_view>;

inline void append(Strings& to, const Strings& more) {
  to.insert(to.end(), more.begin(), more.end());
}

inline bool is_one_of(std::string_view text, Choices choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

inline bool starts_with(std::string_view text, Choices prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view each) { return text.substr(0, each.size()) == each; });
}

inline bool contains(std::string_view text, Choices parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view each) { return text.find(each) != text.npos; });
}

inline bool has_word(const Strings& words, Choices choices) {
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return is_one_of(word, choices); });
}

// Keeps empty parts, except after the last separator.
inline Strings split(std::string_view text, char separator) {
  Strings parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1) {
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

inline std::string terminated(const Strings& parts, char terminator) {
  std::string text;
  for (const std::string& part : parts) text.append(part).push_back(terminator);
  return text;
}

// Clang's way to print a path or an argument.
inline std::string without_backslashes(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    plain += text[i];
  }
  return plain;
}

}  // namespace hit

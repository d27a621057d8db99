#include "precompiled_header.h"

#include <cstdlib>
#include <filesystem>

#include "leading_includes.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

// Each costs a second and megabytes, and those after the second save little.
constexpr size_t kMaxSharedOpenings = 2;

// Some of the #include lines that open a source.
struct Opening {
  std::string text;  // spelt so that they mean the same from any folder
  size_t end = 0;    // in the source
};

// No line at all; then up to each header of HIP or the project, which other sources are likely to
// start with too; then all of them.
std::vector<Opening> openings_of(const fs::path& source, const std::string& text) {
  std::vector<Opening> openings(1);
  Opening opening;
  for (const LeadingInclude& include : leading_includes(text)) {
    const fs::path beside = source.parent_path() / include.name;
    if (!include.is_quoted || !exists(beside)) {
      opening.text += "#include <" + include.name + ">\n";
    } else if (beside.is_absolute() && !contains(beside.native(), {"\"", "\n"})) {
      opening.text += "#include \"" + beside.native() + "\"\n";
    } else {
      break;
    }
    opening.end = include.end;
    const bool is_shared = include.is_quoted || contains(include.name, {"hip", "_"});
    if (is_shared && openings.size() <= kMaxSharedOpenings) openings.push_back(opening);
  }
  if (opening.end > openings.back().end) openings.push_back(opening);
  return openings;
}

// With these, clang looks for headers in places that the cache doesn't watch, or reports on them.
bool rules_out_precompiling(const std::string& flag) {
  if (is_one_of(flag, {"-include", "-isystem", "-idirafter"})) return false;
  return is_one_of(flag, {"-H", "-v"}) ||
         (starts_with(flag,
                      {"-i", "--include", "-Xpreprocessor", "-Wp,", "-Xarch_", "-fmodules",
                       "-save-temps", "-dependency-file", "-fcoverage-mapping", "--config"}) &&
          !starts_with(flag, {"-internal-"}));
}

HeaderRecipe recipe_for(const Strings& clang) {
  HeaderRecipe recipe{clang, {"/usr/local/include", "/usr/include"}, "", {}, "", ""};
  Strings& dirs = recipe.search_dirs;
  bool needs_working_dir = false;
  for (size_t i = 1; i < clang.size(); ++i) {
    const std::string &before = clang[i - 1], &word = clang[i];
    if (is_one_of(before, {"-I", "-isystem", "-cxx-isystem", "-idirafter"})) dirs.push_back(word);
    if (starts_with(word, {"-I"}) && word != "-I") dirs.push_back(word.substr(2));
    if (before == "-include") needs_working_dir |= word[0] != '/' && fs::exists(word);
  }
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    if (value == nullptr || *value == '\0') continue;
    for (const std::string& dir : split(value + std::string(":"), ':')) {
      dirs.push_back(dir.empty() ? "." : dir);
    }
  }
  for (const std::string& dir : dirs) needs_working_dir |= dir[0] != '/';
  if (needs_working_dir) recipe.working_dir = fs::current_path();
  return recipe;
}

}  // namespace

PrecompiledHeader find_precompiled_header(const Strings& clang, const std::string& source,
                                          Scratch& scratch) try {
  if (std::any_of(clang.begin(), clang.end(), rules_out_precompiling)) return {};
  if (std::getenv("CCC_OVERRIDE_OPTIONS") != nullptr)
    return {};  // It adds flags that we don't see.
  if (!fs::is_regular_file(source)) return {};
  HeaderRecipe recipe = recipe_for(clang);
  recipe.source = fs::absolute(source);
  recipe.source_text = read_file(source);
  const std::vector<Opening> openings = openings_of(source, recipe.source_text);
  for (const Opening& opening : openings) recipe.openings.push_back(opening.text);
  const CachedHeader header = find_or_build(recipe, scratch);
  if (header.layers.empty()) return {};
  const std::string skipped = std::to_string(openings[header.opening].end);
  return {header, recipe.frontend(
                      {"-include-pch", header.layers.back(), "-preamble-bytes=" + skipped + ",1"})};
} catch (const std::runtime_error&) {
  return {};  // A cache that is full or read-only costs time, and nothing else.
}

}  // namespace hit

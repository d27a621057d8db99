#include "expected_stdout.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>

#include "files.h"
#include "transcript.h"

namespace hit {
namespace {

namespace fs = std::filesystem;

constexpr double kSecondsForADiff = 10;
constexpr size_t kLongestQuotedLine = 80;

std::string_view without_last_newline(std::string_view text) {
  return text.substr(0, text.size() - (!text.empty() && text.back() == '\n'));
}

// Undoes what editors and version control do to a text file.
std::string as_printed(std::string_view saved) {
  if (saved.find('\0') != std::string_view::npos) return std::string(saved);
  if (starts_with(saved, {"\xef\xbb\xbf"})) saved.remove_prefix(3);
  std::string text;
  for (size_t i = 0; i < saved.size(); ++i) {
    if (saved.substr(i, 2) != "\r\n") text += saved[i];
  }
  return text;
}

bool are_alike(std::string_view saved, std::string_view actual) {
  const bool is_text = saved.find('\0') == std::string_view::npos;
  return saved == actual ||
         (is_text && without_last_newline(as_printed(saved)) == without_last_newline(actual));
}

// Shows what a diff hides: blanks at the end, and control characters.
std::string quoted_line(std::string_view text, size_t start, size_t difference) {
  if (start >= text.size()) return "the end";
  const size_t from = std::max(start + kLongestQuotedLine / 2, difference) - kLongestQuotedLine / 2;
  const std::string_view line = text.substr(from, text.find('\n', from) - from);
  std::string shown = from > start ? "\"..." : "\"";
  for (const unsigned char byte : line.substr(0, kLongestQuotedLine)) {
    constexpr const char* kDigits = "0123456789abcdef";
    shown += byte >= ' ' ? std::string(1, static_cast<char>(byte))
                         : std::string{'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return shown + (line.size() > kLongestQuotedLine ? "...\"" : "\"");
}

std::string first_difference(std::string expected, std::string actual) {
  for (std::string* text : {&expected, &actual}) {
    if (!text->empty() && text->back() != '\n') *text += '\n';
  }
  const auto at = std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end());
  const std::string_view same(expected.data(), at.first - expected.begin());
  const size_t start = same.rfind('\n') + 1;
  return std::to_string(1 + std::count(same.begin(), same.end(), '\n')) + ": expected " +
         quoted_line(expected, start, same.size()) + ", got " +
         quoted_line(actual, start, same.size());
}

// Empty on a host without diff. The verdict has the first difference in any case.
std::string diff_of(const std::string& name, std::string_view expected,
                    std::string_view actual) try {
  Scratch scratch;
  const std::string before = scratch.file("expected"), after = scratch.file("actual");
  write_file(before, expected);
  write_file(after, actual);
  Transcript diff;
  supervise({"diff", "-u", "--label", name, "--label", "stdout", before, after}, kSecondsForADiff,
            [&](std::string_view bytes) { diff.append(bytes); });
  return diff.text();
} catch (const std::runtime_error&) {
  return "";
}

// Whatever goes wrong, the old file stays whole. A link stays a link.
void replace_contents(const std::string& path, std::string_view contents) {
  const fs::path file = fs::weakly_canonical(path);
  const fs::file_status old = fs::status(file);
  if (fs::is_symlink(file)) throw std::runtime_error("it links to nothing");
  if (exists(old) && (!is_regular_file(old) || access(file.c_str(), W_OK) != 0)) {
    throw std::runtime_error("it is no file that may be written");
  }
  fs::create_directories(file.parent_path());
  const fs::path draft = file.parent_path() / (".hit-bless-" + std::to_string(getpid()));
  try {
    std::ofstream stream(draft, std::ios::binary);
    stream << contents;
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category());
    if (exists(old)) fs::permissions(draft, old.permissions());
    fs::rename(draft, file);
  } catch (const std::runtime_error&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void ExpectedStdout::append(std::string_view bytes) {
  if (actual_.size() <= kMostBytes) actual_ += bytes;
}

Verdict ExpectedStdout::compare(std::string& log) const {
  const std::string limit = "the limit of " + std::to_string(kMostBytes >> 20) + " MiB";
  if (actual_.size() > kMostBytes) return {Status::failed, "its stdout is longer than " + limit};
  std::string saved;
  if (path_ != "/dev/null") {
    std::error_code error;
    const uintmax_t size = fs::file_size(path_, error);
    const bool is_missing = error == std::errc::no_such_file_or_directory;
    if (is_missing) return {Status::failed, path_ + " does not exist; --bless writes it", false};
    if (error) return {Status::failed, "cannot read " + path_ + ": " + error.message(), false};
    if (size > 2 * kMostBytes) return {Status::failed, path_ + " is longer than " + limit, false};
    saved = read_file(path_);
  }
  if (are_alike(saved, actual_)) return {Status::passed, ""};
  if (starts_with(saved, {"\xff\xfe", "\xfe\xff"})) {
    return {Status::failed, path_ + " is UTF-16; save it as UTF-8, or use --bless", false};
  }
  const std::string expected = as_printed(saved);
  if (!log.empty() && log.back() != '\n') log += '\n';
  log += diff_of(path_, expected, actual_);
  return {Status::failed,
          "stdout differs from " + path_ + ":" + first_difference(expected, actual_)};
}

Verdict ExpectedStdout::bless(const std::string& claims, std::string& log) const try {
  const std::string claim = claims + "/" + digest({fs::weakly_canonical(path_)});
  const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen(claim.c_str(), "ae"), std::fclose);
  if (!lock || flock(fileno(lock.get()), LOCK_EX) != 0) {
    throw std::system_error(errno, std::generic_category(), claim);
  }
  const bool is_first = fs::is_empty(claim);
  Verdict verdict = compare(log);
  if (verdict.status != Status::passed && actual_.size() <= kMostBytes) {
    if (!is_first) {
      verdict.reason = "this run has already blessed other output, so " + verdict.reason;
      return verdict;
    }
    replace_contents(path_, actual_);
    verdict = {Status::passed, "wrote " + path_};
  }
  if (verdict.status == Status::passed) append_to_file(claim, "claimed");
  return verdict;
} catch (const std::runtime_error& error) {
  return {Status::failed, "cannot write " + path_ + ": " + error.what(), false};
}

}  // namespace hit

#include "patterns.h"

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwctype>
#include <map>
#include <utility>

namespace hit {
namespace {

constexpr int kLineEnd = 0;

// A byte that is no part of a UTF-8 character gets the number that Python gives it.
int decode(const std::string& text, size_t& at) {
  const auto byte = [&](size_t index) { return static_cast<unsigned char>(text[index]); };
  const int first = byte(at++);
  if (first < 0x80) return first;
  const int more = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
  int code = first & (0x3F >> more);
  int taken = 0;
  for (; taken < more && (byte(at + taken) & 0xC0) == 0x80; ++taken) {
    code = code << 6 | (byte(at + taken) & 0x3F);
  }
  constexpr int kLeast[] = {0, 0x80, 0x800, 0x10000};
  const bool is_character = code >= kLeast[more] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11;
  if (first < 0xC2 || first > 0xF4 || taken < more || !is_character) return 0xDC00 + first;
  at += more;
  return code;
}

bool is_in_class(int character, const std::string& name) {
  if (name == "word") return character == '_' || is_in_class(character, "alnum");
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return utf8 ? iswctype_l(character, wctype_l(name.c_str(), utf8), utf8)
              : std::iswctype(character, std::wctype(name.c_str()));
}

// All that an anchor asks of the character on one side of it.
enum Side { kEdge, kWord, kOther };

Side side_of(int character) {
  return character == kLineEnd ? kEdge : is_in_class(character, "word") ? kWord : kOther;
}

struct Instruction {
  char sign;
  std::vector<int> numbers = {};
  std::vector<std::string> classes = {};

  bool takes(int character) const {
    bool is_member = false;
    for (size_t low = 0; low < numbers.size(); low += 2) {
      const size_t high = low + 1 < numbers.size() ? low + 1 : low;
      is_member |= numbers[low] <= character && character <= numbers[high];
    }
    for (const std::string& name : classes) is_member |= is_in_class(character, name);
    return character != kLineEnd && is_member == (sign == 'c');
  }

  bool holds(Side before, Side after) const {
    if (sign == '^' || sign == '$') return (sign == '^' ? before : after) == kEdge;
    return ((before == kWord) != (after == kWord)) == (sign == 'b');
  }
};

double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace

// Follows every way through one program at once, and so finds the earliest end of a match. That
// leaves the most for the patterns after it. A set of ways that recurs is looked up, not followed.
class Patterns::Search {
 public:
  Search(const char* text, int previous) : before_(side_of(previous)) {
    while (*text != ' ' && *text != '\0') read_instruction(text);
    last_visit_.resize(program_.size());
    state_ = intern();
  }

  bool gave_up() const { return work_ > kMostWork || work_ - work_before_line_ > kMostWorkInALine; }

  // Whether a match ends just before this character. If not, the search moves past it.
  bool ends_before(int character) {
    if (recalls_) return !gave_up() && follow(character);
    const bool is_ascii = character < kAscii;
    const long edge = is_ascii ? state_ * kAscii + character : state_ << 21 | character;
    int next = is_ascii ? ascii_edges_[edge] : other_edges_[edge];
    if (next == 0) {
      const std::vector<int>& key = *states_[state_ - 1];
      before_ = static_cast<Side>(key.back());
      ways_.resize(key.size() - 1);
      for (size_t index = 0; index < ways_.size(); ++index) ways_[index].at = key[index];
      if (follow(character)) return true;
      const bool is_full = remembered_ > kMostRemembered;
      if (is_full) forget();
      next = intern();
      if (!is_full) (is_ascii ? ascii_edges_[edge] : other_edges_[edge]) = next;
    }
    state_ = next;
    return false;
  }

 private:
  static constexpr int kAscii = 128;
  static constexpr size_t kMostRemembered = 2 << 20;  // In numbers.
  // Work is a step of a way that holds text for a back-reference.
  static constexpr size_t kMostWorkInALine = 5'000'000;
  static constexpr size_t kMostWork = 200'000'000;

  struct Way {
    int at = 0;
    // Empty unless it has passed a mark. Slot 0 is how much of a back-reference it has taken.
    std::vector<int> slots = {};
  };

  void read_instruction(const char*& text) {
    Instruction instruction{*text++};
    for (char* end = nullptr; std::isdigit(*text) || *text == '-'; text = end + (*end == ',')) {
      instruction.numbers.push_back(static_cast<int>(std::strtol(text, &end, 10)));
    }
    for (; *text == ':'; text += instruction.classes.back().size() + 2) {
      instruction.classes.emplace_back(text + 1, std::strcspn(text + 1, ":"));
    }
    if (instruction.sign == 'r') {
      const int count = instruction.numbers[1];
      for (int left = instruction.numbers[0] * count; left > 0; --left) {
        program_.push_back(program_[program_.size() - count]);
      }
      return;
    }
    if (instruction.sign == 'm' && instruction.numbers[0] >= recalls_) {
      recalls_ = instruction.numbers[0] + 1;
    }
    program_.push_back(static_cast<int>(instructions_.size()));
    instructions_.push_back(instruction);
  }

  bool follow(int character) {
    const Side after = side_of(character);
    std::vector<Way> pending;
    pending.swap(ways_);
    pending.emplace_back();  // A match may start anywhere.
    ++step_;
    visited_.clear();
    while (!pending.empty()) {
      Way way = std::move(pending.back());
      pending.pop_back();
      if (way.at == static_cast<int>(program_.size())) return true;
      if (!is_first_visit(way)) continue;
      const Instruction& instruction = instructions_[program_[way.at++]];
      switch (instruction.sign) {
        case 'c':
        case 'n':
          if (instruction.takes(character)) ways_.push_back(std::move(way));
          continue;
        case 'f':
          pending.push_back(way);
          [[fallthrough]];
        case 'j':
          way.at += instruction.numbers[0] - 1;
          break;
        case 'm':
          way.slots.resize(recalls_, -1);
          way.slots[0] = 0;
          way.slots[instruction.numbers[0]] = static_cast<int>(recent_.size());
          break;
        case 'g':
          if (!has_recalled(way, instruction.numbers[0], character)) continue;
          break;
        default:
          if (!instruction.holds(before_, after)) continue;
      }
      pending.push_back(std::move(way));
    }
    before_ = after;
    if (character == kLineEnd) work_before_line_ = work_;
    if (recalls_ && !ways_.empty()) {
      recent_.push_back(character);
    } else {
      recent_.clear();
    }
    return false;
  }

  bool is_first_visit(const Way& way) {
    if (way.slots.empty()) return std::exchange(last_visit_[way.at], step_) != step_;
    ++work_;
    std::vector<int> key = way.slots;
    key.push_back(way.at);
    return visited_.emplace(std::move(key), 0).second;
  }

  // If it has not, but the character is the group's next, the way stays at this instruction.
  bool has_recalled(Way& way, size_t slot, int character) {
    if (slot + 1 >= way.slots.size() || way.slots[slot + 1] < 0) return false;
    const int position = way.slots[slot] + std::exchange(way.slots[0], 0);
    if (position >= way.slots[slot + 1]) return true;
    if (recent_[position] == character) {
      way.slots[0] = position + 1 - way.slots[slot];
      ways_.push_back({way.at - 1, way.slots});
    }
    return false;
  }

  // The number, from 1, of the state that `ways_` and `before_` make.
  int intern() {
    std::vector<int> key;
    for (const Way& way : ways_) key.push_back(way.at);
    std::sort(key.begin(), key.end());
    key.push_back(before_);
    const auto [entry, is_new] = numbers_.emplace(key, static_cast<int>(states_.size()) + 1);
    remembered_ += is_new ? key.size() + kAscii : 16;
    if (is_new) states_.push_back(&entry->first);
    ascii_edges_.resize((states_.size() + 1) * kAscii);
    return entry->second;
  }

  void forget() {
    numbers_.clear();
    states_.clear();
    ascii_edges_.clear();
    other_edges_.clear();
    remembered_ = 0;
  }

  std::vector<Instruction> instructions_;
  std::vector<int> program_;  // Indices of instructions, so that copies cost little.
  int recalls_ = 0;           // The slots that back-references need.

  std::vector<Way> ways_;
  Side before_;
  std::vector<int> recent_;  // The characters that slots point into.
  size_t step_ = 0;
  std::vector<size_t> last_visit_;
  std::map<std::vector<int>, int> visited_;
  size_t work_ = 0;
  size_t work_before_line_ = 0;

  long state_ = 0;
  std::map<std::vector<int>, int> numbers_;
  std::vector<const std::vector<int>*> states_;
  std::vector<int> ascii_edges_;  // The next state, or 0 if it isn't known yet.
  std::map<long, int> other_edges_;
  size_t remembered_ = 0;
};

Patterns::Patterns(std::vector<std::string> compiled) : compiled_(std::move(compiled)) {
  start_next_search();
}

Patterns::~Patterns() = default;

std::string Patterns::finish() {
  match_backlog(true);
  // No output at all is one empty line, but nothing follows a last line end.
  if (previous_ != kLineEnd || is_empty_) take(kLineEnd);
  if (!search_) return "";
  const std::string& compiled = compiled_[matched_];
  const std::string source = '"' + compiled.substr(compiled.find(' ') + 1) + '"';
  return search_->gave_up() ? "the back-references of " + source + " cost too much on this output"
                            : "expected output is missing: " + source;
}

void Patterns::match_backlog(bool is_last) {
  const double start = now();
  size_t at = 0;
  // The last bytes may be the start of a character.
  for (const size_t end = backlog_.size() - (is_last ? 0 : 3); at < end && search_;) {
    const int character = decode(backlog_, at);
    if (character == '\r' || character == '\0') {
      if (previous_ == kLineEnd) continue;
      take(kLineEnd);
      is_after_return_ = true;
    } else if (!std::exchange(is_after_return_, false) || character != '\n') {
      take(character == '\n' ? kLineEnd : character);
    }
  }
  backlog_.erase(0, at);
  seconds_ += now() - start;
}

void Patterns::take(int character) {
  while (search_ && search_->ends_before(character)) {
    ++matched_;
    start_next_search();
  }
  previous_ = character;
  is_empty_ = false;
}

void Patterns::start_next_search() {
  search_.reset();
  if (matched_ < compiled_.size()) {
    search_ = std::make_unique<Search>(compiled_[matched_].c_str(), previous_);
  }
}

}  // namespace hit

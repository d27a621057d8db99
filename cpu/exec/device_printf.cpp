#include "exec/device_printf.h"

#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hit::exec {
namespace {

// Strings stay where they are until the call ends, so each part fits in 64 bits.
struct Message {
  std::FILE* stream;
  std::vector<uint64_t> parts;
};

class Formatter {
 public:
  explicit Formatter(const std::vector<uint64_t>& parts) : parts_(parts) {}

  std::string format() {
    for (std::string_view rest = as_string(next()); !rest.empty();) {
      const size_t start = rest.find('%');
      text_ += rest.substr(0, start);
      if (start == std::string_view::npos) break;
      const size_t end = rest.find_first_not_of("-+ #0123456789.*hljztL", start + 1);
      if (end == std::string_view::npos) break;
      convert(rest.substr(start, end - start), rest[end]);
      rest.remove_prefix(end + 1);
    }
    return std::move(text_);
  }

 private:
  // ROCm prints nothing for a null string.
  static const char* as_string(uint64_t bits) {
    return bits != 0 ? reinterpret_cast<const char*>(bits) : "";
  }

  uint64_t next() { return next_ < parts_.size() ? parts_[next_++] : 0; }

  void convert(std::string_view modifiers, char conversion) {
    std::string spec;
    std::string length;
    for (const char c : modifiers) {
      if (std::strchr("hljztL", c) != nullptr) {
        length += c;
      } else if (c != '*') {
        spec += c;
      } else if (const int value = static_cast<int>(next()); value < 0 && spec.back() == '.') {
        spec.pop_back();  // a negative precision counts as none
      } else {
        spec += std::to_string(value);
      }
    }

    if (conversion == '%') {
      text_ += '%';
    } else if (std::strchr("diouxX", conversion) != nullptr) {
      if (length.empty() || length[0] == 'h') {
        print(spec + length.substr(0, 2) + conversion, static_cast<int>(next()));
      } else {
        print(spec + "ll" + conversion, static_cast<long long>(next()));
      }
    } else if (std::strchr("aAeEfFgG", conversion) != nullptr) {
      const uint64_t bits = next();
      double value;
      std::memcpy(&value, &bits, sizeof value);
      print(spec + conversion, value);
    } else if (conversion == 'c') {
      print(spec + conversion, static_cast<int>(next()));
    } else if (conversion == 's') {
      print(spec + conversion, as_string(next()));
    } else if (conversion == 'p') {
      print(spec + conversion, reinterpret_cast<void*>(next()));
    } else if (conversion == 'n') {
      next();
    } else {
      text_ += std::string(modifiers) + conversion;
    }
  }

  template <typename T>
  void print(const std::string& spec, T value) {
    const int size = std::snprintf(nullptr, 0, spec.c_str(), value);
    if (size <= 0) return;
    const size_t start = text_.size();
    text_.resize(start + size);
    std::snprintf(&text_[start], size + 1, spec.c_str(), value);
  }

  const std::vector<uint64_t>& parts_;
  size_t next_ = 0;
  std::string text_;
};

}  // namespace

uint64_t begin_message(uint32_t to_stderr) {
  return reinterpret_cast<uint64_t>(new Message{to_stderr != 0 ? stderr : stdout, {}});
}

uint64_t append_to_message(uint64_t message, uint64_t bits, uint32_t is_last) {
  reinterpret_cast<Message*>(message)->parts.push_back(bits);
  if (is_last == 0) return message;
  const std::unique_ptr<Message> whole(reinterpret_cast<Message*>(message));
  const std::string text = Formatter(whole->parts).format();
  std::fwrite(text.data(), 1, text.size(), whole->stream);
  std::fflush(whole->stream);
  return text.size();
}

}  // namespace hit::exec

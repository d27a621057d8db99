// A command's output in bounded memory: its beginning and its end.
#pragma once

#include <string>
#include <string_view>

namespace hit {

class Transcript {
 public:
  static constexpr size_t kBytesKeptAtEachEnd = 256 << 10;

  void append(std::string_view bytes);
  std::string text() const;

 private:
  std::string head_;
  std::string tail_;
  size_t total_ = 0;
};

}  // namespace hit

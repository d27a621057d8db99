#include "transcript.h"

#include <algorithm>

namespace hit {

void Transcript::append(std::string_view bytes) {
  total_ += bytes.size();
  const size_t into_head = std::min(bytes.size(), kBytesKeptAtEachEnd - head_.size());
  head_ += bytes.substr(0, into_head);
  tail_ += bytes.substr(into_head);
  // Trimming only at twice the size keeps the cost linear.
  if (tail_.size() > 2 * kBytesKeptAtEachEnd) tail_.erase(0, tail_.size() - kBytesKeptAtEachEnd);
}

std::string Transcript::text() const {
  if (total_ <= 2 * kBytesKeptAtEachEnd) return head_ + tail_;
  return head_ + "\n[hit: " + std::to_string(total_ - 2 * kBytesKeptAtEachEnd) +
         " bytes of output left out]\n" + tail_.substr(tail_.size() - kBytesKeptAtEachEnd);
}

}  // namespace hit

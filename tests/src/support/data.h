// Inputs and reference results, made on the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "test_common.h"

namespace suite {

using Bytes = std::vector<uint8_t>;

// One element, the neighbours of warp, block and page sizes, and a prime beyond 16 bits.
constexpr size_t kAwkwardSizes[] = {1, 2, 31, 33, 63, 64, 65, 255, 257, 1000, 4097, 65537};

// {valueAt(0), ..., valueAt(count - 1)}
template <typename ValueAt>
auto tabulate(size_t count, ValueAt valueAt) {
  std::vector<decltype(valueAt(count))> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = valueAt(i);
  return values;
}

template <typename T, typename Function>
auto mapOnHost(const std::vector<T>& inputs, Function function) {
  return tabulate(inputs.size(), [&](size_t i) { return function(inputs[i]); });
}

template <typename T = int>
std::vector<T> countUp(size_t count) {
  return tabulate(count, [](size_t i) { return static_cast<T>(i); });
}

template <typename T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

// Each call gives new values, and each run of a test the same ones.
inline uint64_t nextRandom() {
  static thread_local uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state ^ (state >> 32);
}

// Integers with any bit pattern.
template <typename T>
std::vector<T> randomBits(size_t count) {
  return tabulate(count, [](size_t) { return static_cast<T>(nextRandom()); });
}

template <typename T>
std::vector<T> randomBetween(size_t count, T least, T most) {
  return tabulate(count, [=](size_t) {
    const double fraction = static_cast<double>(nextRandom() >> 11) * 0x1p-53;
    return static_cast<T>(least + fraction * (static_cast<double>(most) - least));
  });
}

inline std::string readFile(const char* path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) failed("can't open %s", path);
  std::string content(file.tellg(), '\0');
  if (!file.seekg(0).read(content.data(), content.size())) failed("can't read %s", path);
  return content;
}

}  // namespace suite

// Checks a list of device expressions against a list of host ones, naming the one that differs.
#pragma once

#include "suite.h"

// Defines the function object `name`, which evaluates `expression` of `x` on the device.
#define DEVICE_FUNCTION(name, ...)                     \
  struct name {                                        \
    static constexpr const char* kText = #__VA_ARGS__; \
    template <typename T>                              \
    __device__ auto operator()(T x) const {            \
      return __VA_ARGS__;                              \
    }                                                  \
  }

template <typename To, typename From>
__host__ __device__ To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// The results have the type that `reference` returns.
template <typename Function, typename In, typename Reference>
void checkFunction(const std::vector<In>& inputs, Reference reference, double tolerance = 0) {
  const auto expected = mapOnHost(inputs, reference);
  const auto actual = mapOnDevice<decltype(reference(inputs[0]))>(inputs, Function{});
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (matches(actual[i], expected[i], tolerance)) continue;
    failed("%s is %s for the %zu-byte x = %s, expected %s", Function::kText,
           show(actual[i]).c_str(), sizeof(In), show(inputs[i]).c_str(), show(expected[i]).c_str());
  }
}

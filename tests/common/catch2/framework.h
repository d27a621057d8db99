// Catch2 itself: version 3 where the compiler finds it, else 2.13.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;  // Version 2 has it in the global namespace.
#elif __has_include(<catch2/catch.hpp>)
#include <catch2/catch.hpp>
#else
#error "This test needs Catch2 2.13 or 3: install the package catch2"
#endif

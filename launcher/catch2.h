// The two kinds of Catch2 program.
#pragma once

#include "frameworks.h"

namespace hit {

// tests/common/catch2/main.cpp is its other end.
extern const Framework kCatch2;
// It takes Catch2's own command line. hit/selfbuilt/listing.py lists its cases, with their places.
extern const Framework kCatch2WithOwnMain;

}  // namespace hit

// GoogleTest's programs, driven by their own command line, so that any main() will do.
#pragma once

#include "frameworks.h"

namespace hit {

extern const Framework kGoogleTest;

}  // namespace hit

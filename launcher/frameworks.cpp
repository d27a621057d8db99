#include "frameworks.h"

#include <stdexcept>

#include "catch2.h"
#include "googletest.h"

namespace hit {

const Framework& framework_named(const std::string& name) {
  for (const Framework* framework : {&kCatch2, &kCatch2WithOwnMain, &kGoogleTest}) {
    if (name == framework->name) return *framework;
  }
  throw std::invalid_argument("unknown framework " + name);
}

}  // namespace hit

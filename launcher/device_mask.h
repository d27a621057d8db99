// Shows a test only the devices that CTest allotted to it.
#pragma once

#include <string>
#include <vector>

namespace hit {

// Narrows the first of `mask_variables` that we inherited, or else sets the first of them: two
// masks at once would hide devices. Returns the allotted devices, as "0,1"; without an allotment
// it changes nothing and returns "".
std::string apply_device_mask(const std::vector<std::string>& mask_variables);

}  // namespace hit

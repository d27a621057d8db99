// Shows a test only the devices that were allotted to it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hit {

// Narrows the first of `mask_variables` that we inherited, or else sets the first of them: two
// masks at once would hide devices. The devices are those `given`, as in "0,1", or else those that
// CTest allotted. With none, nothing changes.
void apply_device_mask(const std::vector<std::string>& mask_variables,
                       const std::optional<std::string>& given);

}  // namespace hit

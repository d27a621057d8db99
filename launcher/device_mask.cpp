#include "device_mask.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace hit {
namespace {

// CTest describes each group as "id:0,slots:1".
std::vector<size_t> allotted_by_ctest() {
  std::vector<size_t> devices;
  for (;;) {
    const std::string name = "CTEST_RESOURCE_GROUP_" + std::to_string(devices.size()) + "_GPUS";
    const char* group = std::getenv(name.c_str());
    if (group == nullptr) break;
    devices.push_back(std::stoul(std::string(group).substr(sizeof "id:" - 1)));
  }
  std::sort(devices.begin(), devices.end());
  return devices;
}

std::vector<std::string> split_at_commas(const char* list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

}  // namespace

void apply_device_mask(const std::vector<std::string>& mask_variables,
                       const std::optional<std::string>& given) {
  std::vector<size_t> devices = given ? std::vector<size_t>() : allotted_by_ctest();
  for (const std::string& index : split_at_commas(given.value_or("").c_str())) {
    devices.push_back(std::stoul(index));
  }
  if (devices.empty() || mask_variables.empty()) return;

  const auto inherited = std::find_if(mask_variables.begin(), mask_variables.end(),
                                      [](const auto& name) { return std::getenv(name.c_str()); });
  const bool narrows = inherited != mask_variables.end();
  const std::string& variable = narrows ? *inherited : mask_variables.front();
  const auto visible = split_at_commas(narrows ? std::getenv(variable.c_str()) : "");

  std::string mask;
  for (const size_t device : devices) {
    if (narrows && device >= visible.size()) {
      throw std::runtime_error(variable + " shows fewer devices than when this build folder was " +
                               "configured; configure it again");
    }
    const char* comma = mask.empty() ? "" : ",";
    mask += comma + (narrows ? visible[device] : std::to_string(device));
  }
  setenv(variable.c_str(), mask.c_str(), 1);
}

}  // namespace hit

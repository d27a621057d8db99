#include "runtime/devices/device.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "exec/grid.h"
#include "runtime/devices/acting_gpu.h"

namespace hit::runtime {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20;
constexpr size_t kDefaultMemoryMebibytes = 4096;

thread_local int current_ordinal = 0;

std::optional<size_t> parse_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  size_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

// Empty, with a message, if the variable holds nonsense.
std::optional<size_t> read_setting(const std::string& name, size_t fallback, size_t most) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr || *text == '\0') return fallback;
  const auto number = parse_number(text);
  if (number && *number >= 1 && *number <= most) return number;
  explain(name + " must be a number from 1 to " + std::to_string(most) + ", not '" + text + "'");
  return std::nullopt;
}

// A mask lists positions in `visible`, and ends at the first entry that isn't one.
std::vector<int> apply_mask(const char* mask, const std::vector<int>& visible) {
  if (mask == nullptr) return visible;
  std::vector<int> chosen;
  for (std::string_view rest = mask; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    const auto position = parse_number(entry);
    if (!position || *position >= visible.size()) break;
    const int physical = visible[*position];
    if (std::count(chosen.begin(), chosen.end(), physical) == 0) chosen.push_back(physical);
  }
  return chosen;
}

std::vector<Device> discover_devices() {
  if (const std::string objection = objection_to_gpu_setting(); !objection.empty()) {
    explain(objection);
    return {};
  }
  const auto count = read_setting("HIT_CPU_DEVICES", 1, kMaxDevices);
  if (!count) return {};
  const size_t host_mebibytes = host_memory_bytes() / kMebibyte;
  const auto mebibytes =
      read_setting("HIT_CPU_MEMORY_MIB",
                   std::min(kDefaultMemoryMebibytes, host_mebibytes / 2 / *count), host_mebibytes);
  if (!mebibytes) return {};

  std::vector<int> visible;
  while (visible.size() < *count) visible.push_back(static_cast<int>(visible.size()));
  visible = apply_mask(std::getenv("ROCR_VISIBLE_DEVICES"), visible);
  const char* hip_mask = std::getenv("HIP_VISIBLE_DEVICES");
  visible = apply_mask(hip_mask ? hip_mask : std::getenv("CUDA_VISIBLE_DEVICES"), visible);

  std::vector<Device> devices;
  devices.reserve(visible.size());
  for (const int physical : visible) {
    devices.push_back({static_cast<int>(devices.size()), physical, *mebibytes * kMebibyte, {}});
  }
  return devices;
}

std::vector<Device>& all_devices() {
  static auto& devices = *new std::vector<Device>(discover_devices());
  require(!devices.empty(), hipErrorNoDevice);
  return devices;
}

}  // namespace

int device_count() { return static_cast<int>(all_devices().size()); }

Device& get_device(int ordinal) {
  require(ordinal < device_count() && ordinal >= 0, hipErrorInvalidDevice);
  return all_devices()[ordinal];
}

Device& current_device() { return get_device(current_ordinal); }

int device_named_by(const hipMemLocation& location) {
  require(location.type == hipMemLocationTypeDevice && location.id >= 0 &&
          location.id < device_count());
  return location.id;
}

void set_current_device(int ordinal) { current_ordinal = get_device(ordinal).ordinal; }

// One per core, but no more than a cooperative launch can fill.
int multiprocessor_count() {
  constexpr unsigned kMost = exec::kMaxCooperativeThreads / kThreadsPerMultiprocessor;
  return static_cast<int>(std::min(exec::worker_count(), kMost));
}

size_t host_memory_bytes() {
  static const size_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

}  // namespace hit::runtime

// Access between devices. They share the host's memory, so every pair can be peers.
#include "runtime/devices/device.h"

using namespace hit::runtime;

namespace {

void require_pair(int device, int peer) {
  require(get_device(device).ordinal != get_device(peer).ordinal, hipErrorInvalidDevice);
}

}  // namespace

hipError_t hipDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return api([&] { checked(can_access) = get_device(device).ordinal != get_device(peer).ordinal; });
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api([&] {
    require(flags == 0);
    Device& device = current_device();
    require_pair(device.ordinal, peer);
    require(!device.settings.enabled_peers[peer], hipErrorPeerAccessAlreadyEnabled);
    device.settings.enabled_peers[peer] = true;
  });
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
  return api([&] {
    require_pair(current_device().ordinal, peer);
    auto enabled = current_device().settings.enabled_peers[peer];
    require(enabled, hipErrorPeerAccessNotEnabled);
    enabled = false;
  });
}

hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int from, int to) {
  return api([&] {
    require(value != nullptr);
    require(static_cast<unsigned>(attribute) <= hipDevP2PAttrHipArrayAccessSupported);
    require_pair(from, to);
    *value = attribute == hipDevP2PAttrPerformanceRank ? 0 : 1;
  });
}

hipError_t hipExtGetLinkTypeAndHopCount(int device, int peer, uint32_t* type, uint32_t* hops) {
  return api([&] {
    constexpr uint32_t kPcieLink = 2;  // HSA has no number for shared memory
    require(device != peer && device >= 0 && peer >= 0);
    require_pair(device, peer);
    checked(type) = kPcieLink;
    checked(hops) = 1;
  });
}

#pragma once

namespace hit::runtime {

// Whether hipMemAddressReserve gave the address, mapped since or not.
bool is_reserved(const void* address);

}  // namespace hit::runtime

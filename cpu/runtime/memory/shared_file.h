// Anonymous files, which hold the memory that appears at several addresses or in several processes.
// Nothing is left behind, however the processes end.
#pragma once

#include <memory>

#include "runtime/api.h"

namespace hit::runtime {

// A descriptor, which its last owner closes.
using SharedFile = std::shared_ptr<const int>;

// Fails with `error` if the call that gave the descriptor did.
SharedFile own_file(int descriptor, hipError_t error);
SharedFile create_shared_file(size_t bytes);
std::shared_ptr<void> map_shared_file(const SharedFile& file, size_t bytes);

}  // namespace hit::runtime

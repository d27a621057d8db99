// A record's facts, in a form that holds in another checkout and on another machine.
#pragma once

#include <optional>

#include "record.h"

namespace hit {

// Paths below `checkout` lose that part, unless it is empty. A large file is known by its bytes,
// since its size and date prove nothing elsewhere.
Fact to_portable(Fact fact, const std::string& checkout);

// The fact as a record in this checkout would have it, or nothing if it is already seen to be false.
std::optional<Fact> from_portable(Fact fact, const std::string& checkout);

bool lies_in(const std::string& path, const std::string& checkout);

}  // namespace hit

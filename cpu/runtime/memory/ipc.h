#pragma once

#include "runtime/streams/event.h"

namespace hit::runtime {

// Gives a new event the state that other processes can open.
void make_interprocess(Event& event);

}  // namespace hit::runtime

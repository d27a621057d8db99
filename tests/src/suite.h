// The first include of every test in this suite. docs/suite.md describes what it offers.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "support/versions.h"  // First, since it configures HIP's headers.

#include "support/checks.h"
#include "support/data.h"
#include "support/device.h"
#include "support/handles.h"
#include "support/ordering.h"

using namespace suite;

// Says which device thread raised a fatal signal, and then lets the signal take its course.
#pragma once

namespace hit::exec {

// Call it on each thread that is about to run kernels.
void watch_for_crashes();

}  // namespace hit::exec

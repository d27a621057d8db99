// The wording of fault reports.
#pragma once

#include <string>

#include "exec/abi.h"

namespace hit::exec {

class BlockRun;
struct Kernel;
struct Lane;

std::string describe_index(const uint32_t (&index)[3]);  // "(1,0,0)"
std::string describe_address(const void* address);
std::string describe_kernel(const Kernel& kernel);
std::string describe_block(const BlockRun& run);  // the kernel and the block
std::string describe_thread(const Lane& lane);    // the kernel, the block and the thread
std::string describe_wait(const Lane& lane);

// Prints a line on stderr, after whatever the program has printed so far.
void report(const std::string& message);

// Prints a sanitizer's finding and ends the process with status 1.
[[noreturn]] void report_finding(const std::string& finding);
[[noreturn]] void report_finding(const std::string& finding, const Lane& lane);

}  // namespace hit::exec

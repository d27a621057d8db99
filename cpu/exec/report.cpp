#include "exec/report.h"

#include <cxxabi.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "exec/block_run.h"

namespace hit::exec {
namespace {

std::string demangle(const std::string& name) {
  if (name.rfind("_Z", 0) != 0) return name;
  char* text = __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  std::string result = text != nullptr ? text : name;
  std::free(text);
  return result;
}

const char* activity(abi::Wait wait) {
  switch (wait) {
    case abi::Wait::kBlock:
      return "waits at the block's barrier";
    case abi::Wait::kGrid:
      return "waits at the grid's barrier";
    case abi::Wait::kMultiGrid:
      return "waits at the multi-grid barrier";
    default:
      return "spins";
  }
}

}  // namespace

std::string describe_index(const uint32_t (&index)[3]) {
  return "(" + std::to_string(index[0]) + "," + std::to_string(index[1]) + "," +
         std::to_string(index[2]) + ")";
}

std::string describe_address(const void* address) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%zx", reinterpret_cast<size_t>(address));
  return text;
}

std::string describe_kernel(const Kernel& kernel) { return "kernel " + demangle(kernel.name); }

std::string describe_block(const BlockRun& run) {
  return describe_kernel(*run.launch().kernel) + ", block " + describe_index(run.block().index);
}

std::string describe_thread(const Lane& lane) {
  return describe_block(*lane.run) + ", thread " + describe_index(lane.place.index);
}

std::string describe_wait(const Lane& lane) {
  return "thread " + describe_index(lane.place.index) + " " + activity(lane.site->wait) + " at " +
         lane.site->location;
}

void report(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "hit: %s\n", message.c_str());
}

void report_finding(const std::string& finding) {
  static std::mutex first_finding;
  first_finding.lock();
  std::fflush(stdout);
  // The program's own output may have stopped in the middle of a line.
  std::fprintf(stderr, "\nhit-sanitizer: %s\n", finding.c_str());
  _exit(EXIT_FAILURE);
}

void report_finding(const std::string& finding, const Lane& lane) {
  report_finding(finding + "\n  in " + describe_thread(lane));
}

}  // namespace hit::exec

#include "exec/report.h"

#include "exec/block_run.h"
#include "exec/gang.h"

namespace hit::exec {
namespace {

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

std::string describe_block(const BlockRun& run) {
  return "kernel " + demangle(run.launch().kernel->name) + ", block " +
         describe_index(run.block().index);
}

std::string describe_thread(const Lane& lane) {
  return describe_block(*lane.run) + ", thread " + describe_index(place_of(lane).index);
}

std::string describe_wait(const Lane& lane) {
  return "thread " + describe_index(place_of(lane).index) + " " + activity(lane.site->wait) +
         " at " + lane.site->location;
}

}  // namespace hit::exec

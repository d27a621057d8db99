#include "exec/grid.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <thread>
#include <unordered_map>
#include <utility>

#include "exec/host_services.h"
#include "exec/worker.h"

namespace hit::exec {
namespace {

static_assert(kMaxThreadsPerBlock == abi::kMaxThreadsPerBlock &&
              kMaxSharedBytesPerBlock == abi::kMaxSharedBytes);

// The caller of run() works on its own grid, and the pool's threads help whichever grid has blocks
// left. A pool is never destroyed: the program may exit with kernels still running.
class Pool {
 public:
  void run(GridState& grid, bool alone) {
    const Launch& launch = grid.launch;
    Job job{&grid};
    bool may_get_help = !alone && launch.grid.count() > 1 && worker_count() > 1;
    const Clock::time_point deadline = Clock::now() + kBriefGrid;
    const uint64_t threads = launch.grid.count() * launch.block.count();
    std::unique_lock lock(mutex_);
    uint64_t& known_to_be_brief = brief_grids_[launch.kernel->record];
    if (threads > known_to_be_brief && std::exchange(may_get_help, false)) open(job);
    work_on(job, lock, [&] {
      if (!may_get_help || Clock::now() < deadline) return;
      may_get_help = false;
      const std::lock_guard hold(mutex_);
      open(job);
    });
    job.left.wait(lock, [&] { return job.workers == 0; });
    known_to_be_brief = Clock::now() < deadline ? threads : 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Waking a helper and waiting for it to leave take a good part of this.
  static constexpr std::chrono::microseconds kBriefGrid{30};

  struct Job {
    GridState* grid;
    unsigned workers = 0;
    std::condition_variable left{};
  };

  [[noreturn]] void help() {
    std::unique_lock lock(mutex_);
    for (;;) {
      job_opened_.wait(lock, [&] { return !open_jobs_.empty(); });
      Job& job = *open_jobs_.front();
      if (job.grid->next_block < job.grid->launch.grid.count()) {
        job_opened_.notify_one();  // helpers wake one another, so a short grid wakes few
        work_on(job, lock, [] {});
      } else {
        close(job);
      }
    }
  }

  void work_on(Job& job, std::unique_lock<std::mutex>& lock,
               const std::function<void()>& between_claims) {
    if (idle_workers_.empty()) idle_workers_.push_back(&workers_.emplace_back());
    Worker* worker = idle_workers_.back();
    idle_workers_.pop_back();
    ++job.workers;
    lock.unlock();
    worker->work_on(*job.grid, between_claims);
    lock.lock();
    idle_workers_.push_back(worker);
    close(job);
    if (--job.workers == 0) job.left.notify_one();
  }

  void open(Job& job) {
    for (; helpers_ + 1 < worker_count(); ++helpers_) std::thread([this] { help(); }).detach();
    open_jobs_.push_back(&job);
    job_opened_.notify_one();
  }

  void close(Job& job) {
    open_jobs_.erase(std::remove(open_jobs_.begin(), open_jobs_.end(), &job), open_jobs_.end());
  }

  std::mutex mutex_;
  std::condition_variable job_opened_;
  std::vector<Job*> open_jobs_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_workers_;
  unsigned helpers_ = 0;
  // The threads of each kernel's last grid, if that was brief. One no larger starts without help.
  std::unordered_map<const abi::KernelRecord*, uint64_t> brief_grids_;
};

// A child of fork has none of its parent's threads, so it starts afresh.
Pool& pool() {
  static Pool* current = [] {
    pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
    return new Pool;
  }();
  return *current;
}

struct alignas(256) AlignedBytes {
  char bytes[256];
};

check::Grid describe_for_checkers(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  const Dim3 &grid = launch.grid, &full = launch.block, last = launch.last_block_size();
  return {kernel.name,
          static_cast<abi::Checks>(kernel.record->checks),
          launch.call,
          {{grid.x, grid.y, grid.z},
           {full.x, full.y, full.z},
           {last.x, last.y, last.z},
           kernel.gpu->wave_size},
          kernel.argument_bytes,
          launch.dynamic_shared_bytes != 0
              ? kernel.record->dynamic_shared_offset + launch.dynamic_shared_bytes
              : kernel.static_shared_bytes,
          BlockRun::kSharedReservation,
          launch.multi_grid,
          host_services().is_private};
}

}  // namespace

unsigned worker_count() {
  static const unsigned count = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? static_cast<unsigned>(CPU_COUNT(&cores))
               : std::thread::hardware_concurrency();
  }();
  return count;
}

Fault run_grid(const Launch& launch) {
  const Kernel& kernel = *launch.kernel;
  check::Grid checked = describe_for_checkers(launch);
  // This comes first, since a bad read may be all that an empty kernel had.
  const bool on_one_core = check::grid_started(checked);
  if (kernel.record->flags & abi::KernelRecord::kEmpty) return Fault::kNone;

  std::vector<AlignedBytes> arguments(kernel.argument_bytes / sizeof(AlignedBytes) + 1);
  if (kernel.argument_bytes != 0) {
    std::memcpy(arguments.data(), launch.arguments, kernel.argument_bytes);
  }
  GridState grid(launch, arguments.data(), checked);
  pool().run(grid, on_one_core);
  check::grid_ended(checked);
  return grid.fault;
}

}  // namespace hit::exec

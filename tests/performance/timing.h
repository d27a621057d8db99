// Runs benchmarks on Google Benchmark, and prints their figures as docs/gpu-benchmarks.md describes.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "test_common.h"

namespace timing {

enum class Unit { kMicroseconds, kGigabytesPerSecond };

struct Figure {
  std::string name;
  Unit unit = Unit::kMicroseconds;
  size_t bytes = 0;  // 0 for a figure that has no size.
};

// Times `operation` by itself.
template <typename Operation>
void timeEach(benchmark::State& state, Operation operation) {
  while (state.KeepRunning()) operation();
}

// Times `enqueue` back to back. The clock stops only once the stream has done all of the work.
template <typename Operation>
void timeQueued(benchmark::State& state, hipStream_t stream, Operation enqueue) {
  while (state.KeepRunningBatch(state.max_iterations)) {
    for (benchmark::IterationCount i = 0; i < state.max_iterations; ++i) enqueue();
    HIPCHECK(hipStreamSynchronize(stream));
  }
}

class Benchmarks : private benchmark::BenchmarkReporter {
 public:
  // Takes Google Benchmark's options out of argv, and leaves the test's own in `arguments`.
  Benchmarks(int argc, char** argv) {
    // Interleaving spreads each figure's samples over the whole run, so that drift shows as noise.
    std::string defaults[] = {"--benchmark_repetitions=9",
                              "--benchmark_enable_random_interleaving=true"};
    std::vector<char*> words{argv[0]};
    for (std::string& option : defaults) words.push_back(&option[0]);
    for (int i = 1; i < argc; ++i) {
      words.push_back(argv[i]);
      if (hit::startsWith(argv[i], "--benchmark_min_time=")) hasMinTime_ = true;
    }
    int count = static_cast<int>(words.size());
    benchmark::Initialize(&count, words.data());
    arguments.assign(words.begin() + 1, words.begin() + count);
  }

  // `body` must check the data that it has timed.
  void add(const Figure& figure, std::function<void(benchmark::State&)> body) {
    const std::string key =
        figure.name + (figure.bytes ? " @ " + std::to_string(figure.bytes) : "");
    const std::string id = key + " " + unitName(figure.unit);
    auto* added = benchmark::RegisterBenchmark(id.c_str(), std::move(body))->UseRealTime();
    // No option can give this default: version 1.8 wants a unit there, and 1.7 refuses one.
    if (!hasMinTime_) added->MinTime(0.01);
    figures_.push_back({id, key, figure});
  }

  void run() {
    if (benchmark::RunSpecifiedBenchmarks(this) == 0) failed("no benchmark is selected");
    for (const Entry& entry : figures_) {
      const auto samples = seconds_.find(entry.id);
      if (samples == seconds_.end()) continue;
      std::printf("HIT_MEASURE: %s =", entry.key.c_str());
      for (const double seconds : samples->second) {
        const bool isTime = entry.figure.unit == Unit::kMicroseconds;
        std::printf(" %.5g", isTime ? seconds * 1e6 : entry.figure.bytes / seconds / 1e9);
      }
      std::printf(" %s\n", unitName(entry.figure.unit));
    }
  }

  std::vector<std::string> arguments;

 private:
  struct Entry {
    std::string id;
    std::string key;
    Figure figure;
  };

  static const char* unitName(Unit unit) { return unit == Unit::kMicroseconds ? "us" : "GB/s"; }

  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      seconds_[run.run_name.function_name].push_back(run.real_accumulated_time / run.iterations);
    }
  }

  bool hasMinTime_ = false;
  std::vector<Entry> figures_;
  std::map<std::string, std::vector<double>> seconds_;
};

}  // namespace timing

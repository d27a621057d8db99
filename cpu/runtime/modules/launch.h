// A kernel launch, checked and with a copy of its arguments.
#pragma once

#include <vector>

#include "exec/grid.h"
#include "runtime/modules/module.h"
#include "runtime/streams/operation.h"

namespace hit::runtime {

hipKernelNodeParams launch_parameters(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                      size_t shared_bytes, void** extra = nullptr);

class Launch final : public Job {
 public:
  Launch(int device, const hipKernelNodeParams& parameters,
         const rocm::LaunchErrors& errors = rocm::kLaunch);
  Launch(const Launch&) = delete;  // it points into itself
  Launch& operator=(const Launch&) = delete;

  hipGraphNodeType type() const override { return hipGraphNodeTypeKernel; }
  void run() const override;

  const std::shared_ptr<const Function> function;
  hipKernelNodeParams parameters;  // its kernelParams point to our copy
  exec::Launch grid;
  std::shared_ptr<exec::MultiGrid> multi_grid;  // owns grid.multi_grid

 private:
  std::vector<char> arguments_;
  std::vector<void*> argument_addresses_;
};

// How many blocks of this size a multiprocessor holds at once.
size_t resident_blocks(const Function& function, size_t threads, size_t dynamic_shared_bytes);

}  // namespace hit::runtime

// Graphs as objects, and the node that most of these tests are made of.
#pragma once

#include "suite.h"

using Nodes = std::vector<hipGraphNode_t>;

inline void destroyGraph(hipGraph_t graph) { HIPCHECK(hipGraphDestroy(graph)); }
inline void destroyExecutable(hipGraphExec_t graph) { HIPCHECK(hipGraphExecDestroy(graph)); }

struct Graph : Owner<hipGraph_t, destroyGraph> {
  Graph() { HIPCHECK(hipGraphCreate(&handle_, 0)); }
  explicit Graph(hipGraph_t adopted) { handle_ = adopted; }

  Nodes nodes() const {
    size_t count = 0;
    HIPCHECK(hipGraphGetNodes(handle_, nullptr, &count));
    Nodes all(count);
    HIPCHECK(hipGraphGetNodes(handle_, all.data(), &count));
    return all;
  }
};

struct Executable : Owner<hipGraphExec_t, destroyExecutable> {
  explicit Executable(hipGraph_t graph) {
    HIPCHECK(hipGraphInstantiate(&handle_, graph, nullptr, nullptr, 0));
  }

  void run(hipStream_t stream = nullptr) const {
    HIPCHECK(hipGraphLaunch(handle_, stream));
    HIPCHECK(hipStreamSynchronize(stream));
  }
};

// appendDigit() as a node's parameters. HIP must copy the arguments, which don't outlive this.
class DigitStep {
 public:
  DigitStep(int* number, int digit) : number_(number), digit_(digit) {
    parameters_.func = reinterpret_cast<void*>(appendDigitKernel<int>);
    parameters_.gridDim = parameters_.blockDim = dim3(1);
    parameters_.kernelParams = arguments_;
  }
  DigitStep(const DigitStep&) = delete;

  operator const hipKernelNodeParams*() const { return &parameters_; }

 private:
  int* number_;
  int digit_;
  void* arguments_[2] = {&number_, &digit_};
  hipKernelNodeParams parameters_{};
};

inline hipGraphNode_t addDigitNode(hipGraph_t graph, int* number, int digit,
                                   const Nodes& after = {}) {
  hipGraphNode_t node = nullptr;
  HIPCHECK(
      hipGraphAddKernelNode(&node, graph, after.data(), after.size(), DigitStep(number, digit)));
  return node;
}

inline hipGraph_t endCapture(hipStream_t stream) {
  hipGraph_t graph = nullptr;
  HIPCHECK(hipStreamEndCapture(stream, &graph));
  return graph;
}

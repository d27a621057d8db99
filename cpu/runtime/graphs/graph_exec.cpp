// Instantiated graphs. A launch runs the nodes one at a time, in the launching stream.
#include "runtime/graphs/graph_exec.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/graphs/capture.h"
#include "runtime/graphs/graph_memory.h"
#include "runtime/memory/fill.h"

namespace hit::runtime {
namespace {

struct Step {
  hipGraphNode_t node;
  OperationPtr operation;
  std::vector<size_t> dependencies;  // positions among the steps, sorted
  bool enabled = true;
};

using UserObjects = std::vector<std::shared_ptr<void>>;

struct Executable : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;

  Step& step_of(hipGraphNode_t node) {
    const auto position = position_of.find(node);
    require(position != position_of.end() && find<Node>(node));
    return steps[position->second];
  }

  std::vector<Step> steps;  // in the order of the graph's nodes
  unsigned long long flags = 0;
  std::vector<size_t> order;
  std::unordered_map<hipGraphNode_t, size_t> position_of;
  UserObjects user_objects;
  Point last_launch;
};

void collect_user_objects(const Graph& graph, UserObjects& found) {
  for (const auto& [handle, share] : graph.shares) found.push_back(share.resource);
  for (const Node* node : graph.nodes) {
    if (node->child != nullptr) collect_user_objects(*get<Graph>(node->child), found);
  }
}

std::vector<Step> steps_of(const Graph& graph) {
  std::unordered_map<const Node*, size_t> position_of;
  for (const Node* node : graph.nodes) position_of.emplace(node, position_of.size());
  std::vector<Step> steps;
  for (const Node* node : graph.nodes) {
    Step step{
        node->handle, node->child ? flatten_graph(*get<Graph>(node->child)) : node->operation, {}};
    for (const Node* before : node->dependencies) step.dependencies.push_back(position_of[before]);
    std::sort(step.dependencies.begin(), step.dependencies.end());
    steps.push_back(std::move(step));
  }
  return steps;
}

std::vector<size_t> running_order(const std::vector<Step>& steps) {
  std::vector<std::vector<size_t>> dependents(steps.size());
  std::vector<size_t> unmet(steps.size()), order;
  for (size_t i = 0; i < steps.size(); ++i) {
    for (const size_t before : steps[i].dependencies) dependents[before].push_back(i);
    unmet[i] = steps[i].dependencies.size();
    if (unmet[i] == 0) order.push_back(i);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    for (const size_t next : dependents[order[done]]) {
      if (--unmet[next] == 0) order.push_back(next);
    }
  }
  require(order.size() == steps.size());
  return order;
}

std::shared_ptr<Sequence> in_order(const std::vector<Step>& steps,
                                   const std::vector<size_t>& order) {
  auto sequence = std::make_shared<Sequence>(hipGraphNodeTypeGraph);
  std::vector<size_t> position_of(steps.size());
  for (const size_t i : order) {
    position_of[i] = sequence->parts.size();
    Sequence::Part& part = sequence->parts.emplace_back();
    if (steps[i].enabled) part.operation = steps[i].operation;
    if (check::enabled() == 0) continue;
    for (const size_t before : steps[i].dependencies)
      part.dependencies.push_back(position_of[before]);
  }
  return sequence;
}

bool changes_direction(const Operation& old, const Operation& fresh) {
  return old.type() == hipGraphNodeTypeMemcpy &&
         static_cast<const Copy&>(old).parameters().kind !=
             static_cast<const Copy&>(fresh).parameters().kind;
}

// A fill must stay on its device, and one of several rows must keep its shape.
bool misfits_as_fill(const Operation& old, const Operation& fresh) {
  if (old.type() != hipGraphNodeTypeMemset) return false;
  const hipMemsetParams &a = static_cast<const Fill&>(old).parameters,
                        &b = static_cast<const Fill&>(fresh).parameters;
  const auto before = find_allocation(a.dst), after = find_allocation(b.dst);
  if (before && after && before->device != after->device) return true;
  return b.height != 1 &&
         (a.height != b.height || a.width * a.elementSize != b.width * b.elementSize);
}

bool reshapes_child(const Operation& old, const Operation& fresh) {
  if (old.type() != hipGraphNodeTypeGraph) return false;
  const auto &a = static_cast<const Sequence&>(old).parts,
             &b = static_cast<const Sequence&>(fresh).parts;
  return !std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return !x.operation || !y.operation || x.operation->type() == y.operation->type();
  });
}

// Nodes are paired in the order in which they were added.
hipGraphExecUpdateResult compare_steps(const std::vector<Step>& old, const std::vector<Step>& fresh,
                                       hipGraphNode_t& culprit) {
  if (old.size() != fresh.size()) return hipGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < old.size(); ++i) {
    culprit = fresh[i].node;
    const Operation &before = *old[i].operation, &after = *fresh[i].operation;
    if (before.type() != after.type()) return hipGraphExecUpdateErrorNodeTypeChanged;
    if (rocm::kUpdateKeepsDirection && changes_direction(before, after)) {
      return hipGraphExecUpdateErrorParametersChanged;
    }
    if (old[i].dependencies != fresh[i].dependencies) return hipGraphExecUpdateErrorTopologyChanged;
  }
  culprit = nullptr;
  return hipGraphExecUpdateSuccess;
}

// All nodes have one priority.
constexpr unsigned kPlainFlags = hipGraphInstantiateFlagAutoFreeOnLaunch | rocm::kUseNodePriority;

void instantiate(hipGraphExec_t* handle, hipGraph_t graph, unsigned long long flags,
                 unsigned known_flags) {
  require(handle != nullptr);
  require_flags(flags, known_flags);
  require((flags & (flags - 1)) == 0);  // AMD's runtime takes one at a time
  const auto executable = std::make_shared<Executable>();
  executable->flags = flags;
  const auto source = get<Graph>(graph);
  // Two executables would allocate at the same addresses.
  if (find<Executable>(source->last_executable)) require_no_memory_nodes(*source);
  executable->steps = steps_of(*source);
  collect_user_objects(*source, executable->user_objects);
  executable->order = running_order(executable->steps);
  for (const size_t i : executable->order) executable->position_of[executable->steps[i].node] = i;
  *handle = source->last_executable = make_handle<hipGraphExec_t>(executable);
}

bool& enabled_flag(hipGraphExec_t handle, hipGraphNode_t node) {
  Step& step = get<Executable>(handle)->step_of(node);
  const hipGraphNodeType type = step.operation->type();
  require(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy ||
          type == hipGraphNodeTypeMemset);
  return step.enabled;
}

}  // namespace

// A GPU may run any two nodes at once that no edges order, and the checkers are told so.
void Sequence::enqueue(Stream& stream) const {
  if (check::enabled() == 0) {
    for (const Part& part : parts) {
      if (part.operation) part.operation->enqueue(stream);
    }
    if (!user_objects.empty()) stream.enqueue([held = user_objects] {});
    return;
  }
  const check::Tasks before_all = stream.last_tasks;
  check::Tasks all = before_all;
  std::vector<check::TaskPtr> ends;
  for (const auto& [operation, dependencies] : parts) {
    stream.last_tasks = dependencies.empty() ? before_all : check::Tasks{};
    for (const size_t before : dependencies) stream.last_tasks.push_back(ends[before]);
    if (operation) operation->enqueue(stream);
    if (stream.last_tasks.size() != 1) stream.enqueue(nullptr);
    ends.push_back(stream.last_tasks.front());
  }
  all.insert(all.end(), ends.begin(), ends.end());
  stream.last_tasks = std::move(all);
  stream.enqueue([held = user_objects] {});
}

OperationPtr flatten_graph(const Graph& graph) {
  const auto steps = steps_of(graph);
  return in_order(steps, running_order(steps));
}

void replace_in_executable(hipGraphExec_t handle, hipGraphNode_t node, OperationPtr operation) {
  Step& step = get<Executable>(handle)->step_of(node);
  require(step.operation->type() == operation->type());
  require(!rocm::kExecutableNodeKeepsDirection || !changes_direction(*step.operation, *operation));
  require(!misfits_as_fill(*step.operation, *operation));
  require(!reshapes_child(*step.operation, *operation), hipErrorUnknown);
  step.operation = std::move(operation);
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                               hipGraphNode_t* error_node, char* log, size_t log_bytes) {
  if (error_node != nullptr) *error_node = nullptr;
  if (log != nullptr && log_bytes != 0) *log = '\0';
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* handle, hipGraph_t graph,
                                        unsigned long long flags) {
  return api([&] { instantiate(handle, graph, flags, kPlainFlags); });
}

#ifdef HIT_DECLARES_hipGraphInstantiateWithParams
hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* handle, hipGraph_t graph,
                                         hipGraphInstantiateParams* parameters) {
  return api([&] {
    hipGraphInstantiateParams& p = checked(parameters);
    p.errNode_out = nullptr;
    p.result_out = hipGraphInstantiateError;
    if ((p.flags & hipGraphInstantiateFlagUpload) != 0) get_stream(p.uploadStream);
    instantiate(handle, graph, p.flags,
                kPlainFlags | hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagDeviceLaunch);
    p.result_out = hipGraphInstantiateSuccess;
  });
}
#endif

#ifdef HIT_DECLARES_hipGraphExecGetFlags
hipError_t hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long* flags) {
  return api([&] { checked(flags) = get<Executable>(executable)->flags; });
}
#endif

hipError_t hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream_handle) {
  return api([&] {
    const auto executable = get<Executable>(handle);
    const auto stream = get_stream(stream_handle);
    const bool is_captured = is_capturing(*stream);
    const bool frees_leftovers = (executable->flags & hipGraphInstantiateFlagAutoFreeOnLaunch) != 0;
    const bool uses_own_memory =
        std::any_of(executable->steps.begin(), executable->steps.end(),
                    [](const Step& step) { return owns_memory(*step.operation); });
    require(!is_captured || !uses_own_memory, hipErrorNotSupported);
    // Two launches would share its addresses.
    if (uses_own_memory) stream->enqueue(nullptr, {executable->last_launch});
    for (const Step& step : executable->steps) {
      prepare_memory(*step.operation, *stream, frees_leftovers);
    }
    const auto launch = in_order(executable->steps, executable->order);
    launch->user_objects = executable->user_objects;
    submit(*stream, launch);
    if (uses_own_memory) executable->last_launch = stream->end();
  });
}

// An executable graph is already where it runs.
hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  return api([&] {
    get<Executable>(executable);
    get_stream(stream);
  });
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node,
                                  unsigned enabled) {
  return api([&] { enabled_flag(executable, node) = enabled != 0; });
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node,
                                  unsigned* enabled) {
  return api([&] { checked(enabled) = enabled_flag(executable, node); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  UserObjects dropped;  // Their destructors run outside the lock.
  return api([&] {
    dropped.swap(get<Executable>(executable)->user_objects);
    destroy_handle(executable);
  });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t handle, hipGraph_t graph, hipGraphNode_t* error_node,
                              hipGraphExecUpdateResult* result) {
  return api([&] {
    checked(error_node) = nullptr;
    checked(result) = hipGraphExecUpdateError;
    const auto executable = get<Executable>(handle);
    const auto fresh = steps_of(*get<Graph>(graph));
    *result = compare_steps(executable->steps, fresh, *error_node);
    require(*result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
    for (size_t i = 0; i < fresh.size(); ++i) executable->steps[i].operation = fresh[i].operation;
    collect_user_objects(*get<Graph>(graph), executable->user_objects);
  });
}

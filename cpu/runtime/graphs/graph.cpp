// The shape of a graph: its nodes and edges.
#include "runtime/graphs/graph.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "runtime/graphs/graph_memory.h"

namespace hit::runtime {
namespace {

using Nodes = std::vector<Node*>;

bool depends_on(const Node& node, const Node& other) {
  return std::count(node.dependencies.begin(), node.dependencies.end(), &other) != 0;
}

void remove_node(Nodes& nodes, const Node& node) {
  nodes.erase(std::remove(nodes.begin(), nodes.end(), &node), nodes.end());
}

// HIP's way to return a list: a null `list` asks for the count, and spare places are set to null.
void report_nodes(const Nodes& nodes, hipGraphNode_t* list, size_t* count) {
  const size_t capacity = checked(count);
  *count = list == nullptr ? nodes.size() : std::min(capacity, nodes.size());
  for (size_t i = 0; list != nullptr && i < capacity; ++i) {
    list[i] = i < nodes.size() ? nodes[i]->handle : nullptr;
  }
}

// Adds or removes all of the edges, or none.
hipError_t change_edges(hipGraph_t handle, const hipGraphNode_t* from, const hipGraphNode_t* to,
                        size_t count, bool adding) {
  return api([&] {
    const auto graph = get<Graph>(handle);
    require(count == 0 || (from != nullptr && to != nullptr));
    std::unordered_map<Node*, Nodes> changed;
    for (size_t i = 0; i < count; ++i) {
      Node &before = graph->own_node(from[i]), &after = graph->own_node(to[i]);
      Nodes& dependencies = changed.try_emplace(&after, after.dependencies).first->second;
      const bool present = std::count(dependencies.begin(), dependencies.end(), &before) != 0;
      require(&before != &after && present != adding);
      adding ? dependencies.push_back(&before) : remove_node(dependencies, before);
    }
    for (auto& [node, dependencies] : changed) node->dependencies = std::move(dependencies);
  });
}

}  // namespace

void Node::close() { destroy_handle(child); }

void Node::embed(hipGraph_t clone) {
  child = clone;
  get<Graph>(child)->is_child = true;
}

void Graph::close() {
  for (const Node* node : nodes) destroy_handle(node->handle);
  nodes.clear();
}

Node& Graph::add(OperationPtr operation, const hipGraphNode_t* dependencies, size_t count) {
  require(count == 0 || dependencies != nullptr);
  const auto node = std::make_shared<Node>();
  for (size_t i = 0; i < count; ++i) node->dependencies.push_back(&own_node(dependencies[i]));
  require(std::unordered_set(dependencies, dependencies + count).size() == count);
  node->graph = this;
  node->operation = std::move(operation);
  node->handle = make_handle<hipGraphNode_t>(node);
  nodes.push_back(node.get());
  return *node;
}

Node& Graph::own_node(hipGraphNode_t handle) const {
  Node& node = *get<Node>(handle);
  require(node.graph == this);
  return node;
}

void require_no_memory_nodes(const Graph& graph) {
  for (const Node* node : graph.nodes)
    require(!owns_memory(*node->operation), hipErrorNotSupported);
}

hipGraph_t clone_graph(const Graph& original) {
  require_no_memory_nodes(original);
  const auto graph = std::make_shared<Graph>();
  graph->shares = original.shares;
  std::unordered_map<const Node*, Node*> clone_of;
  for (const Node* node : original.nodes) {
    Node& clone = graph->add(node->operation, nullptr, 0);
    clone.cloned_from = node->handle;
    clone.attributes = node->attributes;
    if (node->child != nullptr) clone.embed(clone_graph(*get<Graph>(node->child)));
    clone_of[node] = &clone;
  }
  for (const Node* node : original.nodes) {
    for (const Node* before : node->dependencies) {
      clone_of[node]->dependencies.push_back(clone_of[before]);
    }
  }
  return make_handle<hipGraph_t>(graph);
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return api([&] {
    require(graph != nullptr && flags == 0);
    *graph = make_handle<hipGraph_t>(std::make_shared<Graph>());
  });
}

hipError_t hipGraphDestroy(hipGraph_t handle) {
  Shares dropped;  // Their destructors run outside the lock.
  return api([&] {
    const auto graph = get_doomed<Graph>(handle, hipErrorIllegalState);
    require(!graph->is_child && !graph->is_being_captured, hipErrorIllegalState);
    dropped.swap(graph->shares);
    destroy_handle(handle);
  });
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t original) {
  return api([&] {
    require(clone != nullptr);
    *clone = clone_graph(*get<Graph>(original));
  });
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t* found, hipGraphNode_t original,
                                   hipGraph_t clone) {
  return api([&] {
    get<Node>(original);
    const auto graph = get<Graph>(clone);
    const auto match =
        std::find_if(graph->nodes.begin(), graph->nodes.end(),
                     [&](const Node* node) { return node->cloned_from == original; });
    require(match != graph->nodes.end());
    checked(found) = (*match)->handle;
  });
}

hipError_t hipGraphDestroyNode(hipGraphNode_t handle) {
  return api([&] {
    const auto doomed = get<Node>(handle);
    require(!owns_memory(*doomed->operation), hipErrorNotSupported);
    remove_node(doomed->graph->nodes, *doomed);
    for (Node* node : doomed->graph->nodes) remove_node(node->dependencies, *doomed);
    destroy_handle(handle);
  });
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                   const hipGraphNode_t* to, size_t count) {
  return change_edges(graph, from, to, count, true);
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                      const hipGraphNode_t* to, size_t count) {
  return change_edges(graph, from, to, count, false);
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* list, size_t* count) {
  return api([&] { report_nodes(get<Graph>(graph)->nodes, list, count); });
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* list, size_t* count) {
  return api([&] {
    Nodes roots;
    for (Node* node : get<Graph>(graph)->nodes) {
      if (node->dependencies.empty()) roots.push_back(node);
    }
    report_nodes(roots, list, count);
  });
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to,
                            size_t* count) {
  return api([&] {
    require((from == nullptr) == (to == nullptr));
    Nodes sources, targets;
    for (Node* node : get<Graph>(graph)->nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node);
    }
    size_t capacity = checked(count);
    report_nodes(sources, from, &capacity);
    report_nodes(targets, to, count);
  });
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* list, size_t* count) {
  return api([&] { report_nodes(get<Node>(node)->dependencies, list, count); });
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t handle, hipGraphNode_t* list,
                                         size_t* count) {
  return api([&] {
    const auto node = get<Node>(handle);
    Nodes dependents;
    for (Node* other : node->graph->nodes) {
      if (depends_on(*other, *node)) dependents.push_back(other);
    }
    report_nodes(dependents, list, count);
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return api([&] { checked(type) = get<Node>(node)->operation->type(); });
}

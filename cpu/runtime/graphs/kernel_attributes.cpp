// The attributes of a kernel's node. They are hints, which are kept and reported.
#include "runtime/graphs/graph.h"

using namespace hit::runtime;

namespace {

Node::Attributes& attributes_of(hipGraphNode_t handle) {
  Node& node = *get<Node>(handle);
  require(node.operation->type() == hipGraphNodeTypeKernel);
  return node.attributes;
}

void require_attribute(hipKernelNodeAttrID name) {
  require(name == hipKernelNodeAttributeAccessPolicyWindow ||
          name == hipKernelNodeAttributeCooperative || name == rocm::kPriorityOfNode);
}

// The device has no room for such a window.
void require_empty(const hipAccessPolicyWindow& window) {
  require(window.hitRatio >= 0 && window.hitRatio <= 1 && window.num_bytes == 0 &&
          window.missProp != hipAccessPropertyPersisting);
}

}  // namespace

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipKernelNodeAttrID name,
                                          const hipKernelNodeAttrValue* value) {
  return api([&] {
    require_attribute(name);
    require(value != nullptr);
    if (name == hipKernelNodeAttributeAccessPolicyWindow) require_empty(value->accessPolicyWindow);
    attributes_of(node)[name] = *value;
  });
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipKernelNodeAttrID name,
                                          hipKernelNodeAttrValue* value) {
  return api([&] {
    require_attribute(name);
    checked(value) = attributes_of(node)[name];
  });
}

#ifdef HIT_DECLARES_hipGraphKernelNodeCopyAttributes
hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
  return api([&] { attributes_of(to) = attributes_of(from); });
}
#endif

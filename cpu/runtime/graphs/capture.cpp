#include "runtime/graphs/capture.h"

#include <algorithm>
#include <thread>
#include <unordered_set>
#include <utility>

#include "runtime/graphs/graph.h"

namespace hit::runtime {

struct Capture : Object {
  using Object::Object;
  // Ends the capture. The graph goes too, unless it is the program's.
  void close() override;

  void* handle = nullptr;  // so that a device reset ends it
  unsigned long long id = 0;
  hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
  std::thread::id thread = std::this_thread::get_id();
  hipGraph_t graph = nullptr;
  std::vector<std::shared_ptr<Stream>> streams;  // the origin first; empty once it has ended
  bool owns_graph = true;                        // false if the program gave it
  bool spoiled = false;
};

namespace {

auto& active_captures = *new std::vector<Capture*>;
unsigned long long last_capture_id = 0;
thread_local hipStreamCaptureMode thread_capture_mode = hipStreamCaptureModeGlobal;

[[noreturn]] void spoil(Capture& capture, hipError_t error) {
  capture.spoiled = true;
  fail(error);
}

// For what AMD's runtime refuses too. Older versions let the capture go on.
[[noreturn]] void refuse(Capture& capture, hipError_t error) {
  if (rocm::kRefusalSpoilsCapture) capture.spoiled = true;
  fail(error);
}

// Refuses the call if any capture forbids it, and for all of those at once.
template <class Forbids>
void refuse_if(hipError_t error, Forbids forbids) {
  bool refused = false;
  for (Capture* capture : active_captures) {
    if (!forbids(*capture)) continue;
    refused = true;
    if (rocm::kRefusalSpoilsCapture) capture->spoiled = true;
  }
  require(!refused, error);
}

void require_mode(hipStreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed);
}

// The capture that the null stream would have to wait for, if any.
Capture* capture_blocking(const Stream& stream) {
  if (stream.kind != Stream::Kind::kNull) return nullptr;
  for (Capture* capture : active_captures) {
    for (const auto& other : capture->streams) {
      if (other->device == stream.device && other->kind == Stream::Kind::kBlocking) return capture;
    }
  }
  return nullptr;
}

void require_uncaptured(Stream& stream) {
  if (is_capturing(stream)) refuse(*stream.captured.capture, hipErrorStreamCaptureUnsupported);
}

void add_missing(std::vector<hipGraphNode_t>& nodes, const std::vector<hipGraphNode_t>& more) {
  for (hipGraphNode_t node : more) {
    if (std::count(nodes.begin(), nodes.end(), node) == 0) nodes.push_back(node);
  }
}

// Whether the origin has waited for the work of all the other streams.
bool is_joined(const Capture& capture) {
  std::unordered_set<const Node*> awaited;
  std::vector<const Node*> pending;
  for (hipGraphNode_t node : capture.streams.front()->captured.nodes) {
    pending.push_back(find<Node>(node).get());
  }
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr || !awaited.insert(node).second) continue;
    pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  for (const auto& stream : capture.streams) {
    for (hipGraphNode_t node : stream->captured.nodes) {
      if (awaited.count(find<Node>(node).get()) == 0) return false;
    }
  }
  return true;
}

// Captures into `graph` after `nodes`, or into a new graph if that is null.
void begin_capture(hipStream_t handle, hipStreamCaptureMode mode, hipGraph_t graph,
                   const std::vector<hipGraphNode_t>& nodes) {
  require(!rocm::is_null_stream(handle), hipErrorStreamCaptureUnsupported);
  require_mode(mode);
  const auto stream = get_stream(handle);
  require(!stream->captured.capture, hipErrorIllegalState);

  const auto capture = std::make_shared<Capture>(stream->device);
  capture->handle = make_handle<void*>(capture);
  capture->id = ++last_capture_id;
  capture->mode = mode;
  capture->owns_graph = graph == nullptr;
  capture->graph = graph != nullptr ? graph : make_handle<hipGraph_t>(std::make_shared<Graph>());
  get<Graph>(capture->graph)->is_being_captured = true;
  capture->streams = {stream};
  stream->captured = {capture, {}};
  add_missing(stream->captured.nodes, nodes);
  active_captures.push_back(capture.get());
}

}  // namespace

void Capture::close() {
  active_captures.erase(std::find(active_captures.begin(), active_captures.end(), this));
  for (const auto& stream : streams) stream->captured = {};
  streams.clear();
  // A child graph may have gone with its parent.
  if (const auto captured = find<Graph>(graph)) captured->is_being_captured = false;
  if (owns_graph) destroy_handle(graph);
}

bool is_capturing(Stream& stream) {
  Capture* blocking = rocm::kCaptureForbidsNullStream ? capture_blocking(stream) : nullptr;
  if (blocking != nullptr) refuse(*blocking, hipErrorStreamCaptureImplicit);
  const auto& capture = stream.captured.capture;
  require(!capture || !capture->spoiled, hipErrorStreamCaptureInvalidated);
  return capture != nullptr;
}

void submit(Stream& stream, const OperationPtr& operation) {
  if (is_capturing(stream)) {
    auto& [capture, nodes] = stream.captured;
    nodes = {get<Graph>(capture->graph)->add(operation, nodes.data(), nodes.size()).handle};
  } else {
    operation->enqueue(stream);
    stream.limit_backlog();
  }
}

void run_now(Stream& stream, const Job& job) {
  require_uncaptured(stream);
  const Point done = stream.run([&job] { job.run(); });
  if (!job.may_outlast_call()) done.wait();
}

void refuse_to_capture(Stream& stream, const char* use) {
  explain(std::string("capturing ") + use + " is not supported");
  spoil(*stream.captured.capture, hipErrorStreamCaptureUnsupported);
}

std::shared_ptr<Stream> get_uncaptured_stream(hipStream_t handle, const char* use) {
  auto stream = get_stream(handle);
  if (is_capturing(*stream)) refuse_to_capture(*stream, use);
  return stream;
}

void refuse_during_capture() {
  if (thread_capture_mode == hipStreamCaptureModeRelaxed) return;
  refuse_if(hipErrorStreamCaptureUnsupported, [](const Capture& capture) {
    return capture.thread == std::this_thread::get_id()
               ? capture.mode != hipStreamCaptureModeRelaxed
               : capture.mode == hipStreamCaptureModeGlobal &&
                     thread_capture_mode == hipStreamCaptureModeGlobal;
  });
}

void refuse_setting_during_capture() {
  if (rocm::kCaptureForbidsSettings) refuse_during_capture();
}

void refuse_stream_wait(Stream& stream) {
  if (!rocm::kCaptureForbidsStreamWaits) return;
  require_uncaptured(stream);
  if (stream.kind != Stream::Kind::kNull) refuse_during_capture();
}

void refuse_device_wait() {
  refuse_if(hipErrorStreamCaptureUnsupported,
            [](const Capture&) { return rocm::kCaptureForbidsDeviceWait; });
}

void refuse_synchronous_copy() {
  refuse_if(hipErrorStreamCaptureImplicit, [](const Capture& capture) {
    return rocm::kAnyCaptureForbidsSynchronousCopies || capture.mode == hipStreamCaptureModeGlobal;
  });
}

void refuse_captured_event(const CapturePosition& recorded, hipError_t error) {
  if (error != hipSuccess && recorded.capture && !recorded.capture->streams.empty()) {
    refuse(*recorded.capture, error);
  }
}

bool join_capture(Stream& stream, const CapturePosition& recorded, bool event_is_complete) {
  const bool capturing = is_capturing(stream);
  const auto& theirs = recorded.capture;
  if (!theirs || theirs->streams.empty()) {
    if (capturing && !event_is_complete) {
      spoil(*stream.captured.capture, hipErrorStreamCaptureIsolation);
    }
    return capturing;
  }
  if (capturing && stream.captured.capture != theirs) {
    spoil(*stream.captured.capture, hipErrorStreamCaptureMerge);
  }
  if (!capturing) {
    if (stream.kind == Stream::Kind::kNull) spoil(*theirs, hipErrorStreamCaptureImplicit);
    stream.captured.capture = theirs;
    theirs->streams.push_back(stream.shared_from_this());
  }
  add_missing(stream.captured.nodes, recorded.nodes);
  return true;
}

void abandon_capture(Stream& stream) {
  const auto capture = stream.captured.capture;
  if (capture && capture->streams.front().get() == &stream) destroy_handle(capture->handle);
}

}  // namespace hit::runtime

using namespace hit::runtime;

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return api([&] { begin_capture(stream, mode, nullptr, {}); });
}

#ifdef HIT_DECLARES_hipStreamBeginCaptureToGraph
hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t handle,
                                        const hipGraphNode_t* dependencies,
                                        const hipGraphEdgeData* edges, size_t count,
                                        hipStreamCaptureMode mode) {
  return api([&] {
    if (edges != nullptr) unsupported("data on a graph's edges");
    const auto graph = get<Graph>(handle);
    require(!graph->is_being_captured && (count == 0) == (dependencies == nullptr));
    const std::vector<hipGraphNode_t> nodes(dependencies, dependencies + count);
    for (hipGraphNode_t node : nodes) graph->own_node(node);
    begin_capture(stream, mode, handle, nodes);
  });
}
#endif

hipError_t hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
  return api([&] {
    checked(graph) = nullptr;
    const auto stream = get_stream(handle);
    const auto capture = stream->captured.capture;
    require(capture != nullptr, hipErrorIllegalState);
    require(capture->streams.front() == stream, hipErrorStreamCaptureUnmatched);
    require(capture->mode == hipStreamCaptureModeRelaxed ||
                capture->thread == std::this_thread::get_id(),
            hipErrorStreamCaptureWrongThread);

    if (!capture->spoiled && is_joined(*capture)) {
      *graph = capture->graph;
      capture->owns_graph = false;
    }
    destroy_handle(capture->handle);
    require(!capture->spoiled, hipErrorStreamCaptureInvalidated);
    require(*graph != nullptr, hipErrorStreamCaptureUnjoined);
  });
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus* status,
                                      unsigned long long* id, hipGraph_t* graph,
                                      const hipGraphNode_t** dependencies, size_t* count) {
  return api([&] {
    checked(status) = hipStreamCaptureStatusNone;
    const auto stream = get_stream(handle);
    require(capture_blocking(*stream) == nullptr, hipErrorStreamCaptureImplicit);
    const auto& [capture, nodes] = stream->captured;
    if (!capture) return;
    *status = capture->spoiled ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    if (id != nullptr) *id = capture->id;
    if (graph != nullptr) *graph = capture->graph;
    if (dependencies != nullptr) *dependencies = nodes.data();
    if (count != nullptr) *count = nodes.size();
  });
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                   unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t* dependencies,
                                              size_t count, unsigned flags) {
  return api([&] {
    require(flags <= hipStreamSetCaptureDependencies && (count == 0 || dependencies != nullptr));
    const auto stream = get_stream(handle);
    require(is_capturing(*stream), hipErrorIllegalState);
    const std::vector<hipGraphNode_t> more(dependencies, dependencies + count);
    for (hipGraphNode_t node : more) get<Graph>(stream->captured.capture->graph)->own_node(node);
    if (flags == hipStreamSetCaptureDependencies) stream->captured.nodes.clear();
    add_missing(stream->captured.nodes, more);
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return api([&] {
    require_mode(checked(mode));
    std::swap(*mode, thread_capture_mode);
  });
}

// The way into a stream. While a stream is being captured, operations become nodes of a graph
// instead. What a capture forbids, and whether the attempt spoils it, goes by HIP's version.
#pragma once

#include "runtime/streams/operation.h"

namespace hit::runtime {

// Queues the operation, or captures it.
void submit(Stream& stream, const OperationPtr& operation);
// Does the job in the stream's order, and returns when it is done.
void run_now(Stream& stream, const Job& job);

// Fails if the capture is spoiled, or if this is the null stream and it would wait for one.
bool is_capturing(Stream& stream);
// For uses of a stream that we can't capture. `use` names it on stderr.
[[noreturn]] void refuse_to_capture(Stream& stream, const char* use);
std::shared_ptr<Stream> get_uncaptured_stream(hipStream_t handle, const char* use);

// For calls that allocate or free. The modes of the capture and of the thread decide.
void refuse_during_capture();
// For calls that change a setting of the device or of its memory.
void refuse_setting_during_capture();
// For waiting for a stream, or asking whether it is done.
void refuse_stream_wait(Stream& stream);
void refuse_device_wait();
// For hipMemcpy, hipMemset and their like, which take no stream.
void refuse_synchronous_copy();
// For an event that was last recorded at `recorded`. With hipSuccess it refuses nothing.
void refuse_captured_event(const CapturePosition& recorded, hipError_t error);

// The part of hipStreamWaitEvent that concerns captures. False if none is involved.
bool join_capture(Stream& stream, const CapturePosition& recorded, bool event_is_complete);
// For a stream that is being destroyed.
void abandon_capture(Stream& stream);

}  // namespace hit::runtime

// The way into a stream. While a stream is being captured, operations become nodes of a graph
// instead, and whatever can't become one fails and spoils the capture.
#pragma once

#include "runtime/operation.h"

namespace hit::runtime {

// Queues the operation, or captures it.
void submit(Stream& stream, const OperationPtr& operation);
// Does the job in the stream's order, and returns when it is done.
void run_now(Stream& stream, const Job& job);

// Fails if the capture is spoiled, or if this is the null stream and it would wait for one.
bool is_capturing(Stream& stream);
// For uses of a stream that can't be captured.
std::shared_ptr<Stream> get_uncaptured_stream(hipStream_t handle);
// For calls that allocate or that wait for the whole device. The capture's mode decides.
void refuse_during_capture();
// For asking about an event that was last recorded at `recorded`.
void refuse_captured_event(const CapturePosition& recorded);

// The part of hipStreamWaitEvent that concerns captures. False if none is involved.
bool join_capture(Stream& stream, const CapturePosition& recorded, bool event_is_complete);
// For a stream that is being destroyed.
void abandon_capture(Stream& stream);

}  // namespace hit::runtime

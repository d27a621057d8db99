// Creating, asking about and waiting for streams.
#include <algorithm>

#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/streams/stream.h"

using namespace hit::runtime;

namespace {

// The operating system schedules the streams' threads as equals, so there is one priority.
constexpr int kOnlyPriority = 0;

std::shared_ptr<Stream> create_stream(hipStream_t* handle, unsigned flags) {
  require(handle != nullptr);
  require_flags(flags, hipStreamNonBlocking);
  const auto kind = flags != 0 ? Stream::Kind::kNonBlocking : Stream::Kind::kBlocking;
  auto stream = std::make_shared<Stream>(current_device().ordinal, kind);
  *handle = make_handle<hipStream_t>(stream);
  return stream;
}

// Waiting for the null stream also waits for the streams that it blocks on.
std::vector<Point> awaited_points(hipStream_t handle) {
  const auto stream = get_stream(handle);
  refuse_stream_wait(*stream);
  std::vector<Point> points;
  if (stream->kind == Stream::Kind::kNull) points = stream->implicit_dependencies();
  points.push_back(stream->end());
  return points;
}

}  // namespace

hipError_t hipStreamCreate(hipStream_t* stream) {
  return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return api([&] { create_stream(stream, flags); });
}

// HIP clamps a priority to the device's range.
hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int /*priority*/) {
  return hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words, const uint32_t* mask) {
  return api([&] {
    require(words != 0 && mask != nullptr);
    const auto created = create_stream(stream, hipStreamDefault);
    // A mask that leaves no unit counts as none.
    if (std::any_of(mask, mask + words, [](uint32_t word) { return word != 0; })) {
      created->compute_unit_mask.assign(mask, mask + words);
    }
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return api([&] {
    require(!rocm::is_null_stream(stream) && stream != hipStreamPerThread, hipErrorInvalidHandle);
    abandon_capture(*get<Stream>(stream));
    destroy_handle(stream);
  });
}

hipError_t hipStreamQuery(hipStream_t stream) {
  return query([&] {
    const auto points = awaited_points(stream);
    if (!std::all_of(points.begin(), points.end(), std::mem_fn(&Point::reached))) return false;
    for (const Point& point : points) point.wait();  // The host now knows.
    return true;
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return api([&] {
    for (const Point& point : awaited_points(stream)) point.wait();
  });
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return api([&] {
    require(stream != nullptr);
    const bool non_blocking = get_stream(stream)->kind == Stream::Kind::kNonBlocking;
    checked(flags) = non_blocking ? hipStreamNonBlocking : hipStreamDefault;
  });
}

hipError_t hipStreamGetPriority(hipStream_t stream, int* priority) {
  return api([&] {
    get_stream(stream);
    checked(priority) = kOnlyPriority;
  });
}

hipError_t hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return api([&] {
    current_device();
    if (least != nullptr) *least = kOnlyPriority;
    if (greatest != nullptr) *greatest = kOnlyPriority;
  });
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask) {
  return api([&] {
    require(words != 0 && mask != nullptr);
    auto own = get_stream(stream)->compute_unit_mask;
    if (own.empty()) own = {(uint32_t{1} << multiprocessor_count()) - 1};
    own.resize(words);
    std::copy(own.begin(), own.end(), mask);
  });
}

hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  return api([&] { checked(device) = get_stream(stream)->device; });
}

#ifdef HIT_DECLARES_hipStreamGetId
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long* id) {
  return api([&] { checked(id) = get_stream(stream, hipErrorInvalidHandle)->id; });
}
#endif

int hipGetStreamDeviceId(hipStream_t stream) {
  int device = kNoDevice;
  (void)quietly([&] { device = get_stream(stream)->device; });
  return device;
}

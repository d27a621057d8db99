// Launches whose blocks may wait for each other, and launches on several devices at once.
#include <bitset>

#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/modules/launch.h"

using namespace hit::runtime;

namespace {

struct Part {
  std::shared_ptr<Stream> stream;
  std::shared_ptr<Launch> launch;
};

void make_cooperative(Launch& launch) {
  hit::exec::Launch& grid = launch.grid;
  const size_t resident =
      resident_blocks(*launch.function, grid.block.count(), grid.dynamic_shared_bytes);
  require(grid.grid.count() <= resident * multiprocessor_count(),
          hipErrorCooperativeLaunchTooLarge);
  grid.cooperative = true;
}

std::vector<Part> make_parts(const hipLaunchParams* list, int count, unsigned flags) {
  require(list != nullptr && count > 0 && count <= device_count());
  require_flags(
      flags, hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync);
  std::vector<Part> parts;
  std::bitset<kMaxDevices> taken;
  for (const hipLaunchParams* p = list; p != list + count; ++p) {
    // AMD's runtime looks for an empty block before the checks of a single launch.
    require(p->blockDim.x != 0 && p->blockDim.y != 0 && p->blockDim.z != 0,
            hipErrorInvalidConfiguration);
    require(!rocm::is_null_stream(p->stream), hipErrorInvalidHandle);
    const auto stream = get_uncaptured_stream(p->stream, "a launch on several devices");
    require(!taken[stream->device], hipErrorInvalidDevice);
    taken[stream->device] = true;
    const auto parameters =
        launch_parameters(p->func, p->gridDim, p->blockDim, p->args, p->sharedMem);
    parts.push_back({stream, std::make_shared<Launch>(stream->device, parameters)});
  }
  return parts;
}

// Each of the streams waits for all of them.
void align_streams(const std::vector<Part>& parts) {
  std::vector<Point> ends;
  ends.reserve(parts.size());
  for (const Part& part : parts) ends.push_back(part.stream->end());
  for (const Part& part : parts) part.stream->enqueue(nullptr, ends);
}

void launch_parts(const std::vector<Part>& parts, unsigned flags) {
  if ((flags & hipCooperativeLaunchMultiDeviceNoPreSync) == 0) align_streams(parts);
  for (const Part& part : parts) part.launch->enqueue(*part.stream);
  if ((flags & hipCooperativeLaunchMultiDeviceNoPostSync) == 0) align_streams(parts);
}

void launch_as_one_grid(const std::vector<Part>& parts, unsigned flags) {
  const auto whole = std::make_shared<hit::exec::MultiGrid>();
  for (const Part& part : parts) {
    make_cooperative(*part.launch);
    part.launch->multi_grid = whole;
    hit::exec::Launch& grid = part.launch->grid;
    grid.multi_grid = whole.get();
    grid.grid_rank = whole->grid_count++;
    grid.first_thread_rank = whole->thread_count;
    whole->thread_count += grid.grid.count() * grid.block.count();
  }
  launch_parts(parts, flags);
}

void launch_cooperatively(hipStream_t handle, const hipKernelNodeParams& parameters,
                          const rocm::LaunchErrors& errors) {
  const auto stream = get_stream(handle, errors.bad_stream);
  const auto launch = std::make_shared<Launch>(stream->device, parameters, errors);
  make_cooperative(*launch);
  submit(*stream, launch);
}

}  // namespace

hipError_t hipLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared_bytes, hipStream_t stream) {
  return api([&] {
    launch_cooperatively(stream, launch_parameters(kernel, grid, block, arguments, shared_bytes),
                         rocm::kCooperativeLaunch);
  });
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned block_x,
                                            unsigned block_y, unsigned block_z,
                                            unsigned shared_bytes, hipStream_t stream,
                                            void** arguments) {
  return api([&] {
    get<Function>(function);
    const auto parameters = launch_parameters(function, {grid_x, grid_y, grid_z},
                                              {block_x, block_y, block_z}, arguments, shared_bytes);
    launch_cooperatively(stream, parameters, rocm::kCooperativeModuleLaunch);
  });
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* list, int count, unsigned flags) {
  return api([&] { launch_as_one_grid(make_parts(list, count, flags), flags); });
}

#ifdef HIT_DECLARES_hipModuleLaunchCooperativeKernelMultiDevice
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* given,
                                                       unsigned count, unsigned flags) {
  return api([&] {
    require(given != nullptr && count <= static_cast<unsigned>(device_count()));
    std::vector<hipLaunchParams> list;
    for (const hipFunctionLaunchParams* p = given; p != given + count; ++p) {
      get<Function>(p->function);
      list.push_back({p->function,
                      {p->gridDimX, p->gridDimY, p->gridDimZ},
                      {p->blockDimX, p->blockDimY, p->blockDimZ},
                      p->kernelParams,
                      p->sharedMemBytes,
                      p->hStream});
    }
    launch_as_one_grid(make_parts(list.data(), static_cast<int>(count), flags), flags);
  });
}
#endif

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* list, int count, unsigned flags) {
  return api([&] { launch_parts(make_parts(list, count, flags), flags); });
}

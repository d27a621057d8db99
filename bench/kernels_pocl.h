// Runs the kernels of an OpenCL source on PoCL's CPU device.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

inline void require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "%s failed\n", what.c_str());
  std::exit(EXIT_FAILURE);
}

class Pocl {
 public:
  explicit Pocl(const char* path) {
    cl_device_id device = find_device();
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueue(context_, device, 0, nullptr);
    const std::string source = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    const char* text = source.c_str();
    program_ = clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr);
    require(clBuildProgram(program_, 1, &device, "", nullptr, nullptr) == CL_SUCCESS,
            std::string("building ") + path);
  }

  // PoCL works in the memory itself, so both sides use the very same pages.
  cl_mem borrow(void* memory, size_t bytes) {
    return clCreateBuffer(context_, CL_MEM_USE_HOST_PTR, bytes, memory, nullptr);
  }

  cl_kernel kernel(const char* name, cl_mem in, cl_mem out, int size) {
    cl_kernel made = clCreateKernel(program_, name, nullptr);
    require(clSetKernelArg(made, 0, sizeof(cl_mem), &in) == CL_SUCCESS &&
                clSetKernelArg(made, 1, sizeof(cl_mem), &out) == CL_SUCCESS &&
                clSetKernelArg(made, 2, sizeof size, &size) == CL_SUCCESS,
            std::string("making PoCL's ") + name);
    return made;
  }

  void run(cl_kernel kernel, const size_t (&threads)[2], const size_t (&block)[2]) {
    require(clEnqueueNDRangeKernel(queue_, kernel, 2, nullptr, threads, block, 0, nullptr,
                                   nullptr) == CL_SUCCESS &&
                clFinish(queue_) == CL_SUCCESS,
            "PoCL's kernel");
  }

 private:
  static cl_device_id find_device() {
    cl_uint count = 0;
    clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    clGetPlatformIDs(count, platforms.data(), nullptr);
    cl_device_id device = nullptr;
    for (cl_platform_id platform : platforms) {
      char name[256] = "";
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr);
      if (std::string(name) == "Portable Computing Language") {
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
      }
    }
    require(device != nullptr, "finding PoCL");
    return device;
  }

  cl_context context_;
  cl_command_queue queue_;
  cl_program program_;
};

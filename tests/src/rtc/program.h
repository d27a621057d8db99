// A hipRTC program as an object.
#pragma once

#include <hip/hiprtc.h>

#include "suite.h"

#define RTC_CHECK(call) CHECK_EQ(call, HIPRTC_SUCCESS)

inline void destroyProgram(hiprtcProgram program) { RTC_CHECK(hiprtcDestroyProgram(&program)); }

struct Program : Owner<hiprtcProgram, destroyProgram> {
  explicit Program(const char* source, const char* headerName = nullptr,
                   const char* header = nullptr) {
    const int headers = header ? 1 : 0;
    RTC_CHECK(hiprtcCreateProgram(&handle_, source, "program.cu", headers, &header, &headerName));
  }

  std::string log() const {
    size_t size = 0;
    RTC_CHECK(hiprtcGetProgramLogSize(handle_, &size));
    std::string text(size, '\0');
    if (size > 0) RTC_CHECK(hiprtcGetProgramLog(handle_, text.data()));
    return text;
  }

  hipModule_t compileAndLoad(std::vector<const char*> options = {}) const {
    if (hiprtcCompileProgram(handle_, options.size(), options.data()) != HIPRTC_SUCCESS) {
      failed("the program didn't compile:\n%s", log().c_str());
    }
    size_t size = 0;
    RTC_CHECK(hiprtcGetCodeSize(handle_, &size));
    std::string code(size, '\0');
    RTC_CHECK(hiprtcGetCode(handle_, code.data()));

    makeContext();
    hipModule_t module = nullptr;
    HIPCHECK(hipModuleLoadData(&module, code.c_str()));
    return module;
  }
};

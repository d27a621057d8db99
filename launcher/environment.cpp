#include "environment.h"

#include <unistd.h>

#include <cctype>
#include <filesystem>
#include <set>

#include "files.h"

namespace hit {
namespace {

std::set<std::string> current_settings() {
  std::set<std::string> settings;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string setting = *each, name = setting.substr(0, setting.find('='));
    const bool is_noise =
        is_one_of(name, {"", "_", "PATH", "PWD", "OLDPWD", "SHLVL", "TMPDIR", "LC_CTYPE", "MFLAGS",
                         "MAKEFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "VERBOSE", "HIPCC_VERBOSE",
                         "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_HEADERS",
                         "CC_PRINT_HEADERS_FILE"});
    if (!is_noise) settings.insert(name + "=" + digest({setting}));
  }
  return settings;
}

}  // namespace

std::string environment_text() {
  const std::set<std::string> settings = current_settings();
  return terminated({settings.begin(), settings.end()}, '\0');
}

Strings variables_changed_since(const std::string& environment_text) {
  const Strings then = split(environment_text, '\0');
  const std::set<std::string> now = current_settings();
  Strings changed;
  std::set_symmetric_difference(then.begin(), then.end(), now.begin(), now.end(),
                                std::back_inserter(changed));
  for (std::string& setting : changed) setting.erase(setting.find('='));
  return changed;
}

bool is_read_by_compilers(std::string_view variable) {
  if (is_one_of(variable, {"HIP_VISIBLE_DEVICES", "HIP_LAUNCH_BLOCKING", "HIP_TRACE_API"})) {
    return false;
  }
  return contains(variable, {"FLAGS", "INCLUDE_PATH", "LIBRARY_PATH"}) ||
         starts_with(variable, {"HIP", "ROCM_", "HCC_", "AMD_COMGR_", "NVCC_", "GCC_", "CCC_",
                                "CLANG_", "LLVM_", "LLD_", "CCACHE_", "PKG_CONFIG", "OMPI_C",
                                "MPICH_C", "CRAY", "PE_", "PERL5"}) ||
         is_one_of(variable, {"CPATH",
                              "COMPILER_PATH",
                              "SOURCE_DATE_EPOCH",
                              "LD_RUN_PATH",
                              "LD_PRELOAD",
                              "LDEMULATION",
                              "GNUTARGET",
                              "HSA_PATH",
                              "DEVICE_LIB_PATH",
                              "CUDA_PATH",
                              "CUDA_HOME",
                              "CUDACXX",
                              "CUDAHOSTCXX",
                              "INCLUDES",
                              "LIBRARIES",
                              "CC",
                              "CXX",
                              "CPP",
                              "FC",
                              "AS",
                              "AR",
                              "LD",
                              "LDLIBS",
                              "MAKEFILES",
                              "CMAKE_PREFIX_PATH",
                              "CMAKE_TOOLCHAIN_FILE",
                              "CMAKE_BUILD_TYPE",
                              "PYTHONPATH",
                              "PYTHONHOME",
                              "BASH_ENV"});
}

bool mentions(std::string_view text, std::string_view variable) {
  const auto is_in_word = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  for (size_t at = text.find(variable); at != text.npos; at = text.find(variable, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + variable.size())) return true;
  }
  return false;
}

Strings folders_in_path() {
  const char* value = std::getenv("PATH");
  return split(value == nullptr ? "/bin:/usr/bin" : value, ':');
}

std::string find_command(const std::string& name) {
  for (const std::filesystem::path folder : folders_in_path()) {
    std::error_code ignored;
    if (access((folder / name).c_str(), X_OK) == 0) return canonical(folder, ignored) / name;
  }
  return "";
}

}  // namespace hit

// Learns which headers a shell command's compilers read, without changing the command.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace hit {

// While one exists, every gcc (so nvcc too) and clang that this process starts reports to it.
class HeaderRecorder {
 public:
  HeaderRecorder();
  HeaderRecorder(const HeaderRecorder&) = delete;
  HeaderRecorder& operator=(const HeaderRecorder&) = delete;
  ~HeaderRecorder();

  std::set<std::string> headers() const;

 private:
  int gcc_rules_, clang_list_;
};

// Writes a depfile that Make and Ninja read rightly, whatever characters the paths hold.
void write_depfile(const std::filesystem::path& depfile, const std::filesystem::path& target,
                   const std::set<std::string>& inputs);

}  // namespace hit

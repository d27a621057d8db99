// What is known of a step that can't be traced: what its compilers report, and what its words name.
#pragma once

#include "recorder.h"

namespace hit {

// Asks every gcc and clang that this process starts from now on to list the headers that it reads.
class HeaderLog {
 public:
  HeaderLog();
  HeaderLog(const HeaderLog&) = delete;
  HeaderLog& operator=(const HeaderLog&) = delete;
  ~HeaderLog();

  // Returns whether that is the whole truth, as it is for an ordinary compilation or link.
  bool tell(Recorder& recorder, const Step& step) const;

 private:
  int gcc_rules_, clang_list_;
};

}  // namespace hit

// Tells hit's launcher of a failed check, which a parent process could otherwise hide.
// It includes nothing but C's own headers, whose names no old test uses for something else.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define HIT_INLINE inline
#else
#define HIT_INLINE static inline
#endif

// NOLINTBEGIN(modernize-use-nullptr): this is C too

// Set for a child whose checks are meant to fail, and whose parent sees to it that they do.
HIT_INLINE int hit_checks_may_fail(void) {
  const char* value = getenv("HIT_CHECKS_MAY_FAIL");
  return value && strcmp(value, "1") == 0;
}

// The launcher is the nearest ancestor whose name is "hit-launch:N", and N is its descriptor for
// reports. A program that is run by hand has none.
HIT_INLINE FILE* hit_open_failed_checks(void) {
  char path[64] = "/proc/self/stat";
  for (FILE* status; (status = fopen(path, "r"));) {
    char text[128] = "";  // "pid (name) state parent ..."
    const size_t size = fread(text, 1, sizeof text - 1, status);
    const char* name_end = strrchr(text, ')');
    const char* launcher = strstr(text, " (hit-launch:");
    fclose(status);
    if (size == 0 || !name_end) break;
    if (launcher) {
      const long descriptor = strtol(strchr(launcher, ':') + 1, NULL, 10);
      snprintf(path, sizeof path, "/proc/%ld/fd/%ld", strtol(text, NULL, 10), descriptor);
      return fopen(path, "a");
    }
    snprintf(path, sizeof path, "/proc/%ld/stat", strtol(name_end + 4, NULL, 10));
  }
  return NULL;
}

HIT_INLINE void hit_report_failed_check(const char* file, int line, const char* message) {
  FILE* reports = hit_checks_may_fail() ? NULL : hit_open_failed_checks();
  if (!reports) return;
  fprintf(reports, "%s:%d: error: %s\n", file, line, message);
  fclose(reports);
}

// NOLINTEND(modernize-use-nullptr)

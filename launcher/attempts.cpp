#include "attempts.h"

#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <optional>

#include "compiler_search.h"
#include "files.h"
#include "header_log.h"
#include "kept_builds.h"

namespace hit {
namespace {

constexpr useconds_t kTickMicroseconds = 10'000;

// In the order in which they are tried.
enum class Way { by_header_log_alone, traced, untraced };

// Returns the wait status, or nothing if this way is no good for the step.
std::optional<int> attempt(const Step& step, const std::string& scratch, Way way, bool has_links) {
  const HeaderLog headers;
  // A file that was saved just before the start must not share its tick of the clock.
  if (way != Way::traced) usleep(kTickMicroseconds);
  Recorder recorder(step, scratch);
  const auto on_access = [&](const Access& each) { recorder.note(each); };
  const TraceOptions options{has_links, /*shares_core=*/!step.words.empty()};
  const Trace trace =
      way == Way::traced ? trace_shell_command(step.command, options, on_access)
                         : Trace{run_shell_command(step.command), true, false, "it was not traced"};
  const bool is_blind = !trace.blind_spot.empty();
  if (is_blind) recorder.believe_the_plan();
  recorder.settle_creations();
  const bool is_in_doubt = is_blind && !headers.tell(recorder, step) && trace.status == 0;

  if (!trace.has_begun || trace.was_in_the_way || (is_in_doubt && way < Way::traced)) {
    if (trace.was_in_the_way) std::cout << "hit: running it again without tracing" << std::endl;
    step.undo();
    step.make_folders();
    return std::nullopt;
  }
  if (is_in_doubt) recorder.note_doubt(trace.blind_spot);
  const std::string record = trace.status == 0 ? step.record() : step.record_of_failure();
  const std::vector<Fact> facts = recorder.facts();
  write_file(record, text_of(facts));
  // A header log leaves out the compiler's own parts, which another machine may not share.
  if (trace.status == 0 && !is_blind) keep(step, facts);
  std::filesystem::remove(step.start_mark());
  return trace.status;
}

bool may_trace() {
  const char* refusal = std::getenv("HIT_NO_TRACING");
  return refusal == nullptr || *refusal == '\0';
}

}  // namespace

bool can_trace() {
  return may_trace() && trace_shell_command(":", {}, [](const Access&) {}).has_begun;
}

int run_and_record(const Step& step, const std::string& scratch) {
  setenv("TMPDIR", scratch.c_str(), 1);
  // The shell would look at the folders that these name.
  unsetenv("PWD");
  unsetenv("OLDPWD");
  const bool has_links = step.words.empty() || CompilerSearch(step.words).may_pass_through_links();
  std::optional<int> status;
  if (may_trace()) {
    if (step.is_slow_to_trace && !has_links && step.kept_as.empty()) {
      status = attempt(step, scratch, Way::by_header_log_alone, has_links);
    }
    if (!status) status = attempt(step, scratch, Way::traced, has_links);
  }
  return status ? *status : attempt(step, scratch, Way::untraced, has_links).value_or(1);
}

}  // namespace hit

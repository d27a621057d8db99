// The main() of every Catch2 test. Plain C++, so that it is compiled once for all platforms.
//
//   program --hit-list-cases              prints "hit-case: NAME<tab>TAG..." unless it is hidden
//   program --hit-case NAME [options]     runs that case
//   program [options]                     runs the cases that Catch2 selects
//
// A run ends as a plain test does: PASSED and status 0, a reason and status 127, or status 1.
#define CATCH_CONFIG_RUNNER
#include "framework.h"

#include <unistd.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "case_notes.h"

#define HIT_CATCH2_HAS_SKIP (CATCH_VERSION_MAJOR * 100 + CATCH_VERSION_MINOR >= 303)

namespace {

constexpr int kSkipped = 127;

#if CATCH_VERSION_MAJOR >= 3
using Listener = Catch::EventListenerBase;
using Properties = Catch::TestCaseProperties;
#else
using Listener = Catch::TestEventListenerBase;
using Properties = Catch::TestCaseInfo::SpecialProperties;
#endif

struct Tally {
  int cases = 0;
  int skipped = 0;
  std::string skipReason;
  bool threadFailed = false;
  bool runningCaseFailed = false;
} tally;

class Tallier : public Listener {
 public:
  using Listener::Listener;

#if CATCH_VERSION_MAJOR >= 3
  void assertionEnded(const Catch::AssertionStats& stats) override { note(stats.assertionResult); }
#else
  bool assertionEnded(const Catch::AssertionStats& stats) override {
    note(stats.assertionResult);
    return Listener::assertionEnded(stats);
  }
#endif

  void testCaseStarting(const Catch::TestCaseInfo& info) override {
    Listener::testCaseStarting(info);
    mayFail_ = info.okToFail();
  }

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    Listener::testCaseEnded(stats);
    ++tally.cases;
    tally.runningCaseFailed = false;
    const std::string reason = hit::CaseNotes::current().takeSkipReason();
    if (!reason.empty()) {
      ++tally.skipped;
      tally.skipReason = reason;
    }
    // A case that forgets HIP_CHECK_THREAD_FINALIZE has failed all the same.
    const std::string failures = hit::CaseNotes::current().takeThreadFailures();
    std::cout << failures;
    tally.threadFailed |= !failures.empty();
  }

 private:
  void note(const Catch::AssertionResult& result) const {
#if HIT_CATCH2_HAS_SKIP
    if (result.getResultType() == Catch::ResultWas::ExplicitSkip) {
      hit::CaseNotes::current().skip(std::string(result.getMessage()));
    }
#endif
    if (result.isOk()) return;
    // This may be a child or another thread. A signal is a crash, not a failed check.
    const bool isSignal = result.getResultType() == Catch::ResultWas::FatalErrorCondition;
    if (!isSignal && !mayFail_ && !tally.runningCaseFailed) {
      const std::string what =
          result.hasExpression() ? result.getExpressionInMacro() : std::string(result.getMessage());
      const Catch::SourceLineInfo place = result.getSourceInfo();
      hit_report_failed_check(place.file, static_cast<int>(place.line), what.c_str());
    }
    tally.runningCaseFailed = true;
  }

  bool mayFail_ = false;  // By the running case's tags.
};

// A case that has failed and then calls exit(0) or exit(127) has failed all the same.
void keepFailuresOnExit() {
  static hit::CaseNotes& notes = hit::CaseNotes::current();  // Made first, so destroyed last.
  std::atexit([] {
    // The children of a case choose their own status.
    if (getpid() != hit::runner() || !(tally.runningCaseFailed || notes.hasThreadFailures()))
      return;
    std::cout << notes.takeThreadFailures() << "error: the case failed, and then exited"
              << std::endl;
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  });
}

// The length of the UTF-8 character at `at`; 0 if there is none.
size_t characterLength(const std::string& text, size_t at) {
  const auto byte = [&](size_t offset) { return static_cast<unsigned char>(text[at + offset]); };
  if (byte(0) < 0x80) return 1;
  if (byte(0) < 0xC2 || byte(0) > 0xF4) return 0;
  const size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  for (size_t offset = 1; offset < length; ++offset) {
    if ((byte(offset) & 0xC0) != 0x80) return 0;
  }
  return length;
}

// One line of UTF-8, which is what comes back unchanged through CTest and the reports.
std::string oneLine(std::string text) {
  const auto isControl = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  std::replace_if(text.begin(), text.end(), isControl, ' ');
  for (size_t at = 0; at < text.size(); at += characterLength(text, at)) {
    if (characterLength(text, at) == 0) text[at] = '?';
  }
  return text;
}

std::vector<Catch::TestCaseInfo*> registeredCases() {
  std::vector<Catch::TestCaseInfo*> cases;
  for (const auto& each : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
    cases.push_back(const_cast<Catch::TestCaseInfo*>(&each.getTestCaseInfo()));
  }
  return cases;
}

// Those that start with "!" tell Catch2 how to run the case.
std::string tagsOf(const Catch::TestCaseInfo& info) {
  std::string tags;
  for (const auto& each : info.tags) {
#if CATCH_VERSION_MAJOR >= 3
    const std::string tag(each.original);
#else
    const std::string& tag = each;
#endif
    if (!tag.empty() && tag[0] != '!') tags += '\t' + oneLine(tag);
  }
  return tags;
}

void listCases() {
  std::set<std::string> listed;
  std::cout << '\n';  // A static initialiser may have left a line unfinished.
  for (const Catch::TestCaseInfo* each : registeredCases()) {
    const std::string name = oneLine(each->name);
    if (each->isHidden() || !listed.insert(name).second) continue;
    std::cout << "hit-case: " << name << tagsOf(*each) << '\n';
  }
}

// Catch2's filters ignore case and cannot spell every name, so we hide the other cases instead.
bool showOnly(const std::string& name) {
  const int hidden = static_cast<int>(Properties::IsHidden);
  const std::vector<Catch::TestCaseInfo*> cases = registeredCases();
  const auto isNamed = [&](const Catch::TestCaseInfo* each) {
    return oneLine(each->name) == oneLine(name);
  };
  const bool isListed = std::any_of(cases.begin(), cases.end(), [&](const auto* each) {
    return isNamed(each) && !each->isHidden();
  });
  for (Catch::TestCaseInfo* each : cases) {
    const bool shown = isNamed(each) && !(isListed && each->isHidden());
    const int others = static_cast<int>(each->properties) & ~hidden;
    each->properties = static_cast<Properties>(shown ? others : others | hidden);
  }
  return std::any_of(cases.begin(), cases.end(), isNamed);
}

int fail(const std::string& cause) {
  std::cout << "error: " << cause << std::endl;
  return EXIT_FAILURE;
}

int runAndJudge(Catch::Session& session) {
#if CATCH_VERSION_MAJOR >= 3
  session.configData().allowZeroTests = true;  // Or a skip would look like a failure.
#endif
  keepFailuresOnExit();
  if (session.run() != 0 || tally.threadFailed) return EXIT_FAILURE;
  if (tally.cases == 0) return fail("no test case ran");
  if (tally.skipped == tally.cases) {
    std::cout << '\n' << oneLine(tally.skipReason) << std::endl;
    return kSkipped;
  }
  std::cout << "\nPASSED" << std::endl;
  return EXIT_SUCCESS;
}

}  // namespace

CATCH_REGISTER_LISTENER(Tallier)

int main(int argc, char* argv[]) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const int ownWords = mode == "--hit-case" ? 2 : mode == "--hit-list-cases" ? 1 : 0;
  if (argc <= ownWords) return fail("--hit-case needs the name of a case");
  std::vector<const char*> words = {argv[0]};
  words.insert(words.end(), argv + 1 + ownWords, argv + argc);

  Catch::Session session;
  if (session.applyCommandLine(static_cast<int>(words.size()), words.data()) != 0) {
    return EXIT_FAILURE;
  }
  if (mode == "--hit-list-cases") {
    listCases();
    return EXIT_SUCCESS;
  }
  if (mode == "--hit-case") {
    const std::vector<std::string>& filters = session.configData().testsOrTags;
    if (!filters.empty()) return fail("'" + filters[0] + "' selects cases, as --hit-case does");
    if (!showOnly(argv[2])) return fail("there is no test case '" + std::string(argv[2]) + "'");
  }
  return runAndJudge(session);
}

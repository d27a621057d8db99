#include "launch_options.h"

#include <getopt.h>

#include <cstdlib>
#include <stdexcept>

namespace hit {
namespace {

constexpr option kOptions[] = {
    {"program", required_argument, nullptr, 'p'},
    {"wrapper", required_argument, nullptr, 'w'},
    {"tool-run", required_argument, nullptr, 'T'},
    {"tool-word", required_argument, nullptr, 'W'},
    {"needs", required_argument, nullptr, 'n'},
    {"may-need", required_argument, nullptr, 'N'},
    {"planned", required_argument, nullptr, 'P'},
    {"timeout", required_argument, nullptr, 't'},
    {"expect-exit", required_argument, nullptr, 'x'},
    {"expect-compile-error", no_argument, nullptr, 'c'},
    {"expect-output", required_argument, nullptr, 'o'},
    {"expect-stdout", required_argument, nullptr, 'O'},
    {"bless", required_argument, nullptr, 'b'},
    {"stdin", required_argument, nullptr, 'i'},
    {"mask", required_argument, nullptr, 'm'},
    {"env", required_argument, nullptr, 'e'},
    {"library-path", required_argument, nullptr, 'l'},
    {"framework", required_argument, nullptr, 'f'},
    {"case", required_argument, nullptr, 'C'},
    {"malformed", required_argument, nullptr, 'M'},
    {"refused", required_argument, nullptr, 'M'},
    {"known-hang", required_argument, nullptr, 'h'},
    {"unbuilt", required_argument, nullptr, 'u'},
    {"skip", required_argument, nullptr, 's'},
    {"known-failure", required_argument, nullptr, 'k'},
    {"directory", required_argument, nullptr, 'D'},
    {"devices", required_argument, nullptr, 'd'},
    {"runner", required_argument, nullptr, 'r'},
    {"list", no_argument, nullptr, 'L'},
    {"debugger", required_argument, nullptr, 'g'},
    {},
};

std::string library_path_with(const std::string& folder) {
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  return "LD_LIBRARY_PATH=" + folder +
         (inherited && *inherited ? std::string(":") + inherited : "");
}

}  // namespace

LaunchOptions parse_launch_options(int argc, char** argv) {
  LaunchOptions options;
  optind = 0;  // This makes getopt start afresh.
  for (int key; (key = getopt_long(argc, argv, "+", kOptions, nullptr)) != -1;) {
    const std::string value = optarg ? optarg : "";
    // clang-format off
    switch (key) {
      case 'p': options.program = value; break;
      case 'w': options.wrapper.push_back(value); break;
      case 'T': options.tool_runs.push_back({value, {}}); break;
      case 'W': options.tool_runs.at(options.tool_runs.size() - 1).words.push_back(value); break;
      case 'n': options.needs.push_back(value); break;
      case 'N': options.may_need.push_back(value); break;
      case 'P': options.planned.push_back(value); break;
      case 't': options.time_limit = std::stod(value); break;
      case 'x': options.expectation = {Expectation::Rule::exit_status, std::stoi(value)}; break;
      case 'c': options.expectation = {Expectation::Rule::compile_error, 0}; break;
      case 'o': options.patterns.push_back(value); break;
      case 'O': options.expected_stdout = value; break;
      case 'b': options.bless_claims = value; break;
      case 'i': options.input = value; break;
      case 'm': options.mask_variables.push_back(value); break;
      case 'e': options.environment.push_back(value); break;
      case 'l': options.environment.push_back(library_path_with(value)); break;
      case 'f': options.framework = &framework_named(value); break;
      case 'C': options.case_name = value; break;
      case 'M': options.malformed = value; break;
      case 'h': options.known_hang = value; break;
      case 'u': options.unbuilt = value; break;
      case 's': options.skip = value; break;
      case 'k': options.known_failure = value; break;
      case 'D': options.directory = value; break;
      case 'd': options.devices = value; break;
      case 'r': options.runner = std::stoi(value); break;
      case 'L': options.lists_cases = true; break;
      case 'g': options.debugger.push_back(value); break;
      default: throw std::invalid_argument("unknown option");
    }
    // clang-format on
  }
  options.command.assign(argv + optind, argv + argc);
  if ((options.lists_cases || options.case_name) && !options.framework) {
    throw std::invalid_argument("cases need a framework");
  }
  if (options.lists_cases && !options.framework->cases_in_listing) {
    throw std::invalid_argument("this framework's cases are listed elsewhere");
  }
  if ((options.lists_cases || options.case_name) && !options.command.empty()) {
    const Words own(options.command.begin() + 1, options.command.end());
    const Words words = options.lists_cases
                            ? options.framework->arguments_for_listing(own)
                            : options.framework->arguments_for_case(own, *options.case_name);
    options.command.resize(1);
    options.command.insert(options.command.end(), words.begin(), words.end());
  }
  return options;
}

}  // namespace hit

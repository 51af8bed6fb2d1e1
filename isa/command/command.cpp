#include "isa/command/command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "isa/codec/target_names.hpp"
#include "isa/command/describe.hpp"
#include "isa/support/diagnosed_error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn {
namespace {

constexpr int kUsageStatus = 2;

void take_value(const Option& option, const std::string& value) {
  try {
    option.take(value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", split(option.names, ',').back(), error.what()));
  }
}

void declare_option(CLI::App& app, const Option& option) {
  if (option.value.empty() && !option.is_positional()) {
    app.add_flag_callback(option.names, [&option] { take_value(option, ""); }, option.help);
    return;
  }
  const auto take_all = [&option](const CLI::results_t& values) {
    for (const std::string& value : values) take_value(option, value);
    return true;
  };
  CLI::Option* declared = app.add_option(option.names, take_all, option.help);
  declared->required(option.required)->type_name(option.is_positional() ? "" : option.value);
  if (option.is_positional()) {
    if (option.repeats) declared->expected(1, -1)->allow_extra_args();
  } else {
    declared->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                                 : CLI::MultiOptionPolicy::TakeLast);
  }
}

void declare(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) declare_option(app, option);
  std::string footer = command.details.empty() ? "" : command.details + "\n\n";
  footer += command.examples.size() == 1 ? "Example:" : "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  app.footer(footer);
  for (const Command& verb : command.verbs) declare(*app.add_subcommand(verb.name, verb.summary), verb);
  app.require_subcommand(0, 1);
}

// The words that CLI11 is to see, last first as it wants them. It knows no long option with one dash.
std::vector<std::string> words_for_parser(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (name == "-mcpu" || name == "-mattr" || name == "-Werror") word->insert(0, "-");
  }
  std::reverse(words.begin(), words.end());
  return words;
}

std::string suggestion_for(const std::string& word, const Command& command) {
  std::vector<std::string_view> known;
  for (const Command& verb : command.verbs) known.push_back(verb.name);
  for (const Option& option : command.options) {
    if (!option.is_positional()) known.push_back(split(option.names, ',').back());
  }
  return did_you_mean(split(word, '=').front(), known);
}

const Command& chosen_command(const CLI::App& app, const Command& program) {
  const auto verb = std::find_if(program.verbs.begin(), program.verbs.end(),
                                 [&](const Command& each) { return app.got_subcommand(each.name); });
  return verb == program.verbs.end() ? program : *verb;
}

std::string description_as(const std::string& format, const Command& program) {
  if (format == "man") return man_page(program);
  if (format == "bash") return bash_completion(program);
  if (format == "zsh") return zsh_completion(program);
  throw InputError("--describe takes man, bash or zsh");
}

[[noreturn]] void throw_usage_error(const std::string& text, const CLI::App& app, const Command& program) {
  const Command& command = chosen_command(app, program);
  const std::string name = &command == &program ? program.name : program.name + " " + command.name;
  throw InputError(fmt::format("{}\nRun '{} --help' for the usage and an example.", text, name));
}

int parse_and_run(const Command& program, int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--describe") {
    fmt::print("{}", description_as(argv[2], program));
    return 0;
  }
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", program.name + " " GCN_VERSION);
  declare(app, program);
  try {
    app.parse(words_for_parser(argc, argv));
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ExtrasError&) {
    const std::string word = app.remaining(true).front();
    const std::string hint = suggestion_for(word, chosen_command(app, program));
    throw_usage_error(fmt::format("unexpected argument '{}'{}", word, hint), app, program);
  } catch (const CLI::ParseError& error) {
    throw_usage_error(error.what(), app, program);
  }
  const Command& command = chosen_command(app, program);
  if (command.run) return command.run();
  fmt::print(stderr, "{}", app.help());
  return kUsageStatus;
}

int fail(const Diagnostic& diagnostic) {
  std::fflush(stdout);
  std::fputs(render(diagnostic, wants_colour(stderr)).c_str(), stderr);
  return kUsageStatus;
}

int fail(const Command& program, const std::string& text) {
  return fail({.file = program.name, .text = text});
}

}  // namespace

Option target_option(Take take) {
  return {.names = "--mcpu",
          .value = "TARGET",
          .help =
              "A gfx number or a chip name, perhaps with features as in gfx906:xnack-; default: the file's "
              "own, else gfx701",
          .take =
              [take = std::move(take)](const std::string& name) {
                isa::target_named(name);
                take(name);
              },
          .suggestions = isa::target_names()};
}

int run_command_line(const Command& program, int argc, char** argv) {
  // A write past the limit on file sizes then fails as any other. Children would inherit SIG_IGN.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status = parse_and_run(program, argc, argv);
    flush_standard_output();
    return status;
  } catch (const std::bad_alloc&) {
    return fail(program, "out of memory");
  } catch (const DiagnosedError& error) {
    return fail(error.diagnostic());
  } catch (const std::exception& error) {
    return fail(program, error.what());
  }
}

}  // namespace gcn

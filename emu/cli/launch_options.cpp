#include "emu/cli/launch_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "emu/launchfile/settings.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"

namespace gcn::cli {
namespace {

template <class Owner>
void add_setting_options(std::span<const emu::Setting<Owner>> settings, LaunchOptions& into,
                         std::vector<Option>& options) {
  for (const emu::Setting<Owner>& setting : settings) {
    const auto take = [&setting, &into](const std::string& text) {
      Owner trial;
      setting.take(trial, text);
      into.given.emplace_back(setting.key, text);
    };
    const bool is_target = setting.key == "mcpu";
    options.push_back({.names = std::string(setting.option),
                       .value = std::string(setting.value_name),
                       .help = std::string(setting.help),
                       .take = take,
                       .repeats = setting.form == emu::Setting<Owner>::Form::list && !is_target,
                       .suggestions = is_target ? isa::target_names() : std::vector<std::string>()});
  }
}

template <class Owner>
void apply_setting(std::span<const emu::Setting<Owner>> settings, std::string_view key,
                   const std::string& text, Owner& owner) {
  for (const emu::Setting<Owner>& setting : settings) {
    if (setting.key == key) setting.take(owner, text);
  }
}

/// A path on the command line starts at the working directory, and one in a launch file at that file.
std::string anchored(std::string_view key, const std::string& text) {
  if (key != "include" && key != "save" && key != "suppress") return text;
  const size_t path_begin = key == "save" ? text.find('=') + 1 : 0;
  return text.substr(0, path_begin) + std::filesystem::absolute(text.substr(path_begin)).string();
}

auto set_output_path(std::string& path) {
  return [&path](const std::string& text) {
    require_writable(text);
    path = text;
  };
}

}  // namespace

const std::string_view kLaunchHelp =
    "FILE is assembly (.s), OpenCL C (.cl), a code object, a launch file (.toml),\n"
    "or a HIP program, library or bundle.\n"
    "\n"
    "SPEC is one of these, where TYPE is i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64,\n"
    "or one of the narrow floats bf16 e4m3 e5m2 e4m3fnuz e5m2fnuz fp6 bf6 fp4:\n"
    "  TYPE:VALUE              u32:5, f32:1.5, or f32:1,2,3,4 for a vector\n"
    "  buf:TYPE:COUNT[:FILL]   zeros, or iota, random, undefined, a value or a list\n"
    "  buf:FILE.npy            a NumPy array\n"
    "  buf:TYPE:FILE           raw bytes\n"
    "  local:BYTES             dynamic LDS\n"
    "  bytes:HEX               a struct\n"
    "  null                    a null pointer\n"
    "\n"
    "Registers and LDS are those of the first wave of the first workgroup, when it ends.\n"
    "Add a type to see them as that: --print v2:f32.";

Option report_option(std::string& path) {
  return {"--report", "FILE.json", "Write the results as JSON", set_output_path(path)};
}

Option sarif_option(std::string& path) {
  return {"--sarif", "FILE.sarif", "Write the findings as SARIF 2.1.0", set_output_path(path)};
}

std::vector<Option> report_options(emu::ReportFiles& files) {
  return {report_option(files.json),
          sarif_option(files.sarif),
          {"--write-suppressions", "FILE", "Check, and list the findings in a file for --suppress",
           set_output_path(files.suppressions)}};
}

std::vector<Option> LaunchOptions::options() {
  std::vector<Option> all = {
      {.names = "FILE", .help = "What to run", .take = set_text(file), .required = true}};
  add_setting_options(emu::launch_settings(), *this, all);
  add_setting_options(emu::file_settings(), *this, all);
  all.push_back(
      {"--check", "", "Find races, stray accesses, missing waits and uninitialised reads", set_flag(check)});
  std::ranges::copy(report_options(report_files), std::back_inserter(all));
  return all;
}

std::vector<Option> LaunchOptions::options_named(std::initializer_list<std::string_view> names) {
  std::vector<Option> chosen = options();
  std::erase_if(chosen,
                [names](const Option& option) { return std::ranges::count(names, option.names) == 0; });
  return chosen;
}

emu::LaunchFile LaunchOptions::launch_file() const {
  const bool is_launch_file = to_lower(file).ends_with(".toml");
  emu::LaunchFile result =
      is_launch_file ? emu::read_launch_file(file) : emu::LaunchFile{.file = file, .launches = {{}}};
  result.check |= check || !report_files.suppressions.empty();
  for (const auto& [key, text] : given) {
    if (is_launch_file && key == "args") {
      throw InputError(fmt::format("--arg cannot go with a launch file: the arguments stand in {}", file));
    }
    if (key == "mcpu") result.targets.clear();
    const std::string value = is_launch_file ? anchored(key, text) : text;
    apply_setting(emu::file_settings(), key, value, result);
    // What is to be shown or saved is the end result.
    const size_t first = key == "print" || key == "save" ? result.launches.size() - 1 : 0;
    for (emu::LaunchSpec& launch : std::span(result.launches).subspan(first)) {
      apply_setting(emu::launch_settings(), key, value, launch);
    }
  }
  return result;
}

}  // namespace gcn::cli

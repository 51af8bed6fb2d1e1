#include "emu/host/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "emu/compile/toolchain.hpp"
#include "emu/launchfile/settings.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::host {

namespace {

std::vector<Option> common_options(emu::LaunchFile& common) {
  constexpr std::string_view kKeys[]{"cus",       "max-group-lds", "threads", "seed",
                                     "max-steps", "check-off",     "suppress"};
  std::vector<Option> options{target_option([&common](const std::string& name) { common.targets = {name}; })};
  for (const emu::Setting<emu::LaunchFile>& setting : emu::file_settings()) {
    if (std::find(std::begin(kKeys), std::end(kKeys), setting.key) == std::end(kKeys)) continue;
    options.push_back({std::string(setting.option), std::string(setting.value_name),
                       std::string(setting.help),
                       [&](const std::string& text) { setting.take(common, text); },
                       setting.form == emu::Setting<emu::LaunchFile>::Form::list});
  }
  return options;
}

}  // namespace

const isa::Target& Settings::target(const isa::Target& fallback) const {
  return common.targets.empty() ? fallback : isa::target_named(common.targets.front());
}

std::vector<Option> Settings::options() {
  std::vector<Option> all = common_options(common);
  all.insert(
      all.end(),
      {
          {"--global-mem", "BYTES", "The memory that the device reports; default 4 GiB, and for HIP 16",
           set_number(global_memory, uint64_t{1} << 20, emu::AddressSpace::kMaxRegionBytes)},
          {"--max-group-items", "N", "The largest workgroup that the device reports; default 256",
           set_number(max_group_items, 1, emu::kMaxGroupItems)},
          {"--pad-buffers", "BYTES", "Let kernels run this far past a buffer, as a card often does",
           set_number(buffer_padding, 0, 1U << 20)},
          {"--cl-options", "TEXT", "Build options to follow the program's own", set_text(build_options)},
          {"--check", "", "Look for races, stray accesses and uninitialised data", set_flag(common.check)},
          {"--profile", "", "Rank and profile the kernels when the program ends", set_flag(profile)},
          {"--html", "FILE", "Profile, and write it as one page with pictures", set_text(page_path)},
          {"--debug", "", "Build at -O0, and stop in the debugger at each launch", set_flag(debug)},
          {"--save-launch", "DIR", "Write each launch as a launch file, with its code and buffers",
           set_text(save_directory)},
          {"--save-limit", "N", "Save at most N launches of each kernel; default 64",
           set_number(saves_per_kernel, 1)},
          {"--kernel", "NAME", "Profile, debug and save only this kernel", set_text(kernel)},
          {"--report", "FILE", "Write findings and statistics as JSON", set_text(report_files.json)},
          {"--sarif", "FILE", "Write the findings as SARIF 2.1.0", set_text(report_files.sarif)},
          {"--write-suppressions", "FILE", "Check, and list the findings in a file for --suppress",
           set_text(report_files.suppressions)},
      });
  for (Option& option : terminal.options()) all.push_back(std::move(option));
  return all;
}

std::string variable_of(const Option& option) {
  std::string name = "GCNEMU_";
  for (const char c : split(option.names, ',').back().substr(2)) {
    name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  }
  return name;
}

bool is_output_variable(std::string_view name) {
  return name == "GCNEMU_REPORT" || name == "GCNEMU_SARIF" || name == "GCNEMU_WRITE_SUPPRESSIONS" ||
         name == "GCNEMU_HTML";
}

std::string value_for_variable(const Option& option, const std::string& text) {
  if (option.value.empty()) return "1";
  const bool is_path = (option.value == "FILE" || option.value == "DIR") && !text.empty() && text != "-";
  return is_path ? std::filesystem::absolute(text).string() : text;
}

Settings Settings::from_environment() {
  Settings settings;
  for (const Option& option : settings.options()) {
    const std::string text = emu::environment_variable(variable_of(option).c_str());
    if (text.empty() || (option.value.empty() && text == "0")) continue;
    try {
      if (option.value.empty() && text != "1") throw InputError("it must be 0 or 1");
      for (const std::string_view part : split(text, option.repeats ? '\n' : '\0'))
        option.take(value_for_variable(option, std::string(part)));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", variable_of(option), error.what()));
    }
  }
  settings.common.check |= !settings.report_files.suppressions.empty();
  if (!settings.debug && (settings.terminal.is_batch || !settings.terminal.commands.empty())) {
    throw InputError("--ex and --batch need --debug");
  }
  if (settings.debug && settings.wants_profile()) {
    throw InputError("--debug cannot go with --profile: what is run again would be counted again");
  }
  return settings;
}

}  // namespace gcn::host

#include "emu/launchfile/settings.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>

#include "isa/codec/target_id.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/support/error.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

using Text = const std::string&;
using Texts = std::vector<std::string>;

std::vector<uint64_t> parse_sizes(Text text, uint64_t least, uint64_t most) {
  std::vector<uint64_t> sizes;
  for (const std::string_view size : split(text, ',')) sizes.push_back(parse_unsigned(size, least, most));
  if (sizes.size() > 3) throw InputError(fmt::format("'{}' has more than three dimensions", text));
  return sizes;
}

Texts texts_of(Text text) { return text.empty() ? Texts() : Texts{text}; }
Texts texts_of(const std::vector<uint64_t>& sizes) {
  return texts_of(fmt::format("{}", fmt::join(sizes, ",")));
}
Texts texts_of(std::optional<uint32_t> number) { return number ? Texts{std::to_string(*number)} : Texts(); }
Texts texts_unless(uint64_t usual, uint64_t number) {
  return number == usual ? Texts() : Texts{std::to_string(number)};
}

using FileForm = Setting<LaunchFile>::Form;
constexpr auto kFileSettings = std::to_array<Setting<LaunchFile>>({
    {"mcpu", "--mcpu", "TARGET",
     "A gfx number or a chip name, perhaps with features as in gfx906:xnack-; default: the file's own, else "
     "gfx701",
     FileForm::list,
     [](LaunchFile& file, Text text) {
       isa::target_named(text);
       file.targets.push_back(text);
     },
     [](const LaunchFile& file) { return file.targets; }},
    {"mattr", "--mattr", "FEATURES", "Target features as llvm-mc takes them: -mattr=-xnack", FileForm::single,
     [](LaunchFile& file, Text text) {
       isa::TargetFeatures::parse_attributes(text);
       file.attributes = text;
     },
     [](const LaunchFile& file) { return texts_of(file.attributes); }},
    {"define", "-D", "NAME[=VALUE]", "Define a symbol or a macro for building FILE", FileForm::list,
     [](LaunchFile& file, Text text) { file.definitions.push_back(text); },
     [](const LaunchFile& file) { return file.definitions; }},
    {"include", "-I", "DIR", "Look for included files here too", FileForm::list,
     [](LaunchFile& file, Text text) { file.include_directories.push_back(text); },
     [](const LaunchFile& file) { return file.include_directories; }},
    {"opt-level", "-O", "LEVEL", "Build OpenCL C with -O0 to -O3; default 2, and 0 under debug",
     FileForm::single, [](LaunchFile& file, Text text) { file.optimisation = parse_unsigned(text, 0, 3); },
     [](const LaunchFile& file) { return texts_of(file.optimisation); }},
    {"cl-options", "--cl-options", "TEXT", "More options for building OpenCL C", FileForm::single,
     [](LaunchFile& file, Text text) { file.cl_options = text; },
     [](const LaunchFile& file) { return texts_of(file.cl_options); }},
    {"cus", "--cus", "N", "Compute units; default: those of the chip", FileForm::single,
     [](LaunchFile& file, Text text) {
       file.device.compute_units = parse_unsigned(text, 1, DeviceSettings::kMaxComputeUnits);
     },
     [](const LaunchFile& file) { return texts_of(file.device.compute_units); }},
    {"max-group-lds", "--max-group-lds", "BYTES",
     "The most LDS of a workgroup; default 32768 on gfx6 and gfx7, 163840 on gfx950, else 65536",
     FileForm::single,
     [](LaunchFile& file, Text text) { file.device.max_group_lds = parse_unsigned(text, 0, kLdsPoolBytes); },
     [](const LaunchFile& file) { return texts_of(file.device.max_group_lds); }},
    {"threads", "--threads", "N", "Host threads; default: one per core", FileForm::single,
     [](LaunchFile& file, Text text) {
       file.device.threads = parse_unsigned(text, 0, DeviceSettings::kMaxThreads);
     },
     [](const LaunchFile& file) { return texts_unless(0, file.device.threads); }},
    {"seed", "--seed", "N", "Seed of the garbage in fresh LDS and registers", FileForm::single,
     [](LaunchFile& file, Text text) { file.device.seed = parse_unsigned(text); },
     [](const LaunchFile& file) { return texts_unless(0, file.device.seed); }},
    {"max-steps", "--max-steps", "N", "Fault after N wave instructions, saying where each wave is",
     FileForm::single, [](LaunchFile& file, Text text) { file.device.max_steps = parse_unsigned(text); },
     [](const LaunchFile& file) { return texts_unless(UINT64_MAX, file.device.max_steps); }},
    {"check-off", "--check-off", "KIND,...", "Check for all but these kinds, such as hazard or *-race",
     FileForm::list,
     [](LaunchFile& file, Text text) {
       file.check = true;
       file.checks_off.push_back(text);
     },
     [](const LaunchFile& file) { return file.checks_off; }},
    {"suppress", "--suppress", "FILE", "Check, but leave out the findings that this file lists",
     FileForm::list,
     [](LaunchFile& file, Text text) {
       file.check = true;
       file.suppressions.push_back(text);
     },
     [](const LaunchFile& file) { return file.suppressions; }},
});

using LaunchForm = Setting<LaunchSpec>::Form;
constexpr auto kLaunchSettings = std::to_array<Setting<LaunchSpec>>({
    {"kernel", "--kernel", "NAME",
     "Needed only when the file has several; a C++ name may be plain or demangled", LaunchForm::single,
     [](LaunchSpec& launch, Text text) { launch.kernel = text; },
     [](const LaunchSpec& launch) { return texts_of(launch.kernel); }},
    {"global", "--global", "X[,Y[,Z]]", "Work-items in the grid; default: one workgroup", LaunchForm::sizes,
     [](LaunchSpec& launch, Text text) { launch.global = parse_sizes(text, 1, UINT32_MAX); },
     [](const LaunchSpec& launch) { return texts_of(launch.global); }},
    {"local", "--local", "X[,Y[,Z]]", "Work-items per workgroup; default: one wave of 64", LaunchForm::sizes,
     [](LaunchSpec& launch, Text text) { launch.local = parse_sizes(text, 1, UINT32_MAX); },
     [](const LaunchSpec& launch) { return texts_of(launch.local); }},
    {"offset", "--offset", "X[,Y[,Z]]", "Global offset", LaunchForm::sizes,
     [](LaunchSpec& launch, Text text) { launch.offset = parse_sizes(text, 0, UINT64_MAX); },
     [](const LaunchSpec& launch) { return texts_of(launch.offset); }},
    {"lds", "--lds", "BYTES", "Dynamic LDS per workgroup, on top of the kernel's own", LaunchForm::single,
     [](LaunchSpec& launch, Text text) { launch.lds = parse_unsigned(text, 0, UINT32_MAX); },
     [](const LaunchSpec& launch) { return texts_unless(0, launch.lds); }},
    {"cooperative", "--cooperative", "",
     "Let the kernel wait for its whole grid, which must be resident at once", LaunchForm::flag,
     [](LaunchSpec& launch, Text text) { launch.is_cooperative = text != "false"; },
     [](const LaunchSpec& launch) { return texts_of(launch.is_cooperative ? "true" : ""); }},
    {"args", "--arg", "SPEC", "One per kernel argument, in order", LaunchForm::list,
     [](LaunchSpec& launch, Text text) { launch.arguments.push_back(text); },
     [](const LaunchSpec& launch) { return launch.arguments; }},
    {"print", "--print", "WHAT", "Show argN, an argument's name, vN, sN, vcc, exec, scc, m0 or lds",
     LaunchForm::list, [](LaunchSpec& launch, Text text) { launch.print.push_back(text); },
     [](const LaunchSpec& launch) { return launch.print; }},
    {"save", "--save", "argN=FILE", "Write a buffer to a .npy file, or to any other as raw bytes",
     LaunchForm::list,
     [](LaunchSpec& launch, Text text) {
       const size_t equals = text.find('=');
       if (equals == std::string::npos || equals + 1 == text.size()) {
         throw InputError(fmt::format("'{}' must be like arg0=out.npy", text));
       }
       launch.save.push_back(text);
     },
     [](const LaunchSpec& launch) { return launch.save; }},
});

}  // namespace

std::span<const Setting<LaunchFile>> file_settings() { return kFileSettings; }
std::span<const Setting<LaunchSpec>> launch_settings() { return kLaunchSettings; }

}  // namespace gcn::emu

// What a driver can be told. Each setting is an option of `gcnemu exec`, and reaches the driver as an
// environment variable: --max-group-lds is GCNEMU_MAX_GROUP_LDS.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/compile/compiler.hpp"
#include "emu/debug/terminal/options.hpp"
#include "emu/launchfile/launch_file.hpp"
#include "emu/report/report_files.hpp"
#include "isa/command/command.hpp"

namespace gcn::host {

struct Settings {
  /// Those that a launch file has too: the target, the device and the checks.
  emu::LaunchFile common;
  std::optional<uint64_t> global_memory;
  /// By default what clang compiles a kernel for, and what AMD's drivers gave.
  uint32_t max_group_items = emu::GroupFreedom::kUsualMaxItems;
  /// Bytes after each buffer that kernels can reach without a fault.
  uint32_t buffer_padding = 0;
  std::string build_options;

  bool profile = false;
  std::string page_path;
  bool debug = false;
  debug::TerminalOptions terminal{.is_in_host = true};
  std::string save_directory;
  uint32_t saves_per_kernel = 64;
  /// Empty for all.
  std::string kernel;
  emu::ReportFiles report_files;

  const isa::Target& target(const isa::Target& fallback = isa::default_target()) const;
  /// OpenCL programs size their work by it, and HIP programs count on what a recent card has.
  uint64_t global_memory_for_opencl() const { return global_memory.value_or(uint64_t{4} << 30); }
  uint64_t global_memory_for_hip() const { return global_memory.value_or(uint64_t{16} << 30); }
  bool wants_profile() const { return profile || !page_path.empty(); }
  /// They write into this object.
  std::vector<Option> options();
  /// Throws InputError, naming the variable.
  static Settings from_environment();
};

std::string variable_of(const Option& option);
/// Whether it names a report or the page.
bool is_output_variable(std::string_view name);
/// The option's value as a variable holds it. A path is made absolute, since the host may change directory.
std::string value_for_variable(const Option& option, const std::string& text);

}  // namespace gcn::host

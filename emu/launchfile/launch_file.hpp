// Launches as the user wrote them, on the command line or in a file. See docs/launch-files.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emu/report/report.hpp"
#include "emu/runtime/device.hpp"
#include "emu/runtime/image.hpp"

namespace gcn::emu {

struct ImageSpec {
  ImageLayout layout;
  /// A `buf:` spec or `@buffer` that holds the pixels. Empty for zeros.
  std::string data;
};

struct ExpectedValues {
  /// What `--print` takes.
  std::string what;
  /// Unless it is a list: one number that all elements must have, or the name of a .npy file.
  std::vector<std::string> texts;
  bool is_list = false;
};

/// The golden output of one launch.
struct Expectation {
  Status status = Status::ok;
  std::set<FindingKind> findings;
  /// Text that the message of some finding must hold.
  std::string message;
  std::string printed;
  std::vector<ExpectedValues> values;
};

struct LaunchSpec {
  /// Empty for the file that all launches share.
  std::filesystem::path file;
  std::string kernel;
  /// Each has one to three numbers, or none for its default.
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  uint32_t lds = 0;
  bool is_cooperative = false;
  /// What `--arg` takes; `null`; `@NAME` of a buffer, image or sampler; or `@NAME+OFFSET:BYTES` of a buffer.
  std::vector<std::string> arguments;
  std::vector<std::string> print;
  /// WHAT=FILE
  std::vector<std::string> save;
  std::optional<Expectation> expect;
};

/// What the device and the program held when a launch was saved.
struct SavedState {
  /// The launches before it, on which its garbage depends.
  uint64_t launches = 0;
  std::optional<uint64_t> code_address;
  /// Whether the program's init kernels had run.
  bool is_initialised = false;
  /// The .npy files of the program's memory and of GDS. Empty for what loading gives.
  std::string image;
  std::string gds;
};

struct LaunchFile {
  static constexpr int kVersion = 1;

  /// Where it was read from, which relative paths start at. Empty for the command line.
  std::filesystem::path path;
  std::filesystem::path file;
  /// `gcnemu test` runs on each; the other verbs on the first. Empty for the file's own.
  std::vector<std::string> targets;
  /// Features for all of them, as in -mattr.
  std::string attributes;
  std::vector<std::string> definitions;
  std::vector<std::string> include_directories;
  std::optional<unsigned> optimisation;
  std::string cl_options;
  DeviceSettings device;
  bool check = false;
  /// Kinds of findings, and suppression files. Each of them sets `check` too.
  std::vector<std::string> checks_off;
  std::vector<std::string> suppressions;
  /// How far a float may be from the expected one, relative to it.
  double tolerance = 0;

  /// `buf:` specs by name.
  std::map<std::string, std::string> buffers;
  /// Of those buffers that must lie at a given guest address.
  std::map<std::string, uint64_t> addresses;
  std::optional<SavedState> state;
  std::map<std::string, ImageSpec> images;
  std::map<std::string, SamplerState> samplers;
  std::vector<LaunchSpec> launches;

  std::filesystem::path resolve(const std::filesystem::path& relative) const {
    return path.parent_path() / relative;
  }
};

/// Both throw InputError, with the line, for bad syntax, an unknown key or a value of the wrong type.
LaunchFile read_launch_file(const std::filesystem::path& path);
LaunchFile parse_launch_file(const std::string& source, const std::filesystem::path& path);
std::string to_toml(const LaunchFile& file);

/// The text of a launch file with a new expectation for one of its launches, and all else as it was.
std::string replace_expectation(const std::string& text, size_t index, const Expectation& expectation);

}  // namespace gcn::emu

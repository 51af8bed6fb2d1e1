#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emu/launchfile/argument_spec.hpp"
#include "emu/launchfile/build.hpp"
#include "emu/launchfile/launch_file.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::emu {

/// The programs of a launch file, built for its first target.
struct BuiltPrograms {
  /// Null if a source has errors.
  const isa::Target* target = nullptr;
  /// One per launch.
  std::vector<std::shared_ptr<const Program>> programs;
  std::string messages;
  /// Those that the sources include.
  std::vector<std::filesystem::path> files_read;

  bool succeeded() const { return target != nullptr; }
};

BuiltPrograms build_programs(const LaunchFile& file, bool colour = false);

/// The shape that a launch asks for, with defaults for what it leaves out.
LaunchShape shape_of(const LaunchSpec& spec, const isa::Kernel& kernel);

/// A launch file made real: a device with its modules and shared buffers. All throws InputError for a
/// bad spec. A new set starts afresh, with the same garbage.
class LaunchSet {
 public:
  LaunchSet(LaunchFile file, const BuiltPrograms& built);

  const LaunchFile& file() const { return file_; }
  Device& device() { return device_; }

  /// Sets up one of file().launches. The one before must have run.
  Launch& prepare(size_t index);
  /// Runs the programs' fini kernels, after the last launch. A saved launch has none: its program went on.
  LaunchResult unload();
  /// For the launch last prepared: throws now what `read` would throw after it has run.
  void check_readable(const std::string& what) const;
  /// What `--print` takes, or the name of a shared buffer or image. Nothing for the registers or the
  /// LDS of a wave that never ended.
  std::optional<NamedValues> read(const std::string& what, const LaunchResult& result) const;
  /// Whether `read` needs the first wave of the result, for its registers or its LDS.
  bool is_read_from_wave(const std::string& what) const { return is_in_wave(find(what)); }
  /// Null unless that is an argument, or a shared buffer or image.
  /// Null stands for a name that is no argument's.
  static bool is_in_wave(const TypedArgument* typed);
  const TypedArgument* find(const std::string& what) const;
  const std::vector<TypedArgument>& arguments() const { return arguments_; }

 private:
  TypedArgument make(const std::string& spec, uint64_t seed, std::optional<uint64_t> address = std::nullopt);
  TypedArgument make_buffer(const std::string& spec, const std::string& name);
  TypedArgument make_image(const std::string& name, const ImageSpec& image);
  void restore(const SavedState& state);
  void share(const std::string& name, TypedArgument typed);

  LaunchFile file_;
  Device device_;
  std::vector<std::shared_ptr<Module>> modules_;
  std::map<std::string, TypedArgument> shared_;
  std::vector<TypedArgument> arguments_;
  std::optional<Launch> launch_;
};

}  // namespace gcn::emu

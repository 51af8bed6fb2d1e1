#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/runtime/argument_spec.hpp"
#include "emu/runtime/build.hpp"
#include "emu/runtime/launch.hpp"
#include "emu/runtime/launch_file.hpp"

namespace gcn::emu {

/// The programs of a launch file, built for its first target.
struct BuiltPrograms {
  /// Null if a source has errors.
  const isa::Target* target = nullptr;
  /// One per launch.
  std::vector<std::shared_ptr<const Program>> programs;
  std::string messages;

  bool succeeded() const { return target != nullptr; }
};

BuiltPrograms build_programs(const LaunchFile& file, bool colour = false);

/// The shape that a launch asks for, with defaults for what it leaves out.
LaunchShape shape_of(const LaunchSpec& spec, const isa::Kernel& kernel);

/// A launch file made real: a device with its modules and shared buffers. All throws InputError for a
/// bad spec. A new session starts afresh, with the same garbage.
class Session {
 public:
  Session(LaunchFile file, const BuiltPrograms& built);

  const LaunchFile& file() const { return file_; }
  Device& device() { return device_; }

  /// Sets up one of file().launches. The one before must have run.
  Launch& prepare(size_t index);
  /// For the launch last prepared: throws now what `read` would throw after it has run.
  void check_readable(const std::string& what) const;
  /// What `--print` takes, or the name of a shared buffer or image.
  NamedValues read(const std::string& what, const LaunchResult& result) const;
  /// The buffers of that launch, named `argN`.
  std::vector<std::pair<std::string, TypedArgument>> buffers() const;

 private:
  TypedArgument make(const std::string& spec, uint64_t salt);
  std::optional<TypedArgument> find_argument(const std::string& what) const;

  LaunchFile file_;
  Device device_;
  std::vector<std::shared_ptr<Module>> modules_;
  std::map<std::string, TypedArgument> shared_;
  std::vector<TypedArgument> arguments_;
  std::optional<Launch> launch_;
};

}  // namespace gcn::emu

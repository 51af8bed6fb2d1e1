// The settings that the command line and launch files share: `--max-steps N` is `max-steps = N`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/launchfile/launch_file.hpp"

namespace gcn::emu {

/// `Owner` is LaunchFile or LaunchSpec.
template <class Owner>
struct Setting {
  enum class Form : uint8_t {
    single,
    /// A repeated option, and in a file a list.
    list,
    /// X[,Y[,Z]], and in a file a list of numbers.
    sizes,
    /// An option with no value, and in a file true or false. `take` gets "false" or anything else.
    flag,
  };

  std::string_view key;
  std::string_view option;
  std::string_view value_name;
  std::string_view help;
  Form form = Form::single;
  /// Sets it, or for a list adds to it. Throws InputError for a bad value.
  void (*take)(Owner& owner, const std::string& text) = nullptr;
  /// What `take` would have to get; nothing while it has its default.
  std::vector<std::string> (*texts)(const Owner& owner) = nullptr;
};

std::span<const Setting<LaunchFile>> file_settings();
std::span<const Setting<LaunchSpec>> launch_settings();

}  // namespace gcn::emu

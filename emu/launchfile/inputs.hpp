#pragma once

#include <filesystem>
#include <vector>

#include "emu/launchfile/launch_file.hpp"

namespace gcn::emu {

/// The launch file itself, and each source, suppression file and file of data that it names. Some of the
/// paths may be of no file.
std::vector<std::filesystem::path> files_named_by(const LaunchFile& file);

}  // namespace gcn::emu

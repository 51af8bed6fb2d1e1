// Compares what a launch gave with what its launch file expects.
#pragma once

#include <string>
#include <vector>

#include "emu/launchfile/launch_set.hpp"

namespace gcn::cli {

/// A launch that has just run.
struct FinishedLaunch {
  const emu::LaunchSet& launch_set;
  size_t index = 0;
  const emu::LaunchResult& result;
  /// The arguments whose buffers it changed.
  std::vector<size_t> changed;
};

/// One text per difference. A launch that expects nothing has only to end with the status ok.
std::vector<std::string> differences(const FinishedLaunch& launch);

/// An expectation that the launch meets. It has the values that the old one and `print` name, or else the
/// buffers that changed. Large ones, and those that were in a .npy file, are written to one.
emu::Expectation record_expectation(const FinishedLaunch& launch);

}  // namespace gcn::cli

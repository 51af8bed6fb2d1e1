// Runs the program of `gcnemu exec`, and stands in for it: signals are passed on, and its status comes back.
#pragma once

#include <string>
#include <vector>

#include "emu/host/collector.hpp"

namespace gcn::cli {

/// Collects until the program has ended, and so has every process of it that uses the emulator. Gives its
/// exit status, or 128 plus the signal that ended it. Throws InputError if it cannot start.
int run_host_process(std::vector<std::string> command, host::Collector& collector);

}  // namespace gcn::cli

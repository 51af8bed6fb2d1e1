// The adapter's side of debugging an application. See editor.hpp for the other.
#pragma once

#include <string>
#include <vector>

#include "emu/debug/dap/connection.hpp"

namespace gcn::debug::dap {

/// Whether the file, or the one of that name on PATH, is a program of the host's or a script.
bool is_application(const std::string& program);

/// Runs `command` and passes on what it prints, and all messages between its debugger and the client. It
/// answers `launch`, or throws Error. Gives the exit status.
int relay_application(Connection& client, const std::vector<std::string>& command,
                      const Json& initialize_arguments, const ClientRequest& launch);

}  // namespace gcn::debug::dap

// The debugger in an application that `gcnemu dap` has started. The adapter passes the editor's requests on
// to it through a pair of named pipes.
#pragma once

#include <filesystem>

#include "emu/debug/session/debugger.hpp"

namespace gcn::debug::dap {

/// It names the directory that has the three files below.
inline constexpr const char* kEditorVariable = "GCNEMU_EDITOR";
inline constexpr const char* kRequestPipe = "requests";
inline constexpr const char* kAnswerPipe = "answers";
/// The process that removes it is the one that is debugged.
inline constexpr const char* kEditorClaim = "claim";

/// It claims the editor at the first launch. If another process has done so, the launches just run.
Debugger::FrontEnd editor_front_end(const std::filesystem::path& directory);

}  // namespace gcn::debug::dap

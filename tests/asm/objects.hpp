// Compares what gcnas writes with what LLVM's tools write.
#pragma once

#include <string>
#include <vector>

#include "tests/support/programs.hpp"

namespace gcn::test {

// Runs one of LLVM's programs in the workspace, and fails the test unless it succeeds in silence.
std::string run_tool(const Workspace& workspace, const std::vector<std::string>& command);

// For the chip that the source names, or else gfx900.
ProcessResult run_llvm_mc(const Workspace& workspace, const std::string& source, const std::string& object);
ProcessResult run_gcnas(const Workspace& workspace, const std::string& source,
                        std::vector<std::string> options);

// Of a relocatable object: its flags, sections, symbols and relocations, one a line, in a fixed order.
std::vector<std::string> object_facts(const Workspace& workspace, const std::string& object);
// The rows of the line table and the unwinding rules, which two writers may encode differently.
std::vector<std::string> debug_facts(const Workspace& workspace, const std::string& object);

// The first few facts that only one side has. Empty if there is none.
std::string differences(const std::vector<std::string>& ours, const std::vector<std::string>& theirs);

}  // namespace gcn::test

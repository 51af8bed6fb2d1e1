// Just enough reading of LLVM's textual IR, as clang prints it, to take facts from it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::emu::ir {

/// Without indentation.
std::vector<std::string_view> lines_of(std::string_view module);

/// What follows the first `marker`; empty if there is none.
std::string_view after(std::string_view text, std::string_view marker);
/// The decimal number that follows the first `marker`; 0 if there is none.
uint64_t number_after(std::string_view text, std::string_view marker);
/// The identifier or quoted string that `text` starts with, without quotes and escapes.
std::string leading_name(std::string_view text);

void replace_all(std::string& text, std::string_view from, std::string_view to);

}  // namespace gcn::emu::ir

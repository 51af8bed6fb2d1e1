// Source that a host program gave as a string, and that is in no file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "emu/compile/facts.hpp"

namespace gcn::emu {

/// Such as "program-1f3a09c2.cl". Findings name it, so different texts get different names.
std::string name_for_string(std::string_view text);

/// A path by which users can open the file `name` of a program. If that came as a string, or as a header
/// with one, this writes a copy that stays. Otherwise, or if nothing can be written, it is `name`.
std::filesystem::path openable_path(const ProgramFacts& facts, const std::string& name);

}  // namespace gcn::emu

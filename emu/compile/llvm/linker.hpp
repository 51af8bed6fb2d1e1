#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "emu/compile/llvm/build_log.hpp"

namespace gcn::compiler {

/// Makes a relocatable object loadable, with lld.
std::vector<uint8_t> link_code_object(std::string_view object, BuildLog& log);

}  // namespace gcn::compiler

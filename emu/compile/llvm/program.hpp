#pragma once

#include <cstdint>
#include <vector>

#include "emu/compile/llvm/front_end.hpp"

namespace gcn::compiler {

/// From the unoptimised IR of a whole program to a loadable code object with its facts.
std::vector<uint8_t> make_code_object(llvm::Module& module, const emu::CompileJob& job, FrontEnd& front_end,
                                      BuildLog& log);

}  // namespace gcn::compiler

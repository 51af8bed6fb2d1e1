#include "emu/semantics/vector/compare_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu {

void add_compare_loops(LoopTable& table) { lane::bind_compare_operations(table); }

}  // namespace gcn::emu

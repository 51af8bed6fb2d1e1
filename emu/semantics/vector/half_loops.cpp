#include "emu/semantics/vector/half_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

void gcn::emu::add_half_loops(LoopTable& table) { lane::bind_half_operations(table); }

#include "emu/semantics/vector/integer_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

void gcn::emu::add_integer_loops(LoopTable& table) { lane::bind_integer_operations(table); }

#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu {
namespace {

struct LoopTables {
  LoopTable plain;
  LoopTable saturating;

  LoopTables() {
    add_integer_loops(plain);
    add_compare_loops(plain);
    add_float_loops(plain);
    add_half_loops(plain);
    add_graphics_loops(plain);
    add_saturating_loops(plain, saturating);
    add_cdna_loops(plain);
  }
};

const LoopTables& loop_tables() {
  static const LoopTables tables;
  return tables;
}

}  // namespace

const LaneLoops& loops_of(isa::Op op) { return loop_tables().plain[op]; }
const LaneLoops& saturating_loops_of(isa::Op op) { return loop_tables().saturating[op]; }

}  // namespace gcn::emu

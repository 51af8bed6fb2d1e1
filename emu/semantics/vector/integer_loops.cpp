#include "emu/semantics/vector/integer_operations.hpp"
#include "emu/semantics/vector/loop_table.hpp"

namespace gcn::emu::lane {
namespace {

template <class Extend>
void bind_16_bit_choices(LoopTable& table, Extend extend, isa::Op min3, isa::Op max3, isa::Op med3) {
  using Ternary = uint32_t(uint32_t, uint32_t, uint32_t);
  table.bind_rare<Ternary>(min3, in_16_bits(extend, of_three(kMin)));
  table.bind_rare<Ternary>(max3, in_16_bits(extend, of_three(kMax)));
  table.bind_rare<Ternary>(med3, in_16_bits(extend, kMedian));
}

}  // namespace
}  // namespace gcn::emu::lane

void gcn::emu::add_integer_loops(LoopTable& table) {
  using enum isa::Op;
  lane::bind_integer_operations(table);
  lane::bind_16_bit_choices(table, lane::kZeroExtend16, v_min3_u16, v_max3_u16, v_med3_u16);
  lane::bind_16_bit_choices(table, lane::kSignExtend16, v_min3_i16, v_max3_i16, v_med3_i16);
}

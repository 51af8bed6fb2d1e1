// Compiled code passes the turn among waves itself, and must keep the interpreter's order.

#include <catch2/catch.hpp>

#include "tests/emu/semantics/proof/engines.hpp"

namespace gcn::test {
namespace {

// Each wave draws tickets, whose numbers show the order. Some end early, wait at another barrier, or outlast
// their own turn or their group's.
constexpr const char* kTickets = R"(
kernel void tickets(global const ulong4* inputs, global ulong* results) {
  volatile global uint* next = (volatile global uint*)inputs + 6;
  const uint wave = get_local_id(0) / 64, group = get_group_id(0);
  const bool draws = get_local_id(0) % 64 == 1;
  ulong history = 0;
  for (uint round = 0; round < (group % 8 == 7 ? 3000 : 5); ++round) {
    if (draws) history = history * 31 + atomic_inc(next);
    if (group % 8 == 1 && round == wave) break;
    if (group % 8 == 2 && wave == 1) for (int spin = 0; spin < 3000; ++spin) history = history * history + 1;
    if (group % 8 == 3 && __builtin_amdgcn_readfirstlane(wave) == round) {
      __asm__ volatile("s_barrier\ns_nop 1");
    } else {
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  results[get_global_id(0)] = history;
})";

TEST_CASE("Waves take their turns in the same order on every engine") {
  const unsigned group_size = GENERATE(64, 128, 256);
  const ItemKernel kernel{build_for("gfx701", kTickets, "tickets.cl"), "tickets", 1, group_size};
  const std::vector<uint64_t> results =
      run_on_every_engine(kernel, std::vector<ItemInput>(size_t{24} * group_size));
  CHECK(results[group_size + 1] != results[2 * group_size + 1]);
}

}  // namespace
}  // namespace gcn::test

#include <fmt/core.h>
#include <malloc.h>

#include <catch2/catch.hpp>

#include "emu/check/checker.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::test {
namespace {

/// Measures the heap at the end of a launch, when earlier tools have freed their memory and later ones not.
class HeapGauge final : public emu::Tool {
 public:
  std::vector<emu::Finding> end(emu::Launch& /*launch*/, emu::Execution& /*execution*/) override {
    const struct mallinfo2 heap = mallinfo2();
    in_use = heap.uordblks + heap.hblkhd;
    return {};
  }

  size_t in_use = 0;
};

}  // namespace

TEST_CASE("scattered accesses take at most four bytes of shadow memory for each byte touched") {
  constexpr unsigned kItems = 1 << 20;
  // Each work-item updates one dword of its own, twice: far from its neighbours', or a column of a matrix.
  const std::string place =
      GENERATE("s_mov_b32 s5, 2654435761\nv_mul_lo_u32 v1, v0, s5",
               "v_lshlrev_b32 v1, 10, v0\nv_lshrrev_b32 v2, 10, v0\nv_or_b32 v1, v1, v2");
  const std::string source = fmt::format(R"(
    s_load_dwordx2 s[8:9], s[0:1], 0
    v_lshl_or_b32 v0, s2, 8, v0
    {}
    v_and_b32 v1, {}, v1
    v_lshlrev_b32 v1, 2, v1
    s_waitcnt lgkmcnt(0)
    global_load_dword v2, v1, s[8:9]
    s_waitcnt vmcnt(0)
    v_add_u32 v2, 1, v2
    global_store_dword v1, v2, s[8:9]
    global_store_dword v1, v0, s[8:9])",
                                         place, kItems - 1);
  HeapGauge with_checker;
  HeapGauge without_checker;
  check::Checker checker;
  const KernelRun run = run_assembly(source, {.target = "gfx900",
                                              .global = {kItems},
                                              .local = {256},
                                              .arguments = {fmt::format("buf:u32:{}", kItems)},
                                              .device = {.threads = GENERATE(1U, 4U)},
                                              .tools = {&with_checker, &checker, &without_checker}});
  INFO(run.messages());
  CHECK(run.kinds().empty());
  const size_t shadow = with_checker.in_use - without_checker.in_use;
  CHECK(shadow > kItems);
  CHECK(shadow <= size_t{4} * 4 * kItems);
}

}  // namespace gcn::test

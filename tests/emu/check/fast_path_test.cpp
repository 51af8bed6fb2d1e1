// Random programs that are full of faults, checked with the fast path and without it.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "emu/check/checker.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "isa/codec/target_names.hpp"
#include "tests/emu/check/finding_summary.hpp"
#include "tests/support/kernel_run.hpp"

namespace gcn::test {
namespace {

/// v1 is the lane, v2 and v3 are addresses, v4 to v11 data, s10 the wave's number in the grid, and s12 the
/// round.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    text_ =
        ".lds first, 1024\n.lds second, 1024\n"
        "s_load_dwordx2 s[8:9], s[0:1], 0\nv_readfirstlane_b32 s10, v0\ns_lshr_b32 s10, s10, 6\ns_mul_i32 "
        "s11, s2, 3\n"
        "s_add_u32 s10, s10, s11\nv_and_b32 v1, 63, v0\ns_mov_b32 s12, 0\n";
    for (unsigned data = 4; data < 12; ++data) {
      if (!one_in(12)) text_ += fmt::format("v_mov_b32 v{}, {}\n", data, pick({"1", "1", "2", "v0"}));
    }
    if (!one_in(4)) fill_lds();
    set_address(2);
    set_address(3);
    text_ += "s_waitcnt 0\nround:\n";
    for (unsigned count = 4 + below(12); count > 0; --count) add_step();
    text_ += "s_add_u32 s12, s12, 1\ns_cmp_lt_u32 s12, 3\ns_cbranch_scc1 round\n";
  }

  const std::string& text() const { return text_; }

 private:
  // Each draw is a statement of its own, since compilers evaluate arguments in different orders.
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  bool one_in(unsigned count) { return below(count) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<unsigned>(choices.size()))];
  }

  void fill_lds() {
    text_ += "v_lshlrev_b32 v2, 2, v1\n";
    for (unsigned offset = 0; offset < 2048; offset += 256)
      text_ += fmt::format("ds_write_b32 v2, v1 offset:{}\n", offset);
    text_ += "s_waitcnt 0\ns_barrier\n";
  }

  void set_address(unsigned vgpr) {
    text_ += fmt::format("v_mul_u32_u24 v{}, {}, v1\n", vgpr, pick({0, 1, 4, 4, 4, 8, 16, 148, 260}));
    text_ += fmt::format("s_mul_i32 s11, s10, {}\n", pick({0, 4, 256, 256, 512}));
    text_ += fmt::format("s_mul_i32 s13, s12, {}\ns_add_u32 s11, s11, s13\n", pick({0, 0, 4, 256}));
    text_ += fmt::format("v_add_u32 v{0}, s11, v{0}\nv_and_b32 v{0}, {1}, v{0}\n", vgpr,
                         pick({255, 1023, 1023, 2047, 8191}));
  }

  void add_access() {
    static const std::vector<std::string_view> kForms = {
        "ds_read_b32 v{0}, v{2} offset:{3}",
        "ds_read_b32 v{0}, v{2} offset:{3}\nds_read_b32 v{1}, v{2} offset:256",
        "ds_read_u8 v{0}, v{2} offset:{3}",
        "ds_read_b64 v[{0}:{1}], v{2} offset:{3}",
        "ds_read2_b32 v[{0}:{1}], v{2} offset1:3",
        "ds_write_b32 v{2}, v{0} offset:{3}",
        "ds_write_b16 v{2}, v{0} offset:{3}",
        "ds_write_b64 v{2}, v[{0}:{1}] offset:{3}",
        "ds_write2_b32 v{2}, v{0}, v{1} offset1:1",
        "ds_add_u32 v{2}, v{0} offset:{3}",
        "ds_add_rtn_u32 v{1}, v{2}, v{0} offset:{3}",
        "global_load_dword v{0}, v{2}, s[8:9] offset:{3}",
        "global_load_ushort v{0}, v{2}, s[8:9] offset:{3}",
        "global_load_dwordx2 v[{0}:{1}], v{2}, s[8:9] offset:{3}",
        "global_store_dword v{2}, v{0}, s[8:9] offset:{3}",
        "global_store_byte v{2}, v{0}, s[8:9] offset:{3}",
        "global_store_dwordx2 v{2}, v[{0}:{1}], s[8:9] offset:{3}",
        "global_atomic_add v{2}, v{0}, s[8:9] offset:{3}",
        "s_load_dword s14, s[8:9], {3}",
    };
    const std::string_view form = kForms[below(static_cast<unsigned>(kForms.size()))];
    const unsigned data = 4 + below(7);
    const unsigned address = 2 + below(2);
    text_ += fmt::format(fmt::runtime(form), data, data + 1, address, pick({0, 0, 4, 8, 256, 1024})) + "\n";
    if (!one_in(5))
      text_ += pick({"s_waitcnt 0\n", "s_waitcnt 0\n", "s_waitcnt vmcnt(1)\n", "s_waitcnt lgkmcnt(1)\n"});
  }

  void add_arithmetic() {
    const std::string_view form = pick(
        {"v_add_f32 v{0}, v{1}, v{0}", "v_mov_b32 v{0}, v{1}", "v_and_b32 v{0}, 1, v{1}",
         "v_mov_b32 v{0}, s12", "v_cmp_gt_u32 vcc, 9, v1\nv_cndmask_b32 v{0}, 1, v{1}, vcc",
         "v_mov_b32 v{0}, v{1} row_shr:1", "s_nop 4\nv_mov_b32 v{0}, v{1} row_shl:2 bound_ctrl:1",
         "v_readfirstlane_b32 s14, v{1}\nv_mov_b32 v{0}, s14", "ds_bpermute_b32 v{0}, v2, v{1}\ns_waitcnt 0",
         "ds_swizzle_b32 v{0}, v{1} offset:0x41f\ns_waitcnt 0", "v_add_u16 v{0}, 1, v{1}",
         "v_mad_u16 v{0}, v{1}, 2, 1", "v_cmp_gt_u32 vcc, 9, v1\nv_div_fmas_f32 v{0}, v1, v1, v1"});
    const unsigned result = 4 + below(8);
    text_ += fmt::format(fmt::runtime(form), result, 4 + below(8)) + "\n";
  }

  /// Hot enough to get a guard of its own. One step runs only in late rounds, and in other lanes than the
  /// rest.
  void add_loop() {
    const std::string label = fmt::format("loop{}", text_.size());
    text_ += pick({"", "global_load_dword v7, v2, s[8:9]\n"});
    text_ += fmt::format("s_mov_b32 s18, 0\n{0}:\ns_cmp_lt_u32 s18, {1}\ns_cbranch_scc1 {0}_end\n", label,
                         pick({0, 90}));
    text_ += pick({"", "s_or_b32 exec_lo, exec_lo, 6\n"});
    add_arithmetic();
    text_ += pick({"", "", "s_waitcnt 0\n"});
    text_ +=
        fmt::format("{0}_end:\ns_add_u32 s18, s18, 1\ns_cmp_lt_u32 s18, 100\ns_cbranch_scc1 {0}\n", label);
  }

  /// A step or two in fewer lanes, or in none, and a use of their results in all.
  void add_detour() {
    text_ += fmt::format("global_load_dword v4, v2, s[8:9]\ns_and_saveexec_b64 s[16:17], {}\n", pick({0, 6}));
    text_ += pick({"global_load_dword v5, v3, s[8:9]\n", "v_readfirstlane_b32 s14, v12\n"});
    text_ += fmt::format("s_mov_b64 exec, s[16:17]\n{}", pick({"", "s_waitcnt 0\n"}));
    text_ += fmt::format("v_add_u32 v6, {}, v4\n", pick({"1", "s14"}));
  }

  void add_step() {
    switch (below(11)) {
      case 0: text_ += one_in(4) ? "s_barrier\n" : "s_waitcnt 0\ns_barrier\n"; break;
      case 1:
        text_ +=
            fmt::format("s_bitcmp1_b32 {}, s10\ns_cselect_b64 exec, -1, 0\n", pick({1, 2, 9, 0x3f, 0x3f}));
        break;
      case 2: text_ += fmt::format("s_mov_b32 exec_lo, {}\n", pick({-1, 1, 0xff00, 0x55555555})); break;
      case 10: one_in(3) ? add_loop() : add_detour(); break;
      case 3: set_address(2 + below(2)); break;
      case 4:
      case 5: add_arithmetic(); break;
      default: add_access();
    }
  }

  std::mt19937 random_;
  std::string text_;
};

/// A kernel whose lanes now and then race, stray, or miss a barrier. Each step has a line. With many rounds,
/// sites show more patterns of lanes than the checker learns.
class RandomSource {
 public:
  /// One wave has no s_barrier.
  static unsigned items_of(unsigned seed) { return seed % 5 == 0 ? 64 : 128; }

  explicit RandomSource(unsigned seed) : random_(seed), has_many_rounds_(seed % 2 == 0) {
    text_ = fmt::format(R"(__attribute__((reqd_work_group_size({}, 1, 1)))
      kernel void k{}(global uint* g, local uint* extra, global uint* in) {{
        local uint l[512];
        uint x = get_local_id(0), v = g[512 + x];
        for (uint k = x; k < 512; k += get_local_size(0)) l[k] = extra[k % 256] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = 0; step < g[512 + {}] - 512; ++step) {{
          const uint round = step % 3;
          const bool some = ((x + 64 * step) * (x + 77) * 2654435761u >> 31) != 0;
      )",
                        items_of(seed), seed, has_many_rounds_ ? 60 : 3);
    for (unsigned count = 2 + random_() % (has_many_rounds_ ? 2 : 6); count > 0; --count) add_step();
    text_ += "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n}\ng[768 + x] = v;\n}\n";
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view pick(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  void add_step() {
    const std::string_view condition =
        has_many_rounds_ ? pick({"some", "some", "!some", "some && x % 2"})
                         : pick({"1", "1", "1", "x % 2", "x % 64 < 32", "x < 64", "some", "x == 5"});
    const std::string_view array = pick({"l", "l", "l", "l", "l", "g", "extra"});
    const std::string_view index =
        pick({"x", "x", "x", "x", "x ^ 1", "x ^ (1 << round)", "2 * x", "2 * x + 1", "x + 128", "x + round",
              "x & 64", "x & ~1", "(x & 64) + (x * (2 * v + 1) + round) % 64", "round", "x * 4 + round * 3"});
    const std::string_view form =
        pick({"if ({0}) v += {1}[{2}];", "if ({0}) v += {1}[{2}];", "if ({0}) {1}[{2}] = v;",
              "if ({0}) {1}[{2}] += x;", "if ({0}) atomic_inc(&{1}[{2}]);",
              "v += {1}[{2}] + {1}[({2}) + 1] + {1}[({2}) + 3];",
              "v += l[x] + l[x + 1] + l[x + 130];\nif ({0}) l[x] = v;",
              "if ({0}) {{ v += {1}[{2}];\n{1}[x] = v; }}",
              "l[x] = v;\nmem_fence(CLK_LOCAL_MEM_FENCE);\nv += l[x ^ 1];",
              "if ({0}) ((local uchar*)l)[4 * ({2}) + round] = v;", "v += ((local ushort*)l)[{2}];",
              "if ({0}) v += ((volatile local uint*)l)[{2}];", "if ({0}) v += x / ({2});",
              "if ({0}) v += *(global ulong*)(in + round + 2 * ({2}));", "barrier(CLK_LOCAL_MEM_FENCE);",
              "if ({0}) barrier(CLK_GLOBAL_MEM_FENCE);", "mem_fence(CLK_LOCAL_MEM_FENCE);"});
    text_ += fmt::format(fmt::runtime(form), condition, array, index) + "\n";
  }

  std::mt19937 random_;
  bool has_many_rounds_;
  std::string text_;
};

/// Counts in `programs_by_kind` the kinds that the program has drawn.
void require_same(const std::set<std::string>& watched, const std::set<std::string>& fast,
                  std::map<std::string, unsigned>& programs_by_kind) {
  std::string differences;
  for (const std::string& finding : watched)
    differences += fast.contains(finding) ? "" : "watched: " + finding + "\n";
  for (const std::string& finding : fast)
    differences += watched.contains(finding) ? "" : "fast:    " + finding + "\n";
  CHECK(differences == "");  // NOLINT(readability-container-size-empty): a failure then shows them.

  std::set<std::string> kinds;
  for (const std::string& finding : watched) {
    kinds.insert(finding.substr(0, finding.find(' ')));
    if (finding.find("another lane") != std::string::npos) kinds.insert("lanes");
  }
  for (const std::string& kind : kinds) ++programs_by_kind[kind];
}

std::set<std::string> findings_of(const std::string& source, bool uses_fast_path, const std::string& buffer) {
  check::CheckOptions options;
  options.uses_fast_path = uses_fast_path;
  check::Checker checker(options);
  return summarise_findings(
      run_assembly(
          source,
          {.target = "gfx900", .global = {384}, .local = {192}, .arguments = {buffer}, .tools = {&checker}})
          .result());
}

}  // namespace

TEST_CASE("findings are the same with the fast path and without") {
  constexpr unsigned kPrograms = 300;
  std::map<std::string, unsigned> programs_by_kind;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const RandomProgram program(seed);
    const std::string buffer = seed % 4 == 0 ? "buf:u8:9300:undefined" : "buf:u8:9300";
    INFO("seed " << seed << "\n" << program.text());
    require_same(findings_of(program.text(), false, buffer), findings_of(program.text(), true, buffer),
                 programs_by_kind);
  }
  for (const char* kind :
       {"lds-race", "global-race", "lds-out-of-range", "lds-uninitialized", "global-uninitialized",
        "register-uninitialized", "missing-waitcnt", "hazard", "misaligned"}) {
    INFO(kind);
    CHECK(programs_by_kind[kind] > 0);
  }
}

TEST_CASE("a hot loop hides nothing that only its last round does") {
  struct Case {
    std::string before;
    std::string in_last_round;
    std::string kind;
  };
  const Case entry = GENERATE(values<Case>({
      {"", "v_mov_b32 v2, v3", "register-uninitialized"},
      {"s_mov_b32 exec_lo, 0xff\nv_mov_b32 v3, 1", "s_mov_b32 exec_lo, -1\nv_mov_b32 v2, v3",
       "register-uninitialized"},
      {"global_load_dword v3, v1, s[8:9]", "v_mov_b32 v2, v3", "missing-waitcnt"},
      {"", "ds_swizzle_b32 v2, v0 offset:0x41f", "missing-waitcnt"},
      {"", "v_mov_b32 v2, v0\nv_mov_b32 v2, v2 row_shr:1", "hazard"},
  }));
  // The first workgroup takes that step early and with no lanes, so that the loop has it when it gets hot.
  const std::string source = fmt::format(R"(
    s_load_dwordx2 s[8:9], s[0:1], 0
    v_lshl_or_b32 v1, s2, 8, v0
    v_lshlrev_b32 v1, 2, v1
    v_mov_b32 v2, 0
    s_mov_b32 s10, 0
    s_waitcnt 0
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 first
    {}
    s_branch round
  first:
    v_mov_b32 v3, 0
    s_mov_b64 exec, 0
  round:
    s_add_u32 s10, s10, 1
    s_mul_i32 s11, s2, 1990
    s_add_u32 s11, s11, 9
    s_cmp_lg_u32 s10, s11
    s_cbranch_scc1 usual
    {}
  usual:
    s_cmp_lt_u32 s10, 2000
    s_cbranch_scc1 round
    global_store_dword v1, v2, s[8:9])",
                                         entry.before, entry.in_last_round);
  const auto findings = [&source](bool uses_fast_path) {
    check::CheckOptions options;
    options.uses_fast_path = uses_fast_path;
    check::Checker checker(options);
    return summarise_findings(run_assembly(source, {.target = "gfx900",
                                                    .global = {128},
                                                    .local = {64},
                                                    .arguments = {"buf:u32:512"},
                                                    .device = {.threads = 1},
                                                    .tools = {&checker}})
                                  .result());
  };
  const std::set<std::string> fast = findings(true);
  INFO(source);
  CHECK(fast == findings(false));
  REQUIRE(fast.size() == 1);
  CHECK_THAT(*fast.begin(), Catch::StartsWith(entry.kind));
}

TEST_CASE("findings in marked code are the same with the fast path and without") {
  constexpr unsigned kKernels = 120;
  std::string source;
  for (unsigned seed = 0; seed < kKernels; ++seed) source += RandomSource(seed).text();
  const isa::Target& target = isa::target_named("gfx900");
  const emu::BuildResult built =
      emu::build_source(source, "random.cl", {.target = &target, .with_twin = true});
  INFO(built.messages);
  REQUIRE(built.program != nullptr);

  std::map<std::string, unsigned> kernels_by_kind;
  for (unsigned seed = 0; seed < kKernels; ++seed) {
    const auto findings = [&](bool uses_fast_path) {
      check::CheckOptions options;
      options.uses_fast_path = uses_fast_path;
      check::Checker checker(options);
      const emu::LaunchSpec launch{.kernel = fmt::format("k{}", seed),
                                   .global = {RandomSource::items_of(seed)},
                                   .local = {RandomSource::items_of(seed)},
                                   .arguments = {"buf:u32:1024:iota", "local:1024", "buf:u32:1100:iota"}};
      emu::LaunchSet launches({.launches = {launch}}, {.target = &target, .programs = {built.program}});
      return summarise_findings(launches.prepare(0).run(std::array<emu::Tool*, 1>{&checker}));
    };
    INFO(RandomSource(seed).text());
    require_same(findings(false), findings(true), kernels_by_kind);
  }
  for (const char* kind :
       {"lanes", "lds-race", "global-race", "lds-out-of-range", "barrier-divergence", "division-by-zero"}) {
    INFO(kind);
    CHECK(kernels_by_kind[kind] > 0);
    CHECK(kernels_by_kind[kind] < kKernels * 7 / 8);
  }
}

}  // namespace gcn::test

// Random programs that are full of faults, checked with the fast path and without it.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <map>

#include "emu/check/checker.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "isa/codec/target_names.hpp"
#include "tests/emu/check/finding_summary.hpp"
#include "tests/emu/check/random_programs.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/scoped_variable.hpp"

namespace gcn::test {
namespace {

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

/// With the results, which compiled code could get wrong as well.
std::set<std::string> outcome_of(const std::string& source, bool uses_fast_path, const std::string& buffer) {
  check::CheckOptions options;
  options.uses_fast_path = uses_fast_path;
  check::Checker checker(options);
  const KernelRun run = run_assembly(
      source,
      {.target = "gfx900", .global = {576}, .local = {192}, .arguments = {buffer}, .tools = {&checker}});
  std::set<std::string> outcome = summarise_findings(run.result());
  const std::vector<char> bytes = run.values<char>("arg0");
  outcome.insert(fmt::format("result {:x} after {} instructions",
                             std::hash<std::string_view>()({bytes.data(), bytes.size()}),
                             run.result().statistics.wave_instructions));
  return outcome;
}

}  // namespace

TEST_CASE("findings are the same with the fast path and without") {
  constexpr unsigned kPrograms = 300;
  std::map<std::string, unsigned> programs_by_kind;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const RandomProgram program(seed);
    const std::string buffer = seed % 4 == 0 ? "buf:u8:9300:undefined" : "buf:u8:9300";
    INFO("seed " << seed << "\n" << program.text());
    const std::set<std::string> watched = outcome_of(program.text(), false, buffer);
    for (const char* jit : {"off", "always"}) {
      const ScopedVariable engine("GCN_JIT", jit);
      INFO("GCN_JIT=" << jit);
      require_same(watched, outcome_of(program.text(), true, buffer), programs_by_kind);
    }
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

TEST_CASE("a late access races with bins that have had too many atomics to list") {
  const std::string late = GENERATE("global_load_dword v2, v1, s[8:9]", "global_store_dword v1, v0, s[8:9]");
  // One wave of workgroup 40 comes between the atomics of those before and those after it.
  const std::string source = fmt::format(R"(
    s_load_dwordx2 s[8:9], s[0:1], 0
    s_mov_b32 s5, 2654435761
    v_lshl_or_b32 v3, s2, 6, v0
    s_movk_i32 s10, 40
    s_waitcnt 0
  again:
    v_mul_lo_u32 v3, v3, s5
    v_add_u32 v3, 1, v3
    v_lshrrev_b32 v1, 25, v3
    v_lshlrev_b32 v1, 2, v1
    s_cmp_eq_u32 s2, 40
    s_cbranch_scc1 late
    global_atomic_add v1, v0, s[8:9]
    s_sub_u32 s10, s10, 1
    s_cmp_lg_u32 s10, 0
    s_cbranch_scc1 again
    s_endpgm
  late:
    {}
    s_waitcnt 0)",
                                         late);
  const auto findings = [&source](bool uses_fast_path) {
    check::CheckOptions options;
    options.uses_fast_path = uses_fast_path;
    check::Checker checker(options);
    return summarise_findings(run_assembly(source, {.target = "gfx900",
                                                    .global = {64 * 48},
                                                    .local = {64},
                                                    .arguments = {"buf:u32:128"},
                                                    .tools = {&checker}})
                                  .result());
  };
  const std::set<std::string> fast = findings(true);
  CHECK(fast == findings(false));
  REQUIRE(fast.size() == 1);
  CHECK_THAT(*fast.begin(), Catch::StartsWith("global-race"));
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
      // The second launch finds the code that was compiled for the first, and takes more of its paths.
      const ScopedVariable engine("GCN_JIT", seed % 3 == 0 ? "off" : "always");
      const auto launch_of = [seed](unsigned groups) {
        return emu::LaunchSpec{.kernel = fmt::format("k{}", seed),
                               .global = {groups * RandomSource::items_of(seed)},
                               .local = {RandomSource::items_of(seed)},
                               .arguments = {"buf:u32:3072:iota", "local:1024", "buf:u32:1100:iota"}};
      };
      emu::LaunchSet launches({.launches = {launch_of(1), launch_of(3)}},
                              {.target = &target, .programs = {built.program, built.program}});
      std::set<std::string> all;
      for (const size_t index : {0, 1})
        all.merge(summarise_findings(launches.prepare(index).run(std::array<emu::Tool*, 1>{&checker})));
      return all;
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

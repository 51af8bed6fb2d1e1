// Seeded programs that are full of faults, in assembly and in OpenCL C.
#pragma once

#include <fmt/core.h>

#include <random>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::test {

/// v1 is the lane, v2 and v3 are addresses, v4 to v11 data, s10 the wave's number in the grid, and s12 the
/// round. One program in three has no hazard and no missing wait, so that its waves can come to rest.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed), is_tidy_(seed % 3 == 0) {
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
    if (is_tidy_) text_ = std::regex_replace(text_, std::regex("\n"), "\ns_waitcnt 0\ns_nop 4\n");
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
        "global_atomic_umax v{1}, v{2}, v{0}, s[8:9] offset:{3} glc",
        "global_load_ubyte_d16_hi v{0}, v{2}, s[8:9] offset:{3}",
        "global_store_short_d16_hi v{2}, v{0}, s[8:9] offset:{3}",
        "ds_read_u16_d16 v{0}, v{2} offset:{3}",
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
         "ds_swizzle_b32 v{0}, v{1} offset:0x41f\ns_waitcnt 0",
         "s_mov_b64 s[20:21], s[14:15]\nv_mov_b32 v{0}, s20", "v_add_u16 v{0}, 1, v{1}",
         "v_mad_u16 v{0}, v{1}, 2, 1", "v_mov_b32_sdwa v{0}, v{1} dst_sel:WORD_1 dst_unused:UNUSED_PAD",
         "v_mov_b32_sdwa v{0}, v{1} dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE",
         "v_cmp_gt_u32 vcc, 9, v1\nv_div_fmas_f32 v{0}, v1, v1, v1"});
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

  /// A function lies in the middle of the code.
  void add_call() {
    const std::string label = fmt::format("call{}", text_.size());
    text_ += fmt::format("s_call_b64 s[22:23], {0}\ns_branch {0}_end\n{0}:\n", label);
    one_in(2) ? add_arithmetic() : add_access();
    text_ += fmt::format("s_setpc_b64 s[22:23]\n{}_end:\n", label);
  }

  void add_step() {
    if (one_in(40)) return add_call();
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
  bool is_tidy_;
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
        g += 1024 * get_group_id(0);
        uint x = get_local_id(0), v = g[512 + x];
        for (uint k = x; k < 512; k += get_local_size(0)) l[k] = extra[k % 256] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint step = 0; step < g[512 + {}] % 512; ++step) {{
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

}  // namespace gcn::test

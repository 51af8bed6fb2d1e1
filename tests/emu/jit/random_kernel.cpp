#include "tests/emu/jit/random_kernel.hpp"

#include <fmt/format.h>

#include "emu/semantics/memory/descriptors.hpp"
#include "emu/state/address_space.hpp"

namespace gcn::test {
namespace {

using Templates = std::vector<std::string_view>;

// In a template, `@` is a register for indices and `#` one for data. `$` is a scalar or a constant, `%` a
// small multiple of 4, `&` a number below 8, `~` a mask of bits, and `?` a register of either kind.
const Templates kIndexing = {"v_mov_b32 @, v0",
                             "v_mov_b32 @, v1",
                             "v_mov_b32 @, $",
                             "v_mov_b32 @, @",
                             "v_mad_u32_u24 @, v1, $, v0",
                             "v_mad_i32_i24 @, @, $, @",
                             "v_mul_lo_u32 @, @, $",
                             "v_mad_u64_u32 v[6:7], vcc, @, $, v[4:5]; v_mov_b32 @, v6",
                             "v_mad_i64_i32 v[2:3], vcc, @, $, v[4:5]; v_mov_b32 v3, v1",
                             "ADD @, vcc, $, @",
                             "ADD @, vcc, $, @",
                             "ADD @, vcc, @, @",
                             "SUB @, vcc, @, @",
                             "v_lshlrev_b32 @, &, @",
                             "v_lshrrev_b32 @, &, @",
                             "v_ashrrev_i32 @, &, @",
                             "v_lshlrev_b32 @, s3, @",
                             "v_and_b32 @, ~, @",
                             "v_or_b32 @, $, @",
                             "v_xor_b32 @, $, @",
                             "v_xor_b32 @, ~, @",
                             "v_min_i32 @, $, @",
                             "v_max_i32 @, $, @",
                             "v_med3_i32 @, @, 0, s2",
                             "v_bfe_u32 @, @, &, &",
                             "v_mbcnt_lo_u32_b32 v6, -1, 0; v_mbcnt_hi_u32_b32 @, -1, v6",
                             "v_cmp_lt_i32 vcc, $, @; v_cndmask_b32 @, @, @, vcc",
                             "v_and_b32 @, 63, #",
                             "v_readfirstlane_b32 s6, ?",
                             "v_readlane_b32 s6, ?, &",
                             "v_writelane_b32 ?, s6, &",
                             "s_mul_i32 s6, s4, $",
                             "s_add_i32 s6, s6, $",
                             "s_load_dword s6, s[0:1], 16; s_and_b32 s6, s6, 31"};

const Templates kDataOperations = {
    "v_xor_b32 #, ?, #", "ADD #, vcc, ?, #", "v_mov_b32 #, $", "v_mov_b32 #, ?", "v_mul_f32 #, #, #",
    "v_max_f32 #, #, #", "v_cvt_f32_i32 #, ?", "v_ldexp_f32 #, #, &", "v_add_f64 v[8:9], v[10:11], v[8:9]",
    "v_cmp_eq_u32 vcc, $, @; v_cndmask_b32 #, #, #, vcc", "v_cmp_gt_u32 vcc, ?, ?; s_bcnt1_i32_b64 s6, vcc",
    "v_cmp_le_i64 vcc, v[2:3], v[4:5]; v_cndmask_b32 #, 1, #, vcc", "v_cubeid_f32 #, ?, #, #",
    "s_memtime s[6:7]",
    "v_and_b32 v6, 0xffff, ?; v_lshlrev_b32 v7, 16, #; v_or_b32 v6, v6, v7; v_lshrrev_b32 #, 16, v6; "
    "v_and_b32 #, ~, v6",
    "v_and_b32 #, ~, ?; v_lshlrev_b32 #, 2&, #; v_lshrrev_b32 #, &, #; v_ashrrev_i32 #, 2&, #",
    // What the dispatcher has set, and the garbage that it has left.
    "s_getreg_b32 s6, hwreg(HW_REG_HW_ID); s_getreg_b32 s7, hwreg(HW_REG_LDS_ALLOC); s_xor_b32 s7, s6, s7; "
    "v_xor_b32 #, s7, #",
    "v_xor_b32 #, s3&, v15", "v_readlane_b32 s7, v0, 5&; v_xor_b32 #, s7, #",
    "ds_swizzle_b32 #, ? offset:swizzle(SWAP,4)", "s_swappc_b64 s[24:25], s[26:27]",
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), &", "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s3"};

/// These leave an offset in v6: mostly one that is in range.
const Templates kOffsets = {"v_lshlrev_b32 v6, 2, @; v_and_b32 v6, 0x3fc, v6",
                            "v_and_b32 v6, 0xff, @; v_lshlrev_b32 v6, 2, v6",
                            "v_min_u32 v6, 0x100, @; v_lshlrev_b32 v6, 2, v6",
                            "v_and_b32 v6, 0x3f, @; v_lshlrev_b32 v6, 4, v6",
                            "v_lshlrev_b32 v6, 2, v0",
                            "s_and_b32 s7, s6, 0xf0; v_mov_b32 v6, s7",
                            "v_mad_u32_u24 v6, v0, 3, &",
                            "v_and_b32 v6, 0x7f, @; v_mul_u32_u24 v6, &, v6",
                            "v_xor_b32 v6, $, v0; v_lshlrev_b32 v6, 2, v6",
                            "v_and_b32 v6, 0x3ff, @"};
const Templates kOnLds = {"ds_read_b32 #, v6 offset:%",
                          "ds_read_b32 #, @",
                          "ds_read_i8 #, v6 offset:&",
                          "ds_read_u16 #, v6",
                          "ds_read2_b32 v[8:9], v6 offset1:&",
                          "ds_read_b64 v[10:11], v6",
                          "ds_write_b32 v6, ? offset:%",
                          "ds_write_b32 v6, #",
                          "ds_write_b32 @, #",
                          "ds_write_b8 v6, #",
                          "ds_write2_b32 v6, #, # offset0:& offset1:9",
                          "ds_write_b64 v6, v[8:9]",
                          "ds_add_u32 v6, #",
                          "ds_max_rtn_u32 #, v6, #",
                          "ds_cmpst_rtn_b32 #, v6, #, #",
                          "ds_add_u64 v6, v[8:9]"};
const Templates kThroughPointers = {"flat_load_dword #, v[6:7]",
                                    "flat_load_sbyte #, v[6:7]",
                                    "flat_load_dwordx2 v[8:9], v[6:7]",
                                    "flat_load_dwordx4 v[8:11], v[6:7]",
                                    "flat_load_dword #, v[6:7] GLC",
                                    "flat_load_dwordx2 v[8:9], v[6:7] GLC",
                                    "flat_store_dword v[6:7], # GLC",
                                    "flat_store_dword v[6:7], ?",
                                    "flat_store_short v[6:7], #",
                                    "flat_store_dwordx4 v[6:7], v[8:11]",
                                    "flat_atomic_add v[6:7], #",
                                    "flat_atomic_umax #, v[6:7], # GLC",
                                    "flat_atomic_cmpswap #, v[6:7], v[8:9] GLC"};
/// These leave a pointer in v[6:7]: to byte 2048 of the buffer, plus an index of one of the kinds that
/// compilers make.
const Templates kIndexed = {"v_bfe_i32 v6, ?, 0, 9; v_ashrrev_i32 v7, 31, v6; SHIFT(2)",
                            "v_bfe_i32 v6, #, 0, 6; v_ashrrev_i32 v7, 31, v6; SHIFT(4)",
                            "v_min_u32 v6, 0x100, ?; v_mov_b32 v7, 0; SHIFT(3)",
                            "v_min_u32 v6, 0x10, ?; v_mov_b32 v7, 0; SHIFT(6)",
                            "v_bfe_i32 v6, ?, 2, 8; v_lshlrev_b32 v6, 2, v6; v_ashrrev_i32 v7, 31, v6",
                            "v_lshlrev_b32 v6, 2, v0; ADD v6, vcc, %, v6; v_mov_b32 v7, 0"};
/// s[8:11] describes private memory, and s[12:15] the first 700 bytes of the buffer.
const Templates kThroughDescriptors = {"buffer_load_dword #, v6, s[12:15], 0 offen offset:%",
                                       "buffer_store_dwordx2 v[8:9], v6, s[12:15], s3 offen",
                                       "buffer_load_dword #, off, s[8:11], 0 offset:%",
                                       "buffer_store_dword ?, off, s[8:11], 0 offset:%",
                                       "buffer_load_dword #, off, s[8:11], 0 offset:8",
                                       "buffer_store_dwordx2 v[8:9], off, s[8:11], 0 offset:4",
                                       "v_and_b32 v6, 60, v6; buffer_load_dword #, v6, s[8:11], 0 offen",
                                       "v_and_b32 v6, 63, v6; buffer_store_byte #, v6, s[8:11], 0 offen"};
const Templates kNewerOperations = {
    "global_load_dword #, v6, s[0:1] offset:%", "global_load_ushort #, v6, s[0:1]",
    "global_load_dwordx3 v[8:10], v6, s[0:1]", "global_store_dword v6, ?, s[0:1] offset:%",
    "global_store_byte v6, #, s[0:1]", "global_load_short_d16_hi #, v6, s[0:1]",
    "global_store_short_d16_hi v6, #, s[0:1]",
    "v_and_b32 v6, 28, v6; scratch_load_dwordx2 v[8:9], v6, off offset:8",
    "v_and_b32 v6, 28, v6; scratch_store_dword v6, #, off", "ds_bpermute_b32 #, v6, ?",
    "v_mov_b32 ?, ? row_shr:3", "v_add_u32 #, ?, # row_bcast:15 row_mask:0xa",
    "v_xor_b32 #, #, # wave_ror:1 bound_ctrl:0", "v_mov_b32 @, @ quad_perm:[1,0,3,2]",
    "v_xor_b32 #, #, # row_half_mirror",
    "s_and_b32 s7, $, 3; s_set_gpr_idx_on s7, gpr_idx(SRC0); v_mov_b32 ?, v8; s_set_gpr_idx_off; s_mov_b32 "
    "m0, -1",
    "v_not_b32 v3, v3; s_and_b32 s7, $, 3; s_set_gpr_idx_on s7, gpr_idx(DST); s_cmp_eq_u32 s3, 4; "
    "s_cbranch_scc1 0; v_mov_b32 v2, ?; s_set_gpr_idx_off; v_xor_b32 #, m0, #",
    "v_add_u32 #, #, # row_ror:8",
    // A store that may or may not meet the load before it.
    "v_lshlrev_b32 v6, 2, v0; global_load_dword v7, v6, s[0:1] offset:256; v_lshl_add_u32 v6, s6, 2, v6; "
    "v_and_b32 v6, 0xffc, v6; global_store_dword v6, v7, s[0:1]",
    "v_lshlrev_b32 v6, 2, v0; global_load_dword v7, v6, s[0:1] offset:256; s_and_b32 s7, s2, 0xfc; s_mul_i32 "
    "s7, s7, s4; s_and_b32 s7, s7, 0x3fc; s_add_u32 s32, s0, s7; s_addc_u32 s33, s1, 0; global_store_dword "
    "v6, v7, s[32:33]"};
/// These leave a mask in VCC.
const Templates kConditions = {"v_cmp_gt_u32 vcc, $, @",
                               "v_cmp_lt_i32 vcc, $, @",
                               "v_cmp_gt_u32 vcc, @, @",
                               "v_cmp_ne_u32 vcc, $, @",
                               "v_cmp_lt_u32 vcc, #, #",
                               "v_cmp_le_u32 vcc, 0, @",
                               "v_cmp_eq_u32 vcc, 0, v0",
                               "v_max_i32 v6, @, @; v_cmp_gt_i32 vcc, $, v6",
                               "v_min_u32 v6, @, @; v_cmp_gt_u32 vcc, $, v6",
                               "v_min_i32 v6, @, @; v_cmp_lt_i32 vcc, $, v6",
                               "v_max_u32 v6, @, @; v_cmp_lt_u32 vcc, $, v6",
                               "v_and_b32 v6, 1, ?; v_cmp_eq_u32 vcc, 0, v6"};
/// These switch off some lanes of a few waves of a launch.
const Templates kLastItems = {
    "s_lshl_b32 s7, s2, 2; v_cmp_gt_u32 vcc, s7, v4; s_and_saveexec_b64 s[16:17], vcc",
    "v_mad_u32_u24 v6, v1, 16, v4; v_cmp_ne_u32 vcc, s2, v6; s_and_b64 exec, exec, vcc"};
/// A scalar branch, which some workgroups or launches take.
const Templates kSkips = {"s_cmp_lg_u32 s4, &; s_cbranch_scc1 1; v_not_b32 #, #",
                          "s_cmp_eq_u32 s3, 4; s_cbranch_scc0 1; v_not_b32 #, #"};

class KernelWriter {
 public:
  KernelWriter(const isa::Target& target, Random& random)
      : target_(target), random_(random), is_new_(target.generation >= isa::Generation::gfx9) {}

  std::string write(bool is_short) {
    begin();
    is_short ? short_statements() : statements(0, 4 + random_() % 12);
    // Only some registers, so that the others are dead.
    add("v_mad_u32_u24 v6, v1, 32, v0; v_mad_u32_u24 v6, s4, 64, v6; v_and_b32 v6, 0xfff, v6; v_lshlrev_b32 "
        "v6, 2, v6");
    add(fmt::format("v_or_b32 v6, {}, v6", kKernelBufferBytes));
    point_at_buffer();
    add("v_xor_b32 v8, ?, #; v_xor_b32 v8, ?, v8; flat_atomic_add v[6:7], v8; s_endpgm");
    add(".Lfunction:; v_xor_b32 #, ?, #; ADD @, vcc, 1, @; s_setpc_b64 s[24:25]");
    return text_;
  }

 private:
  static constexpr unsigned kDeepest = 3;

  void begin() {
    const auto set_descriptor = [&](unsigned first, const emu::BufferDescriptor& descriptor) {
      for (const uint32_t word : descriptor.encode(target_))
        add(fmt::format("s_mov_b32 s{}, {}", first++, word));
    };
    set_descriptor(8, emu::BufferDescriptor::for_scratch(emu::AddressSpace::kScratchAddress, UINT32_MAX));
    set_descriptor(12, {.num_records = 700});
    add("s_add_u32 s8, s8, s5; s_mov_b64 s[12:13], s[0:1]; s_mov_b32 m0, -1; s_mov_b32 s6, 1");
    add("s_getpc_b64 s[26:27]; .Lhere:; s_add_u32 s26, s26, .Lfunction - .Lhere; s_addc_u32 s27, s27, 0");
    add("v_mov_b32 v2, v0; v_mov_b32 v3, v1; v_mad_u32_u24 v4, s4, 64, v0; v_mov_b32 v5, 0");
    add("v_mov_b32 v8, v4; v_not_b32 v9, v4; v_mul_lo_u32 v10, v4, v4; v_mov_b32 v11, 1.0");
  }

  void point_at_buffer() { add("v_mov_b32 v7, s1; ADD v6, vcc, s0, v6; CARRY v7, vcc, 0, v7, vcc"); }

  void statements(unsigned depth, uint64_t count) {
    for (; count > 0; --count) {
      const uint64_t kind = random_() % (depth < kDeepest ? 20 : 16);
      if (kind < 5) add(one_of(kIndexing));
      if (kind >= 5 && kind < 8) add(one_of(kDataOperations));
      if (kind >= 8 && kind < 15) access();
      if (kind == 15) add("s_barrier");
      if (kind >= 16) kind < 18 ? branch(depth) : loop(depth);
    }
  }

  void short_statements() {
    const std::string end = new_label();
    if (random_() % 2 == 0) add(fmt::format("{}; s_cbranch_execz {}", one_of(kLastItems), end));
    if (random_() % 4 == 0) add(one_of(kSkips));
    if (random_() % 4 == 0)
      add(fmt::format("{}; s_and_b64 exec, exec, vcc; s_cbranch_execz {}", one_of(kConditions), end));
    for (uint64_t count = random_() % 4; count > 0; --count)
      add(one_of(random_() % 3 == 0 ? kDataOperations : kIndexing));
    for (uint64_t count = random_() % 3; count > 0; --count) access(3);
    add(end + ":");
    if (random_() % 8 == 0) statements(0, 1);
  }

  void indexed_access() {
    std::string index(one_of(kIndexed));
    if (const size_t shift = index.find("SHIFT("); shift != std::string::npos) {
      const char bits = index[shift + 6];
      index.replace(shift, std::string::npos,
                    is_new_ ? fmt::format("v_lshlrev_b64 v[6:7], {}, v[6:7]", bits)
                            : fmt::format("v_lshl_b64 v[6:7], v[6:7], {}", bits));
    }
    add(index);
    add("s_add_u32 s32, s0, 2048; s_addc_u32 s33, s1, 0; v_mov_b32 v16, s33; ADD v6, vcc, s32, v6; CARRY v7, "
        "vcc, v16, v7, vcc");
    add(one_of(kThroughPointers));
  }

  void access(uint64_t first_kind = 0) {
    if (random_() % 5 == 0) return indexed_access();
    add(one_of(kOffsets));
    const uint64_t kind = first_kind + random_() % ((is_new_ ? 8 : 6) - first_kind);
    if (kind == 3 || kind == 4) point_at_buffer();
    add(one_of(kind < 3    ? kOnLds
               : kind < 5  ? kThroughPointers
               : kind == 5 ? kThroughDescriptors
                           : kNewerOperations));
  }

  /// As compilers lay them out. Each depth has its own pair of SGPRs, and its own counters.
  void branch(unsigned depth) {
    const std::string saved = fmt::format("s[{}:{}]", 16 + 2 * depth, 17 + 2 * depth);
    const auto side = [&] {
      const std::string end = new_label();
      if (random_() % 3 != 0) add("s_cbranch_execz " + end);
      statements(depth + 1, 1 + random_() % 4);
      add(end + ":");
    };
    add(one_of(kConditions));
    add(fmt::format("s_and_saveexec_b64 {}, vcc", saved));
    if (random_() % 3 == 0) {
      add(fmt::format("s_xor_b64 {0}, exec, {0}", saved));
      side();
      add(fmt::format("s_andn2_saveexec_b64 {0}, {0}", saved));
    }
    side();
    add(fmt::format("s_or_b64 exec, exec, {}", saved));
  }

  void loop(unsigned depth) {
    const std::string top = new_label(), done = fmt::format("s[{}:{}]", 16 + 2 * depth, 17 + 2 * depth);
    const bool diverges = random_() % 2 == 0;
    // Now and then long enough for a turn to end in it.
    const uint64_t passes = depth == 0 && random_() % 16 == 0 ? 600 : 1 + random_() % (depth == 0 ? 12 : 5);
    add(fmt::format("s_movk_i32 s{}, {}; s_mov_b64 {}, 0; v_and_b32 v{}, 7, ?; {}:", 28 + depth, passes, done,
                    12 + depth, top));
    add(fmt::format("s_add_i32 s6, s{}, -1", 28 + depth));
    statements(passes > 5 ? kDeepest : depth + 1, 1 + random_() % 4);
    add(fmt::format("s_sub_i32 s{0}, s{0}, 1", 28 + depth));
    if (!diverges) return add(fmt::format("s_cmp_gt_i32 s{}, 0; s_cbranch_scc1 {}", 28 + depth, top));
    add(fmt::format("v_cmp_le_i32 vcc, s{}, v{}; s_or_b64 {}, vcc, {}", 28 + depth, 12 + depth, done, done));
    add(fmt::format("s_andn2_b64 exec, exec, {0}; s_cbranch_execnz {1}; s_or_b64 exec, exec, {0}", done,
                    top));
  }

  std::string new_label() { return fmt::format(".L{}", ++labels_); }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  std::string expand(char letter) {
    switch (letter) {
      case '@': return fmt::format("v{}", 2 + random_() % 4);
      case '#': return fmt::format("v{}", 8 + random_() % 4);
      case '?': return expand(random_() % 2 == 0 ? '@' : '#');
      case '$':
        return one_of<std::string>({"s2", "s2", "s3", "s4", "s6", "s6", "-1", "0", "1", "5", "16", "64"});
      case '%': return std::to_string(random_() % 14 * 4);
      case '&': return std::to_string(random_() % 8);
      case '~': return std::to_string(((1U << random_() % 10) - 1) << random_() % 2 * 3);
      case ';': return "\n";
      default: return {letter};
    }
  }

  void add(std::string_view lines) {
    const std::array<std::pair<std::string_view, std::string_view>, 4> words = {
        {{"ADD", is_new_ ? "v_add_co_u32" : "v_add_i32"},
         {"SUB", is_new_ ? "v_sub_co_u32" : "v_sub_i32"},
         {"CARRY", is_new_ ? "v_addc_co_u32" : "v_addc_u32"},
         {"GLC", target_.has_dies ? "sc0" : "glc"}}};
    while (!lines.empty()) {
      const auto word =
          std::ranges::find_if(words, [&](const auto& each) { return lines.starts_with(each.first); });
      text_ += word != words.end() ? std::string(word->second) : expand(lines.front());
      lines.remove_prefix(word != words.end() ? word->first.size() : 1);
    }
    text_ += '\n';
  }

  const isa::Target& target_;
  Random& random_;
  bool is_new_;
  unsigned labels_ = 0;
  std::string text_;
};

}  // namespace

std::string draw_kernel(const isa::Target& target, Random& random, bool is_short) {
  return KernelWriter(target, random).write(is_short);
}

}  // namespace gcn::test

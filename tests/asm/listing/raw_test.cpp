#include <algorithm>
#include <cstdlib>
#include <random>

#include "isa/codec/header.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/support/bytes.hpp"
#include "tests/asm/listing/round_trip.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

using as::OutputFormat;

// Uniform words are mostly VOP2 or nothing. These start as a real opcode, with few or many other bits set.
Bytes random_code(const isa::Target& target, std::mt19937& random, size_t count) {
  const std::span<const isa::Variant> variants = isa::InstructionSet::of(target).variants();
  const auto noise = [&] {
    uint32_t bits = random();
    for (unsigned thinning = random() % 5; thinning > 0; --thinning) bits &= random();
    return bits;
  };
  Bytes code;
  while (code.size() < 4 * count) {
    const isa::Variant& variant = variants[random() % variants.size()];
    const bool is_extended =
        variant.encoding == isa::Encoding::sdwa || variant.encoding == isa::Encoding::dpp;
    const isa::Header header = header_of(
        is_extended ? variant.operation->form(target).encoding : variant.encoding, has_new_layouts(target));
    uint32_t word = noise();
    const auto set = [&](isa::Field field, uint64_t value) {
      word = (word & ~field.place(~0u)) | field.place(value);
    };
    if (random() % 6 == 0) set({0, 9}, 255);
    if (is_extended)
      set(isa::kShortSource, variant.encoding == isa::Encoding::sdwa ? isa::kSdwaCode : isa::kDppCode);
    set(header.prefix_field(), header.prefix);
    set(header.opcode, variant.opcode);
    append_bytes(code, word);
    if (header.words == 2 || is_extended || random() % 4 == 0) append_bytes(code, noise());
  }
  return code;
}

// Pieces that refer to each other, cut and shuffled, so that labels land inside instructions and literals.
Bytes tangled_code(const isa::Target& target, std::mt19937& random) {
  const Bytes pieces = assembled(
      "s_getpc_b64 s[0:1]\n s_add_u32 s0, s0, 0x100\n s_addc_u32 s1, s1, 0x100\n s_load_dword s2, s[0:1], 0\n"
      "s_getpc_b64 s[0:1]\n s_sub_u32 s0, s0, 0x100\n s_branch 3\n s_cbranch_scc0 65530\n v_mov_b32 v0, "
      "0xbf820001\n",
      OutputFormat::raw, &target);
  Bytes code;
  for (int piece = 0; piece < 30; ++piece) {
    const size_t words = pieces.size() / 4, first = random() % 2 ? 0 : random() % words;
    for (size_t i = first, end = std::min(words, first + 1 + random() % words); i < end; ++i) {
      const auto word = load_bytes<uint32_t>(&pieces[4 * i]);
      append_bytes<uint32_t>(code, word != 0x100       ? word
                                   : random() % 3 == 0 ? random() % 2 - 1
                                                       : random() % 200 - 100);
    }
  }
  code.resize(code.size() + random() % 4, 0x7f);
  return code;
}

void check_survives(const Bytes& code, const isa::Target& target, bool show_encoding = false) {
  const Bytes again = assembled(raw_listing(code, target, show_encoding), OutputFormat::raw);
  if (again == code) return;
  const size_t offset =
      (std::mismatch(code.begin(), code.end(), again.begin(), again.end()).first - code.begin()) & ~3;
  const Bytes near(code.begin() + offset - std::min<size_t>(offset, 4),
                   code.begin() + std::min(code.size(), offset + 12));
  FAIL_CHECK(target.name << " differs at " << offset << ", in\n" << raw_listing(near, target, true));
}

TEST_CASE("any bytes survive gcndis and gcnas") {
  const char* wanted = std::getenv("GCN_LISTING_ROUNDS");
  const int rounds = wanted ? std::atoi(wanted) : 1;
  std::mt19937 random(20);
  for (int round = 0; round < rounds; ++round) {
    for (const isa::Target& target : isa::all_targets()) {
      check_survives(random_code(target, random, 30000), target);
      for (int i = 0; i < 30; ++i) check_survives(tangled_code(target, random), target, i % 2 == 0);
      for (const size_t size : {0, 1, 2, 3, 5, 6, 7, 8, 4099}) {
        Bytes code(size);
        std::generate(code.begin(), code.end(), std::ref(random));
        check_survives(code, target);
      }
    }
  }
}

TEST_CASE("raw code is listed with labels") {
  const struct {
    const char *target, *source, *listing;
  } cases[] = {
      {"gfx600", "top: v_add_f32 v0, 1.0, v1\n s_cbranch_vccz top\n s_branch end\n s_nop 0\n end:",
       ".L_0:\n\tv_add_f32_e32 v0, 1.0, v1\n\ts_cbranch_vccz .L_0\n\ts_branch .L_10\n\ts_nop 0\n.L_10:\n"},
      {"gfx900", "s_branch 100\n .long 0xffffffff\n .byte 1, 2",
       "\ts_branch 100\n\t.long 0xffffffff\n\t.byte 0x01, 0x02\n"},
      // A literal that looks like a branch is none; nor is a literal that could be inline an instruction.
      {"gfx900", "v_mov_b32 v0, 0xbf820000\n .long 0x7e0002ff, 1",
       "\tv_mov_b32_e32 v0, 0xbf820000\n\t.long 0x7e0002ff, 0x00000001 ; v_mov_b32_e32 v0, 0x1\n"},
      {"gfx701", "s_getpc_b64 s[0:1]\n s_load_dword s2, s[0:1], 1",
       "\t; Distances from this address are plain numbers: adjust them if the code moves.\n"
       "\ts_getpc_b64 s[0:1]\n\ts_load_dword s2, s[0:1], 0x1\n"},
      {"gfx701",
       "s_getpc_b64 s[0:1]\n pc: s_add_u32 s0, s0, table-pc\n s_load_dword s2, s[0:1], 0\n table: .long "
       "0xbf82fffe",
       ".Lpc_0:\ts_getpc_b64 s[0:1]\n\ts_add_u32 s0, s0, .L_10@rel32@lo-(.Lpc_0+4)\n"
       "\ts_load_dword s2, s[0:1], 0x0\n.L_10:\n\t.long 0xbf82fffe\n"},
  };
  for (const auto& [name, source, expected] : cases) {
    const isa::Target& target = isa::target_named(name);
    const std::string text = raw_listing(assembled(source, OutputFormat::raw, &target), target);
    CHECK(text == "\t.amdgcn_target \"amdgcn-amd-amdhsa--" + std::string(name) + "\"\n" + expected);
  }
}

TEST_CASE("the command line") {
  const Workspace work;
  const std::string code("\x00\x00\x81\xbf", 4);
  work.write("code.bin", code);
  const ProcessResult piped =
      work.run({"gcndis", "-mcpu=fiji", "--format", "raw", "--show-encoding", "-"}, {code});
  CHECK(piped.status == 0);
  CHECK_THAT(piped.out, Catch::Matches("\t.amdgcn_target \".*gfx803\"\n\ts_endpgm +; 00000000: bf810000\n"));
  const std::pair<std::vector<std::string>, const char*> refusals[] = {
      {{"gcndis", "code.bin"}, "use --format raw"},
      {{"gcndis", "missing.hsaco"}, "missing.hsaco"},
      {{"gcndis", "--format", "text", "code.bin"}, "no format 'text'"},
      {{"gcndis", program_path("gcndis")}, "not for an AMD GCN GPU"},
  };
  for (const auto& [words, message] : refusals) {
    const ProcessResult result = work.run(words);
    CHECK((result.status == 2 && result.out.empty()));
    CHECK_THAT(result.err, Catch::Contains(message));
  }
}

}  // namespace
}  // namespace gcn::test

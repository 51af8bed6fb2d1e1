// What the emulator and the tools read from a decoded instruction. llvm-mc supplies the words.
#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "isa/codec/codec.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/support/file.hpp"
#include "isa/support/process.hpp"
#include "isa/support/text.hpp"
#include "tests/isa/codec/verdicts.hpp"
#include "tests/support/programs.hpp"

namespace gcn::test {
namespace {

std::vector<uint32_t> llvm_words(const isa::Target& target, const std::string& line) {
  const Verdict verdict = llvm_verdicts(target, {line}).front();
  REQUIRE(verdict.error.empty());
  const std::vector<std::string_view> bytes = split(verdict.encoding, ',');
  std::vector<uint32_t> words(bytes.size() / 4);
  for (size_t i = 0; i < bytes.size(); ++i)
    words[i / 4] |= std::stoul(std::string(bytes[i]), nullptr, 16) << i % 4 * 8;
  return words;
}

isa::Instruction decoded(std::string_view chip, const std::string& line) {
  const isa::Target& target = *isa::find_target(chip);
  return isa::decode(target, llvm_words(target, line)).value();
}

// "writes <- reads"
std::string registers_of(std::string_view chip, const std::string& line) {
  const isa::RegisterUse use = isa::register_use(*isa::find_target(chip), decoded(chip, line));
  std::string text;
  for (const isa::RegisterRange& range : use.writes) text += isa::to_string(range) + " ";
  text += "<-";
  for (const isa::RegisterRange& range : use.reads) text += " " + isa::to_string(range);
  return text;
}

uint64_t first_constant(const std::string& line) {
  return isa::constant_value(decoded("gfx900", line).src[0]);
}

}  // namespace

TEST_CASE("register use includes what is implied") {
  CHECK(registers_of("gfx803", "v_addc_u32 v1, vcc, v2, v3, vcc") == "v1 vcc <- v2 v3 vcc exec");
  CHECK(registers_of("gfx803", "v_cmpx_lt_f32 s[4:5], v1, src_scc") == "s[4:5] exec <- v1 exec scc");
  CHECK(registers_of("gfx803", "v_mac_f32 v1, lds_direct, v3") == "v1 <- v3 v1 exec m0");
  CHECK(registers_of("gfx803", "s_and_saveexec_b64 s[0:1], vcc") == "s[0:1] exec scc <- vcc exec");
  CHECK(registers_of("gfx803", "ds_read2_b64 v[0:3], v4") == "v[0:3] <- v4 exec m0");
  CHECK(registers_of("gfx900", "ds_read2_b64 v[0:3], v4") == "v[0:3] <- v4 exec");
  CHECK(registers_of("gfx900", "buffer_atomic_cmpswap v[2:3], v4, s[8:11], 0 offen glc") ==
        "v2 <- v4 v[2:3] s[8:11] exec");
  CHECK(registers_of("gfx900", "buffer_atomic_add v2, off, s[8:11], 0") == "<- v2 s[8:11] exec");
  CHECK(registers_of("gfx900", "image_atomic_cmpswap v[0:3], v4, s[8:15] dmask:15 glc") ==
        "v[0:1] <- v4 v[0:3] s[8:15] exec");
}

TEST_CASE("constants take the width of their operand") {
  CHECK(first_constant("v_mov_b32 v0, -2") == 0xfffffffe);
  CHECK(first_constant("s_mov_b64 s[0:1], -2") == 0xfffffffffffffffe);
  CHECK(first_constant("s_mov_b64 s[0:1], -17") == 0xffffffef);
  CHECK(first_constant("s_ashr_i64 s[0:1], -17, 1") == 0xffffffffffffffef);
  CHECK(first_constant("v_rcp_f64 v[0:1], 1.5") == 0x3ff8000000000000);
  CHECK(first_constant("v_rcp_f16 v0, -4.0") == 0xc400);
  CHECK(first_constant("s_movk_i32 s0, 0x8000") == 0xffff8000);
}

TEST_CASE("scalar offsets are bytes, and registers have one number, on every generation") {
  CHECK(decoded("gfx600", "s_load_dword s0, s[2:3], 0x10").offset == 0x40);
  CHECK(decoded("gfx701", "s_load_dword s0, s[2:3], 0xffffffff").offset == 0x3fffffffc);
  CHECK(decoded("gfx900", "s_load_dword s0, s[2:3], -8").offset == -8);
  for (const char* chip : {"gfx701", "gfx900"}) {
    const isa::Instruction move = decoded(chip, "s_mov_b32 flat_scratch_hi, ttmp1");
    CHECK(move.dst.index == isa::kFlatScratch + 1);
    CHECK(move.src[0].index == isa::kTtmp + 1);
  }
}

TEST_CASE("an instruction that is cut short does not decode") {
  const isa::Target& target = isa::default_target();
  const std::vector<uint32_t> words = llvm_words(target, "s_mov_b32 s0, 0x12345");
  CHECK(isa::decode(target, words));
  CHECK_FALSE(isa::decode(target, std::span(words).first(1)));
  CHECK_FALSE(isa::decode(target, {}));
}

TEST_CASE("targets are found by gfx name, chip name and ELF flags") {
  CHECK(isa::find_target("Kaveri")->name == "gfx700");
  CHECK(isa::find_target("polaris10")->waves_per_simd == 8);
  CHECK(isa::find_target("gfx803")->waves_per_simd == 10);
  CHECK(isa::find_target("gfx1030") == nullptr);
  for (const isa::Target& target : isa::all_targets()) {
    constexpr size_t kFlagsOffset = 48;
    const std::string object = run_process({"llvm-mc-22", "-triple=amdgcn-amd-amdhsa",
                                            fmt::format("-mcpu={}", target.name), "-filetype=obj"})
                                   .out;
    CHECK(isa::find_target_by_elf_flags(static_cast<uint8_t>(object.at(kFlagsOffset))) == &target);
  }
}

TEST_CASE("the instruction reference is current") {
  const TemporaryDirectory directory;
  REQUIRE(run_process({GCN_BINARY_DIR "/isa/reference/gcn_isa_reference", directory / "page.md"}).status ==
          0);
  const bool is_current = read_text(directory / "page.md") == read_text(source_path("docs/instructions.md"));
  INFO("build the target update_instruction_reference");
  CHECK(is_current);
}

}  // namespace gcn::test

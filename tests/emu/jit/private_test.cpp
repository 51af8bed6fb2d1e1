// Private memory at one address in all lanes, which may lie anywhere in a dword.
#include <fmt/format.h>
#include <catch2/catch.hpp>

#include "tests/emu/jit/memory_bench.hpp"

namespace gcn::test {
namespace {

struct Width {
  const char* load;
  const char* store;
  unsigned dwords = 1;
};
/// gfx6 has the first seven.
constexpr std::array<Width, 10> kWidths = {{{"ubyte", "byte"},
                                            {"sbyte", "byte"},
                                            {"ushort", "short"},
                                            {"sshort", "short"},
                                            {"dword", "dword"},
                                            {"dwordx2", "dwordx2", 2},
                                            {"dwordx4", "dwordx4", 4},
                                            {"dwordx3", "dwordx3", 3},
                                            {"short_d16_hi", "short_d16_hi"},
                                            {"sbyte_d16", "byte_d16_hi"}}};

class PrivateComparison {
 public:
  explicit PrivateComparison(const std::string& target)
      : settings(settings_for(target)), has_descriptor_(target != "gfx950") {
    bench.wave().set_sgpr_pair(isa::kFlatScratch, bench.wave().scratch.address());
    bench.describe_scratch(12, settings.target);
  }

  /// At s0 plus the offset.
  std::string access(const Width& width, bool stores, unsigned first_vgpr, unsigned offset) const {
    const std::string name =
                          stores ? fmt::format("store_{}", width.store) : fmt::format("load_{}", width.load),
                      data = fmt::format("v[{}:{}]", first_vgpr, first_vgpr + width.dwords - 1);
    if (has_descriptor_)
      return fmt::format("v_mov_b32 v0, s0\nbuffer_{} {}, v0, s[12:15], 0 offen offset:{}\n", name, data,
                         offset);
    return fmt::format("scratch_{} {}, s0 offset:{}\n", name, stores ? "off, " + data : data + ", off",
                       offset);
  }

  emu::StepSettings settings;
  Random random{Catch::rngSeed() + settings.target.elf_mach};
  MemoryBench bench{random, settings};

 private:
  bool has_descriptor_;
};

TEST_CASE("each private access runs compiled at each byte that is in range") {
  PrivateComparison comparison(GENERATE("gfx900", "gfx950"));
  const Width& width = kWidths[GENERATE(range(size_t{0}, kWidths.size()))];
  const std::string text = comparison.access(width, GENERATE(false, true), 4, 1);
  CAPTURE(text);
  StraightCode code = assembled(comparison.settings, text);
  emu::Wave& wave = comparison.bench.wave();
  for (uint32_t address = 0; address < kPrivateBytes + 4; ++address) {
    wave.sgpr[0] = address;
    wave.set_sgpr_pair(isa::kExec, draw_exec(comparison.random));
    const uint64_t compiled = comparison.bench.compare(code);
    if (address + 1 + 4 * width.dwords <= kPrivateBytes)
      CHECK(compiled == static_cast<uint64_t>(std::ranges::count(text, '\n')));
  }
}

TEST_CASE("private accesses that overlap by some bytes see each other") {
  const auto [target, widths] = GENERATE(table<const char*, size_t>(
      {{"gfx600", 7}, {"gfx701", 8}, {"gfx803", 8}, {"gfx900", 10}, {"gfx950", 10}}));
  PrivateComparison comparison(target);
  Random& random = comparison.random;
  emu::Wave& wave = comparison.bench.wave();
  for (int round = 0; round < scaled(120); ++round) {
    std::string text;
    for (int count = 2 + round % 4; count > 0; --count) {
      // Only whole dwords are handed from a store to a load within a region.
      const Width& width = kWidths[round % 2 == 0 ? 4 + random() % 3 : random() % widths];
      const bool stores = random() % 2 == 0;
      const unsigned first_vgpr = 2 + random() % 4 * 2;
      text += comparison.access(width, stores, first_vgpr, round % 6 == 0 ? random() % 3 * 4 : random() % 10);
    }
    StraightCode code = assembled(comparison.settings, text);
    // Some run often enough to be compiled again.
    for (int run = 0; run < (round % 12 == 0 ? 400 : 16); ++run) {
      wave.sgpr[0] = run == 0 ? 8 : static_cast<uint32_t>(random() % (kPrivateBytes + 8)) - 8;
      wave.set_sgpr_pair(isa::kExec, draw_exec(random));
      comparison.bench.compare(code);
    }
  }
}

}  // namespace
}  // namespace gcn::test

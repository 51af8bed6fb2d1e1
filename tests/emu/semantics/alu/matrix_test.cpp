// Every matrix instruction against a plain product of small integers, which no rounding touches; and gfx942's
// rounding against measurements. The layouts here go from lane to element, the other way than the emulator's.
#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cstdlib>
#include <random>

#include "emu/semantics/lane/narrow.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/support/file.hpp"
#include "isa/support/text.hpp"
#include "tests/emu/semantics/alu/wide_wave.hpp"

namespace gcn::emu::test {
namespace {

using isa::Element;
using isa::Slot;

constexpr unsigned kA = 0, kB = isa::kFirstAgpr + 16, kIndices = 40, kScaleA = 41, kScaleB = 42;
constexpr unsigned kC = isa::kFirstAgpr + 64, kD = isa::kFirstAgpr + 128;

uint64_t bits_for(Element element, double value, const isa::Target& target) {
  if (element == Element::f64) return std::bit_cast<uint64_t>(value);
  if (element == Element::i8) return static_cast<uint32_t>(static_cast<int32_t>(value));
  if (bits_of(element) == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return lane::format_of(element, target.alu).encode(value);
}

struct Position {
  unsigned block;
  unsigned row;  // k, in A and B.
  unsigned column;
};

/// One instruction and its matrices.
class MatrixTrial {
 public:
  MatrixTrial(const isa::Target& target, const isa::Operation& operation, uint8_t cbsz = 0, uint8_t abid = 0,
              uint8_t blgp = 0)
      : target_(target),
        matrix_(operation.matrix),
        instruction_{.op = operation.op, .cbsz = cbsz, .abid = abid, .blgp = blgp} {}

  /// `value(slot, position)` gives the elements of A, B and C.
  template <class Values>
  void fill(Values value) {
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      for (const Slot slot : {Slot::src0, Slot::src1}) {
        const Element element = element_of(instruction_, slot);
        for (unsigned index = 0; index < per_lane(slot); ++index) {
          wide.put(slot == Slot::src0 ? kA : kB, lane, index, bits_of(element),
                   bits_for(element, value(slot, in_factor(slot, lane, index)), target_));
        }
      }
      for (unsigned index = 0; index < matrix_.d_per_lane(); ++index)
        wide.put(matrix_.sparse ? kD : kC, lane, index, result_width(),
                 result_bits(value(Slot::src2, in_result(lane, index))));
    }
  }

  void run(HostSimd simd = widest_host_simd()) {
    const isa::Operation& operation = isa::operation(instruction_.op);
    const auto operand = [&](unsigned first, Slot slot) {
      return registers(first, operand_dwords(target_, instruction_, slot));
    };
    line = fmt::format("{} {}, {}, {}, {}", operation.form(target_).mnemonic, operand(kD, Slot::dst),
                       operand(kA, Slot::src0), operand(kB, Slot::src1),
                       operand(matrix_.sparse ? kIndices : kC, Slot::src2));
    if (operation.has(Slot::scale_a))
      line += fmt::format(", v{}, v{} op_sel:[1,0,0] op_sel_hi:[0,1,0]", kScaleA, kScaleB);
    if (instruction_.cbsz != 0) line += fmt::format(" cbsz:{}", instruction_.cbsz);
    if (instruction_.abid != 0) line += fmt::format(" abid:{}", instruction_.abid);
    if (instruction_.blgp != 0) line += fmt::format(" blgp:{}", instruction_.blgp);
    wide.run(target_, line, simd);
  }

  unsigned per_lane(Slot slot) const {
    return slot == Slot::src0 ? matrix_.a_per_lane() : matrix_.b_per_lane();
  }
  unsigned result_width() const { return matrix_.a == Element::f64 ? 64 : 32; }
  uint64_t result_bits(double value) const {
    return bits_for(matrix_.a == Element::f64 || matrix_.a == Element::i8 ? matrix_.a : Element::f32, value,
                    target_);
  }

  Position in_factor(Slot slot, unsigned lane, unsigned index) const {
    const unsigned count = per_lane(slot), group = lane / matrix_.size / matrix_.blocks;
    const unsigned k =
        operand_dwords(target_, instruction_, slot) < 8
            ? group * count + index
            : group * count / 2 + index % (count / 2) + (index < count / 2 ? 0 : matrix_.depth / 2);
    return {lane / matrix_.size % matrix_.blocks, k, lane % matrix_.size};
  }

  Position in_result(unsigned lane, unsigned index) const {
    if (matrix_.a == Element::f64) {
      return matrix_.size == 4 ? Position{lane / 4 % 4, lane / 16, lane % 4}
                               : Position{0, 4 * index + lane / 16, lane % 16};
    }
    if (matrix_.size == 4) return {lane / 4, index, lane % 4};
    if (matrix_.size == 16) return {index / 4, lane / 16 * 4 + index % 4, lane % 16};
    return {index / 16, index % 16 / 4 * 8 + lane / 32 * 4 + index % 4, lane % 32};
  }

  WideWave wide;
  std::string line;

 private:
  const isa::Target& target_;
  isa::Matrix matrix_;
  isa::Instruction instruction_;
};

/// From -3 to 3, which every format has.
double small_number(Slot slot, Position at) {
  const uint32_t mixed =
      (static_cast<uint32_t>(slot) * 7919 + at.block * 613 + at.row * 37 + at.column) * 0x9e3779b1U;
  return static_cast<double>((mixed >> 9 ^ mixed >> 20) % 7) - 3;
}

void check_product(const isa::Target& target, const isa::Operation& operation, HostSimd simd, uint8_t cbsz,
                   uint8_t abid, uint8_t blgp) {
  const isa::Matrix& matrix = operation.matrix;
  MatrixTrial trial(target, operation, cbsz, abid, blgp);
  trial.fill(small_number);
  // By row of A and stored element, the row of B that it meets; and by row or column and run of 32, the
  // scales.
  std::array<std::array<unsigned, 128>, 32> met{};
  const auto scale = [&](unsigned side, unsigned index, unsigned k) {
    return operation.has(Slot::scale_a) ? (side + index + k / 32) % 3 : 0;
  };
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    for (unsigned index = 0; index < trial.per_lane(Slot::src0); ++index) {
      const auto [block, k, i] = trial.in_factor(Slot::src0, lane, index);
      const unsigned choice = 2 * (k % 2) + (i + k / 2 + k % 2 * (i / 2)) % 2;
      met[i][k] = matrix.sparse ? k / 2 * 4 + choice : k;
      if (matrix.sparse) trial.wide.put(kIndices, lane, abid * matrix.a_per_lane() + index, 2, choice);
    }
    trial.wide.put(kScaleA, lane, 1, 8, 127 + scale(0, lane % matrix.size, lane / matrix.size * 32));
    trial.wide.put(kScaleB, lane, 2, 8, 127 + scale(1, lane % matrix.size, lane / matrix.size * 32));
  }
  trial.run(simd);
  unsigned wrong = 0;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    for (unsigned index = 0; index < matrix.d_per_lane(); ++index) {
      const auto [block, i, j] = trial.in_result(lane, index);
      // Of several blocks, all take the A of block `abid`; and with blgp 1, B's upper half is its lower one.
      const bool moves = matrix.blocks > 1 && cbsz != 0;
      const unsigned of_a = moves ? abid : block, of_b = moves ? block % (matrix.blocks / 2) : block;
      double sum = small_number(Slot::src2, {block, i, j});
      for (unsigned k = 0; k < matrix.depth / (matrix.sparse ? 2U : 1U); ++k) {
        sum += small_number(Slot::src0, {of_a, k, i}) * small_number(Slot::src1, {of_b, met[i][k], j}) *
               (1 << (scale(0, i, k) + scale(1, j, k)));
      }
      wrong += trial.wide.get(kD, lane, index, trial.result_width()) != trial.result_bits(sum);
    }
  }
  CAPTURE(target.name, trial.line, name_of(simd));
  CHECK(wrong == 0);
}

TEST_CASE("every matrix instruction multiplies its matrices") {
  const std::vector<HostSimd> copies = runnable_copies();
  size_t count = 0;
  for (const isa::Target* target : cdna_targets()) {
    for (const isa::Operation& operation : isa::all_operations()) {
      const isa::Matrix& matrix = operation.matrix;
      if (!matrix || !operation.exists_on(*target)) continue;
      const auto check = [&](uint8_t cbsz, uint8_t abid, uint8_t blgp) {
        check_product(*target, operation, copies[count++ % copies.size()], cbsz, abid, blgp);
      };
      check(0, 0, 0);
      if (matrix.sparse && matrix.a_per_lane() < 16) check(0, 1, 0);
      if (matrix.blocks > 1 && matrix.a != Element::f64) check(std::countr_zero(matrix.blocks), 1, 1);
      for (uint8_t format = 1; matrix.a == Element::chosen && format <= 4; ++format)
        check(format, 0, 4 - format);
    }
  }
  CHECK(count > 150);
}

/// Seeded numbers that are often 0 or cancel, with exponents that spread by `spread` either way.
double spread_number(std::mt19937& random, int spread) {
  if (random() % 8 == 0) return random() % 2 == 0 ? 0.0 : -0.0;
  const double size = random() % 4 == 0 ? 1 : 1 + static_cast<double>(random() % (1 << 23)) * 0x1p-23;
  return std::ldexp(random() % 2 == 0 ? size : -size, static_cast<int>(random() % (2 * spread + 1)) - spread);
}

TEST_CASE("Tame factors, which go through floats, give the bits of the general way") {
  const std::vector<HostSimd> copies = runnable_copies();
  const isa::Target& target = *isa::find_target(GENERATE("gfx942", "gfx950"));
  std::mt19937 random(1);
  size_t count = 0;
  for (const isa::Operation& operation : isa::all_operations()) {
    const isa::Matrix& matrix = operation.matrix;
    if (!matrix || !operation.exists_on(target) || matrix.a == Element::i8 || matrix.a == Element::f32 ||
        matrix.a == Element::f64)
      continue;
    const int spread = matrix.a == Element::f16                                 ? 14
                       : matrix.a == Element::bf16 || matrix.a == Element::xf32 ? 47
                                                                                : 6;
    const bool is_close = count % 3 == 0;
    MatrixTrial tame(target, operation);
    tame.fill([&](Slot slot, Position) -> double {
      if (slot != Slot::src2) return spread_number(random, is_close ? 1 : spread);
      constexpr double kEdges[] = {INFINITY,    -INFINITY,      NAN,      0x1p-149,
                                   -0x1.8p-127, 0x1.fffffep127, -0x1p-100};
      return random() % 16 == 0 ? kEdges[random() % std::size(kEdges)]
                                : spread_number(random, is_close ? 4 : 2 * spread + 10);
    });
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      tame.wide.put(kIndices, lane, 0, 32, random());
      tame.wide.put(kScaleA, lane, 1, 8, 112 + random() % 30);
      tame.wide.put(kScaleB, lane, 2, 8, 112 + random() % 30);
    }
    // A NaN in row 0 of A sends the whole instruction the other way, and changes only that row of D.
    MatrixTrial wild = tame;
    const Element element = matrix.a == Element::chosen ? Element::fp8 : matrix.a;
    wild.wide.put(kA, 0, 0, bits_of(element), bits_for(element, NAN, target));
    tame.run(copies[count++ % copies.size()]);
    wild.run();
    unsigned wrong = 0;
    for (unsigned lane = 0; lane < kWaveSize; ++lane) {
      for (unsigned index = 0; index < matrix.d_per_lane(); ++index) {
        const Position at = tame.in_result(lane, index);
        wrong += wild.wide.get(kD, lane, index, 32) !=
                 (at.block == 0 && at.row == 0 ? 0xffc00000 : tame.wide.get(kD, lane, index, 32));
      }
    }
    CAPTURE(target.name, tame.line);
    CHECK(wrong == 0);
  }
  CHECK(count > 30);
}

TEST_CASE("D may overlap a part of C") {
  WideWave wide;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) {
    for (unsigned number = 0; number < 8; ++number)
      wide.put(number, lane, 0, 32, std::bit_cast<uint32_t>(static_cast<float>(number)));
  }
  wide.run(*isa::find_target("gfx942"), "v_mfma_f32_4x4x1_16b_f32 v[4:7], v2, v5, v[2:5]");
  for (unsigned row = 0; row < 4; ++row)
    CHECK(std::bit_cast<float>(wide.wave.vgpr[4 + row][63]) == static_cast<float>(12 + row));
}

/// D[0][0], where row 0 of A and column 0 of B are given as f32 and all else is 0.
uint32_t dot_product(const isa::Target& target, std::string_view mnemonic, std::span<const uint32_t> a,
                     std::span<const uint32_t> b, uint32_t c, HostSimd simd = widest_host_simd()) {
  const isa::Operation* operation = isa::InstructionSet::of(target).find(mnemonic);
  REQUIRE(operation != nullptr);
  MatrixTrial trial(target, *operation);
  trial.fill([&](Slot slot, Position at) {
    const std::span<const uint32_t> given = slot == Slot::src0   ? a
                                            : slot == Slot::src1 ? b
                                                                 : std::span(&c, 1);
    return at.block == 0 && at.column == 0 && at.row < given.size() ? std::bit_cast<float>(given[at.row])
                                                                    : 0.0F;
  });
  trial.run(simd);
  return trial.wide.wave.vgpr[kD][0];
}

uint32_t dot_of_floats(std::string_view chip, std::string_view mnemonic, const std::vector<float>& a,
                       const std::vector<float>& b, float c) {
  const auto bits = [](const std::vector<float>& values) {
    std::vector<uint32_t> all;
    for (const float value : values) all.push_back(std::bit_cast<uint32_t>(value));
    return all;
  };
  return dot_product(*isa::find_target(chip), mnemonic, bits(a), bits(b), std::bit_cast<uint32_t>(c));
}

TEST_CASE("gfx908 rounds a group of products once, and gfx90a at each step") {
  // 2^24 + 1 + 2^-24 is just above a tie.
  const std::vector<float> factors = {1, 0x1p-12F};
  CHECK(dot_of_floats("gfx908", "v_mfma_f32_4x4x4f16", factors, factors, 0x1p24F) == 0x4b800001);
  CHECK(dot_of_floats("gfx90a", "v_mfma_f32_4x4x4f16", factors, factors, 0x1p24F) == 0x4b800000);
  CHECK(dot_of_floats("gfx908", "v_mfma_f32_4x4x4f16", {0x1p-24F}, {1}, 0) == 0x33800000);
  CHECK(dot_of_floats("gfx90a", "v_mfma_f32_4x4x4f16", {0x1p-24F}, {1}, 0) == 0);
}

TEST_CASE("neg negates the operands of an f64 product") {
  WideWave wide;
  for (unsigned lane = 0; lane < kWaveSize; ++lane) wide.put(0, lane, 0, 64, std::bit_cast<uint64_t>(3.0));
  wide.run(*isa::find_target("gfx942"), "v_mfma_f64_4x4x4_4b_f64 v[2:3], v[0:1], v[0:1], 1.0 neg:[1,0,1]");
  CHECK(std::bit_cast<double>(wide.get(2, 9, 0, 64)) == -37);
}

// GCN_MFMA_CAPTURES names another file of the same form.
TEST_CASE("gfx942 gives the bits that were measured on an MI300X") {
  const char* other = std::getenv("GCN_MFMA_CAPTURES");
  const std::string text =
      read_text(other != nullptr ? other : GCN_SOURCE_DIR "/tests/emu/semantics/alu/mi300x.txt");
  std::string mnemonic;
  std::vector<uint32_t> words;
  size_t count = 0;
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view word : split(line.substr(0, line.find('#')), ' ')) {
      if (word.starts_with("v_")) mnemonic = word;
      if (word.empty() || word.starts_with("v_")) continue;
      words.push_back(std::stoul(std::string(word), nullptr, 16) << 4 * (8 - word.size()));
      const isa::Target& target = *isa::find_target("gfx942");
      const size_t depth = isa::InstructionSet::of(target).find(mnemonic)->matrix.depth;
      if (words.size() < 2 * depth + 2) continue;
      CAPTURE(mnemonic, words.back());
      const std::span<const uint32_t> all = words;
      const HostSimd simd = runnable_copies()[count++ % runnable_copies().size()];
      CHECK(dot_product(target, mnemonic, all.first(depth), all.subspan(depth, depth), all[2 * depth],
                        simd) == all.back());
      words.clear();
    }
  }
  CHECK(words.empty());
  CHECK(count >= 10);
}

}  // namespace
}  // namespace gcn::emu::test

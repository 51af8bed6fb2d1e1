// Compiled code must leave the very bits that the interpreter leaves.

#include <catch2/catch.hpp>

#include "isa/codec/operation.hpp"
#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {
namespace {

bool is_arithmetic(const isa::Operation& operation) {
  const bool steers = operation.immediate == isa::Immediate::branch ||
                      operation.immediate == isa::Immediate::hwreg ||
                      operation.name.find("pc_b64") != std::string_view::npos ||
                      operation.name.find("cbranch") != std::string_view::npos;
  return (operation.unit == isa::Unit::vector_alu || operation.unit == isa::Unit::scalar_alu) && !steers;
}

emu::Mode draw_mode(Random& random) {
  constexpr std::array<uint32_t, 4> kUsual = {0x3c0, 0x3f0, 0x0c0, 0x300};
  return {random() % 4 == 0 ? static_cast<uint32_t>(random()) & (0x3f0 | (random() % 4 == 0 ? 0x80000f : 0))
                            : kUsual[random() % 4]};
}

class AluComparison {
 public:
  explicit AluComparison(const char* target)
      : settings_(settings_for(target)),
        random_(Catch::rngSeed() + settings_.target.elf_mach),
        forms_(draw_instructions(settings_.target, random_, is_arithmetic)) {
    for (const auto& [op, forms] : forms_) ops_.push_back(op);
    for (emu::Wave& wave : waves_) wave = draw_wave(random_, settings_);
  }

  const std::vector<isa::Op>& ops() const { return ops_; }

  /// Much of the table is compares and interpreted operations, which real code has few of. Matrix
  /// instructions need more registers than these waves have.
  isa::Op draw_op() {
    const isa::Op op = ops_[random_() % ops_.size()];
    const bool is_rare = isa::operation(op).family == isa::Encoding::vopc || is_named_as_interpreted(op);
    return isa::operation(op).matrix || (is_rare && random_() % 8 != 0) ? draw_op() : op;
  }

  /// Gives how many of the instructions ran compiled.
  uint64_t compare(const std::vector<isa::Op>& ops, bool writes_destination_first = false) {
    std::vector<isa::Instruction> instructions;
    for (const isa::Op op : ops) {
      instructions.push_back(forms_[op][random_() % forms_[op].size()]);
      crowd_registers(instructions.back(), random_);
    }
    if (writes_destination_first && instructions.front().dst.is_vgpr()) {
      isa::Instruction first = forms_[isa::Op::v_not_b32].front();
      first.dst.index = first.src[0].index = instructions.front().dst.index;
      first.src[0].kind = isa::OperandKind::vgpr;
      instructions.insert(instructions.begin(), first);
    }
    StraightCode code(settings_, instructions);
    emu::Wave interpreted = waves_[random_() % waves_.size()];
    interpreted.mode = draw_mode(random_);
    const emu::Wave before = interpreted;
    emu::Wave compiled = before;
    const emu::AddressSpace memory;
    emu::Surroundings surroundings{.memory = &memory};
    code.interpret(interpreted, surroundings);
    if (interpreted.status == emu::WaveStatus::faulted) return 0;
    const uint64_t count = code.run_compiled(compiled, surroundings);
    const std::string difference = first_difference(interpreted, compiled);
    if (!difference.empty())
      FAIL_CHECK(code.listing() << "MODE " << std::hex << before.mode.bits << ": " << difference);
    return count;
  }

 private:
  emu::StepSettings settings_;
  Random random_;
  std::map<isa::Op, std::vector<isa::Instruction>> forms_;
  std::vector<isa::Op> ops_;
  std::array<emu::Wave, 64> waves_;
};

TEST_CASE("each ALU operation gives the same bits compiled as interpreted") {
  const char* target = GENERATE("gfx600", "gfx701", "gfx803", "gfx906", "gfx950");
  CAPTURE(target);
  AluComparison comparison(target);
  std::map<isa::Op, bool> has_run_compiled;
  for (const isa::Op op : comparison.ops()) {
    bool& is_compiled = has_run_compiled[op];
    for (int round = 0; round < scaled(6); ++round) is_compiled |= comparison.compare({op}) != 0;
    // Some forms and modes of any operation are left to the interpreter.
    for (int round = 0; round < 60 && !is_compiled && !is_named_as_interpreted(op); ++round)
      is_compiled = comparison.compare({op}) != 0;
  }
  check_interpreted(has_run_compiled);
}

TEST_CASE("a result is not dropped where the next operation keeps a part of it") {
  AluComparison comparison(GENERATE("gfx803", "gfx906", "gfx950"));
  uint64_t compiled = 0;
  for (const isa::Op op : comparison.ops()) {
    if (!isa::operation(op).has(isa::Slot::dst)) continue;
    for (int round = 0; round < scaled(2); ++round) compiled += comparison.compare({op}, true);
  }
  CHECK(compiled != 0);
}

TEST_CASE("v_perm_b32 follows a selector that changes after it was compiled") {
  const emu::StepSettings settings = settings_for("gfx900");
  Random random(Catch::rngSeed());
  const emu::AddressSpace memory;
  emu::Surroundings surroundings{.memory = &memory};
  emu::Wave start = draw_wave(random, settings);
  start.set_sgpr_pair(isa::kExec, emu::kAllLanes);
  for (int round = 0; round < scaled(60); ++round) {
    StraightCode code = assembled(settings, "v_perm_b32 v2, v0, v1, s0");
    for (int run = 0; run < 3; ++run) {
      start.sgpr[0] = static_cast<uint32_t>(random()) & 0x0f0f0f0f;
      emu::Wave interpreted = start, compiled = start;
      code.interpret(interpreted, surroundings);
      const uint64_t count = code.run_compiled(compiled, surroundings);
      if (run == 0) CHECK(count == 1);
      CHECK(first_difference(interpreted, compiled).empty());
    }
  }
}

TEST_CASE("instructions in one region give the same bits as one at a time") {
  const char* target = GENERATE("gfx600", "gfx701", "gfx803", "gfx906", "gfx950");
  CAPTURE(target);
  AluComparison comparison(target);
  uint64_t total = 0;
  uint64_t compiled = 0;
  for (int round = 0; round < scaled(600); ++round) {
    std::vector<isa::Op> ops(2 + round % 16);
    for (isa::Op& op : ops) op = comparison.draw_op();
    total += ops.size();
    compiled += comparison.compare(ops);
  }
  // Which operations compile is held above. This only shows that the test is not idle.
  CHECK(compiled > total / 2);
}

}  // namespace
}  // namespace gcn::test

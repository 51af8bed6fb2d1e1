// Random instructions and waves, to run both interpreted and compiled.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "emu/jit/jit.hpp"

namespace gcn::test {

using Random = std::mt19937_64;

inline constexpr uint32_t kTestVgprs = 16;
inline constexpr uint32_t kTestSgprs = 32;

/// With a few AGPRs if the chip has any, and the SIMD that GCN_SIMD chooses.
emu::StepSettings settings_for(std::string_view target);

/// GCN_TEST_PERCENT makes the tests that much of their size, for a host that is itself emulated.
int scaled(int rounds);

bool is_named_as_interpreted(isa::Op op);
/// Fails the test unless the operations that never ran compiled are just those that interpreted.txt names.
void check_interpreted(const std::map<isa::Op, bool>& has_run_compiled);

/// Several forms of each operation that `wanted` accepts, found by decoding random words.
std::map<isa::Op, std::vector<isa::Instruction>> draw_instructions(const isa::Target& target, Random& random,
                                                                   bool (*wanted)(const isa::Operation&));

/// Moves the operands into the first few registers, so that instructions feed each other.
void crowd_registers(isa::Instruction& instruction, Random& random);

/// Full, empty, in runs, sparse or dense.
emu::LaneMask draw_exec(Random& random);

/// Its registers favour the values at which operations change their behaviour.
emu::Wave draw_wave(Random& random, const emu::StepSettings& settings);

/// Empty if the registers and counts of the two are the same.
std::string first_difference(const emu::Wave& interpreted, const emu::Wave& compiled);

/// Instructions at consecutive addresses.
class StraightCode final : public emu::jit::GuestCode {
 public:
  StraightCode(const emu::StepSettings& settings, const std::vector<isa::Instruction>& instructions);

  const isa::Instruction* instruction_at(uint64_t pc) override;
  emu::jit::EntryPoint& entry_point(uint64_t pc) override;
  std::optional<uint64_t> kernel_entry() const override { return 0; }

  void interpret(emu::Wave& wave, emu::Surroundings& surroundings);
  /// Gives the number of instructions that compiled code executed by itself. Their Steps do the others.
  /// Later calls use the same code, and so need the same surroundings.
  uint64_t run_compiled(emu::Wave& wave, emu::Surroundings& surroundings);
  std::string listing() const;
  uint64_t loops_unrolled() const { return jit_->loops_unrolled(); }

  /// See make_jit.
  uint32_t compile_after = 0;

 private:
  void step(emu::Wave& wave, emu::Surroundings& surroundings);

  const emu::StepSettings& settings_;
  std::map<uint64_t, isa::Instruction> instructions_;
  std::map<uint64_t, emu::jit::EntryPoint> points_;
  std::unique_ptr<emu::jit::Jit> jit_;
};

StraightCode assembled(const emu::StepSettings& settings, const std::string& text);

}  // namespace gcn::test

#include "emu/exec/predecoder.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "emu/semantics/vector/loop_table.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/codec/register_use.hpp"
#include "isa/codec/rules.hpp"

namespace gcn::emu {
namespace {

/// Each takes some hundred bytes of the host's memory.
constexpr size_t kMostPredecoded = 2'000'000;

class CannotRun final : public Step {
 public:
  explicit CannotRun(std::string reason) : reason_(std::move(reason)) {}

  void run(Wave& wave, Surroundings& surroundings) const override {
    surroundings.raise(wave, FaultKind::illegal_instruction, reason_, wave.exec());
  }

 private:
  std::string reason_;
};

bool is_vector_unit(isa::Unit unit) {
  return unit != isa::Unit::scalar_alu && unit != isa::Unit::control && unit != isa::Unit::scalar_memory;
}

}  // namespace

std::unique_ptr<Step> prepare_step(const isa::Instruction& instruction, const StepSettings& settings) {
  if (std::unique_ptr<Step> step = prepare_any(instruction, settings)) return step;
  return std::make_unique<CannotRun>(fmt::format(
      "the emulator cannot execute {}", isa::operation(instruction.op).form(settings.target).mnemonic));
}

void make_tables(const isa::Target& target) {
  isa::InstructionSet::of(target);
  loops_of(isa::Op::v_nop);
  jit::make_tables();
}

StepSettings step_settings_of(const Dispatch& dispatch) {
  const Occupancy occupancy = occupancy_of(dispatch.target, dispatch.demand());
  return {.target = dispatch.target,
          .vgprs = dispatch.vgprs_per_wave(),
          .sgprs = occupancy.limit(Resource::sgprs).allocated,
          .dynamic_stack = dispatch.dynamic_stack,
          .simd = dispatch.simd,
          .registers_are_shown = dispatch.registers_are_shown,
          .agprs = dispatch.agprs_per_wave(),
          .ecc_is_off = dispatch.ecc_is_off};
}

const isa::Instruction* Predecoder::instruction_at(uint64_t pc) {
  const Predecoded& entry = at(pc);
  return entry.is_instruction ? &entry.site.instruction : nullptr;
}

Predecoded& Predecoder::look_up(uint64_t pc) {
  Predecoded*& known = by_pc_[pc];
  if (known != nullptr) return *known;
  known = &entries_.add();
  known->pc = known->site.pc = known->next_pc = pc;
  known->site.number = entries_.size() - 1;
  if (pc != end_of_code_ || pc == 0) decode(*known);
  if (!observers_.empty() && make_step_of(*known)) subscribe(*known);
  return *known;
}

void Predecoder::decode(Predecoded& entry) const {
  const uint64_t pc = entry.site.pc;
  const Region* region = memory_.find(pc, sizeof(uint32_t));
  if (region == nullptr || region->permission != Permission::code || pc % sizeof(uint32_t) != 0) {
    entry.step = std::make_unique<CannotRun>(fmt::format(
        "the wave has left its code, for address {:#x}: look for a missing s_endpgm or a wrong jump", pc));
    return;
  }
  if (entries_.size() > kMostPredecoded) {
    entry.step = std::make_unique<CannotRun>(
        fmt::format("the kernel runs more than the limit of {} different instructions", kMostPredecoded));
    return;
  }
  std::array<uint32_t, isa::kMostInstructionWords> words{};
  size_t count = words.size();
  while (!region->holds(pc, count * sizeof(uint32_t))) --count;
  std::memcpy(words.data(), region->host(pc), count * sizeof(uint32_t));
  const std::optional<isa::Instruction> instruction = isa::decode(settings_.target, {words.data(), count});
  if (!instruction) {
    entry.step = std::make_unique<CannotRun>(fmt::format(
        "illegal instruction: the word {:#010x} means nothing on {}", words[0], settings_.target.name));
    return;
  }
  if (const std::optional<isa::Slot> slot = isa::misaligned_vector_operand(settings_.target, *instruction)) {
    entry.step = std::make_unique<CannotRun>(
        fmt::format("illegal instruction: on {}, {} must start at an even register", settings_.target.name,
                    to_string(range_of((*instruction)[*slot]))));
    return;
  }
  entry.site.instruction = *instruction;
  entry.is_instruction = true;
  entry.next_pc = pc + instruction->size;
  entry.skipped_by_vskip = is_vector_unit(isa::operation(instruction->op).unit);
}

bool Predecoder::make_step_of(Predecoded& entry) const {
  if (entry.is_instruction) entry.step = prepare_step(entry.site.instruction, settings_);
  return entry.is_instruction;
}

void Predecoder::subscribe(Predecoded& entry) const {
  for (Observer* observer : observers_) {
    const Interest interest = observer->subscribe(entry.site);
    if (interest.before) entry.before.push_back(observer);
    if (interest.accesses) entry.on_access.push_back(observer);
    if (interest.after) entry.after.push_back(observer);
    if (observers_.size() == 1 && !dynamic_cast<CannotRun*>(entry.step.get())) entry.role = interest.role;
  }
}

}  // namespace gcn::emu

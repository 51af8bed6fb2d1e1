#include "emu/exec/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/analysis/call_stack.hpp"
#include "emu/semantics/memory/access.hpp"
#include "emu/semantics/memory/atomics.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu {
namespace {

/// Thrown before an access that would change memory, which is the only way to keep it from doing so.
struct WouldProgress {};

constexpr size_t kFirstComparedStep = 32;
constexpr size_t kMostForecastSteps = 16384;
constexpr unsigned kMostRoundsCompared = 4;

template <class Word>
bool atomic_changes(const Access& access, unsigned lane, const std::byte* memory, Mode mode) {
  const auto operand = [&](const Lanes* values) {
    uint64_t value = 0;
    for (unsigned dword = 0; values != nullptr && dword < sizeof(Word) / 4; ++dword)
      value |= uint64_t{values[dword][lane]} << 32 * dword;
    return static_cast<Word>(value);
  };
  Word old = 0;
  std::memcpy(&old, memory, sizeof old);
  return atomic_result<Word>(access.atomic, old, operand(access.values), operand(access.second_values),
                             float_rules_of(access, mode)) != old;
}

bool lane_changes(const Access& access, unsigned lane, const std::byte* memory, Mode mode) {
  if (!access.source || access.values == nullptr) return true;
  if (access.kind == AccessKind::atomic) {
    return access.bytes == 8 ? atomic_changes<uint64_t>(access, lane, memory, mode)
                             : atomic_changes<uint32_t>(access, lane, memory, mode);
  }
  for (unsigned byte = 0; byte < access.bytes; ++byte) {
    if (memory[byte] != std::byte{access.stored_byte(lane, byte)}) return true;
  }
  return false;
}

bool have_same_scratch(Scratch& a, Scratch& b) {
  const auto bytes =
      static_cast<uint32_t>(std::min<size_t>(a.size(), std::max(a.host_bytes(), b.host_bytes())));
  return bytes == 0 || std::memcmp(a.reach(0, bytes), b.reach(0, bytes), bytes) == 0;
}

size_t first_bit_of(const isa::RegisterRange& range) {
  if (range.file == isa::RegisterFile::scalar) return range.first;
  return isa::kScalarFileSize + (range.file == isa::RegisterFile::scc ? 0 : 1 + range.first);
}

/// Whether its operands can decide anything but the values of registers.
bool can_steer(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  const bool computes = operation.unit == isa::Unit::scalar_alu || operation.unit == isa::Unit::vector_alu;
  return !computes || operation.immediate == isa::Immediate::branch ||
         instruction.op == isa::Op::s_swappc_b64 ||
         (!instruction.dst && !instruction.sdst && !operation.writes.scc);
}

bool replaces_whole_vgprs(const isa::Instruction& instruction) {
  const isa::Operation& operation = isa::operation(instruction.op);
  return instruction.encoding != isa::Encoding::sdwa && instruction.encoding != isa::Encoding::dpp &&
         instruction.op != isa::Op::v_writelane_b32 && !is_16_bit(instruction.dst.type) &&
         !operation.traits.mix && operation.memory.half == isa::Half::none;
}

bool uses_unlisted_registers(const isa::Instruction& instruction) {
  const std::string_view name = isa::operation(instruction.op).name;
  return instruction.encoding == isa::Encoding::mimg || name.find("movrel") != std::string_view::npos ||
         name.find("gpr_idx") != std::string_view::npos;
}

}  // namespace

Forecaster::Forecaster(const Dispatch& dispatch, const AddressSpace& memory, const Gds& gds)
    : dispatch_(dispatch),
      settings_(step_settings_of(dispatch)),
      predecoder_(settings_, memory, dispatch.entry, dispatch.end_of_code, {}),
      gds_(std::make_unique<Gds>()),
      surroundings_{.memory = &memory, .gds = gds_.get(), .listener = this} {
  gds_->contents = gds.contents;
}

Forecast Forecaster::forecast(const Wave& real, std::span<const std::byte> lds) {
  lds_.assign(lds.begin(), lds.end());
  surroundings_.lds = lds_;
  result_ = {.barriers = real.status == WaveStatus::at_barrier ? 1U : 0U};
  Wave wave = real;
  try {
    run(wave);
  } catch (const WouldProgress&) {
    result_.fate = Forecast::Fate::may_progress;
  }
  return result_;
}

// Brent's way to find a cycle: keep one state, and take a later one whenever the search has grown long.
void Forecaster::run(Wave& wave) {
  std::optional<Wave> earlier;
  uint64_t barriers_before = 0;
  unsigned rounds = 0;
  for (size_t steps = 0, next_kept = kFirstComparedStep; steps < kMostForecastSteps; ++steps) {
    if (earlier && wave.pc == earlier->pc && rounds++ < kMostRoundsCompared &&
        repeats_for_ever(*earlier, wave)) {
      result_.fate = Forecast::Fate::spins;
      result_.place = place_in_loop(wave);
      result_.has_barrier = result_.barriers != barriers_before;
      return;
    }
    if (steps == next_kept) {
      earlier = wave;
      barriers_before = result_.barriers;
      rounds = 0;
      next_kept *= 4;
      trace_.clear();
      result_.awaited.clear();
      waiting_ = 0;
    }
    if (!step(wave)) return;
  }
}

bool Forecaster::step(Wave& wave) {
  Predecoded& entry = predecoder_.at(wave.pc);
  const isa::Instruction& instruction = entry.site.instruction;
  wave.pc = entry.next_pc;
  wave.status = predecoder_.prepare(entry) ? WaveStatus::running : WaveStatus::ended;
  if (entry.step != nullptr && (!wave.mode.has(Mode::kSkipVector) || !entry.skipped_by_vskip)) {
    trace_.push_back({&instruction, wave.exec(), entry.site.pc});
    const bool syncs = entry.is_instruction && isa::operation(instruction.op).traits.gds_only;
    const std::optional gws = syncs ? std::optional(gds_->contents.gws) : std::nullopt;
    entry.step->run(wave, surroundings_);
    if (gws && (!wave.gws_ticket || !std::ranges::equal(*gws, gds_->contents.gws, {}, &GwsResource::counter,
                                                        &GwsResource::counter))) {
      gds_->contents.gws = *gws;
      return false;
    }
    if (gws) {
      waiting_ = trace_.size() - 1;
      result_.awaited = "a resource of the global wave sync unit";
    }
  }
  ++wave.executed;
  if (wave.status == WaveStatus::at_barrier) ++result_.barriers;
  if (wave.status == WaveStatus::ended) result_.fate = Forecast::Fate::ends;
  return wave.status < WaveStatus::ended;
}

void Forecaster::on_access(const Wave& wave, const Access& access) {
  if (access.space == Space::scratch || access.performed() == 0) return;
  const AddressSpace& memory = *surroundings_.memory;
  const bool is_global = access.space == Space::global;
  for_each_lane(access.performed(), [&](unsigned lane) {
    const uint64_t address = access.address[lane];
    if (is_global && dispatch_.may_change_from_outside && dispatch_.may_change_from_outside(address))
      throw WouldProgress();
    const std::byte* bytes = is_global                    ? memory.region_at(address)->host(address)
                             : access.space == Space::lds ? &lds_[address]
                                                          : &gds_->contents.bytes[address];
    if (access.writes() && lane_changes(access, lane, bytes, wave.mode)) throw WouldProgress();
  });
  // An atomic or a coherent load is the likeliest to be the one that waits.
  const uint64_t address = access.address[std::countr_zero(access.performed())];
  const bool is_constant = is_global && !memory.region_at(address)->allows_store_at(address);
  if (!access.reads() || is_constant ||
      (!result_.awaited.empty() && access.kind != AccessKind::atomic && !access.coherent))
    return;
  waiting_ = trace_.size() - 1;
  const Region* region = is_global ? memory.region_at(address) : nullptr;
  result_.awaited = is_global
                        ? fmt::format("byte {} of {}", address - region->address, region->name)
                        : fmt::format("{} address {}", access.space == Space::lds ? "LDS" : "GDS", address);
}

/// The instruction that waits; or, if that is in a function that the loop calls, the call.
Place Forecaster::place_in_loop(const Wave& wave) const {
  if (trace_.empty()) return wave.place(wave.pc, wave.exec());
  const Executed* outermost = &trace_[waiting_];
  unsigned returns = 0;
  for (size_t back = 1; back < trace_.size(); ++back) {
    const Executed& earlier = trace_[(waiting_ + trace_.size() - back) % trace_.size()];
    if (earlier.instruction->op == isa::Op::s_setpc_b64) ++returns;
    if (!is_call(earlier.instruction->op)) continue;
    if (returns == 0) {
      outermost = &earlier;
    } else {
      --returns;
    }
  }
  return wave.place(outermost->pc, outermost->exec);
}

// The states need not be equal: a count of attempts may grow, as long as it decides nothing.
bool Forecaster::repeats_for_ever(Wave& earlier, Wave& now) const {
  if (earlier.mode.bits != now.mode.bits || earlier.gws_ticket != now.gws_ticket) return false;
  Registers varying;
  for (size_t number = 0; number < isa::kScalarFileSize; ++number)
    varying[number] = earlier.sgpr[number] != now.sgpr[number];
  varying[isa::kScalarFileSize] = earlier.scc != now.scc;
  for (size_t number = 0; number < now.vgpr.size(); ++number)
    varying[isa::kScalarFileSize + 1 + number] = earlier.vgpr[number] != now.vgpr[number];
  if (varying.any() && now.mode.has(Mode::kGprIndexing)) return false;
  for (;;) {
    const std::optional<Registers> after = spread(varying);
    if (!after) return false;
    if ((*after & ~varying).none()) return have_same_scratch(earlier.scratch, now.scratch);
    varying |= *after;
  }
}

/// Follows the registers that differ from round to round through one round. Gives nothing if they steer the
/// wave.
std::optional<Forecaster::Registers> Forecaster::spread(Registers varying) const {
  LaneMask lanes_of_loop = 0;
  for (const Executed& executed : trace_) lanes_of_loop |= executed.exec;
  for (const auto& [instruction, exec, pc] : trace_) {
    const isa::RegisterUse use = register_use(settings_.target, *instruction);
    bool depends = false;
    for (const isa::RegisterRange& range : use.reads) {
      for (size_t bit = first_bit_of(range);
           bit < std::min(first_bit_of(range) + range.count, varying.size()); ++bit)
        depends |= varying[bit];
    }
    if ((depends && can_steer(*instruction)) || (varying.any() && uses_unlisted_registers(*instruction)))
      return std::nullopt;
    depends |= instruction->op == isa::Op::s_memtime || instruction->op == isa::Op::s_memrealtime;
    for (const isa::RegisterRange& range : use.writes) {
      const bool is_replaced = range.file != isa::RegisterFile::vector ||
                               (exec == lanes_of_loop && replaces_whole_vgprs(*instruction));
      for (size_t bit = first_bit_of(range);
           bit < std::min(first_bit_of(range) + range.count, varying.size()); ++bit) {
        varying[bit] = depends || (varying[bit] && !is_replaced);
      }
    }
    if (varying[isa::kExec] || varying[isa::kExec + 1]) return std::nullopt;
  }
  return varying;
}

}  // namespace gcn::emu

#include "emu/analysis/fresh_vgprs.hpp"

#include <map>
#include <set>

#include "emu/analysis/liveness.hpp"

namespace gcn::emu {
namespace {

/// The analysis gives up after this many instructions. In so long a kernel, filling the VGPRs is a small part
/// of the time.
constexpr int kMostVisits = 4000;

/// What is certain on every path to an instruction.
struct Written {
  VgprSet in_all_lanes;
  VgprSet in_active_lanes;
  bool all_are_active = true;

  bool operator==(const Written&) const = default;
  Written operator&(const Written& other) const {
    return {in_all_lanes & other.in_all_lanes, in_active_lanes & other.in_active_lanes,
            all_are_active && other.all_are_active};
  }
};

Written after(const RegisterEffects& effects, Written written) {
  written.in_active_lanes |= effects.vector_overwrites;
  if (written.all_are_active) written.in_all_lanes = written.in_active_lanes;
  if (!effects.writes_exec) return written;
  return {written.in_all_lanes, effects.switches_lanes_on ? written.in_all_lanes : written.in_active_lanes,
          false};
}

}  // namespace

uint32_t count_vgprs_read_fresh(const StepSettings& settings, InstructionSource& code, uint64_t entry,
                                uint32_t given) {
  Liveness liveness(settings, code);
  const VgprSet ids((1U << given) - 1);
  std::map<uint64_t, Written> before = {{entry, {ids, ids}}};
  std::set<uint64_t> unsettled = {entry};
  VgprSet read_fresh;
  for (int visits = 0; !unsettled.empty(); ++visits) {
    const uint64_t pc = unsettled.extract(unsettled.begin()).value();
    const isa::Instruction* instruction = code.instruction_at(pc);
    if (instruction == nullptr || instruction->op == isa::Op::s_endpgm) continue;
    const RegisterEffects& effects = liveness.effects_at(pc);
    if (!effects.are_known || visits >= kMostVisits) return settings.vgprs;

    const Written written = before[pc];
    read_fresh |= effects.vector_reads &
                  ~(effects.reads_inactive_lanes ? written.in_all_lanes : written.in_active_lanes);
    const Written then = after(effects, written);
    for (const std::optional<uint64_t>& successor : {effects.next, effects.target}) {
      if (!successor) continue;
      const auto [known, is_new] = before.try_emplace(*successor, then);
      if (is_new || (known->second & then) != known->second) unsettled.insert(*successor);
      known->second = known->second & then;
    }
  }
  uint32_t count = settings.vgprs;
  while (count > given && !read_fresh[count - 1]) --count;
  return count;
}

}  // namespace gcn::emu

#include "emu/debug/session/debuggee.hpp"

#include <algorithm>
#include <bit>

#include "emu/debug/error.hpp"

namespace gcn::debug {

std::string Debuggee::printed() const { return launch_.printed().text; }

std::optional<WaveId> Debuggee::next_wave() const {
  const emu::Workgroup* group = timeline_.execution().next_to_run();
  if (group == nullptr) return std::nullopt;
  return WaveId{group->residency.number, group->current_wave};
}

std::vector<WaveId> Debuggee::live_waves() const {
  std::vector<WaveId> waves;
  for (const emu::Place& place : timeline_.execution().wave_places()) {
    waves.push_back({dispatch().group_number(place.workgroup), place.wave});
  }
  return waves;
}

std::optional<WaveView> Debuggee::find(WaveId id) const {
  emu::Execution& execution = timeline_.execution();
  if (const emu::Workgroup* group = execution.workgroup(id.group)) {
    if (id.wave >= group->waves.size()) return std::nullopt;
    const emu::Residency& place = group->residency;
    const auto window =
        std::span(execution.lds_pool(place.compute_unit)).subspan(place.lds.base, place.lds.size);
    return WaveView{id, group->waves[id.wave], window, timeline_.calls().of(id)};
  }
  const std::optional<emu::EndedWave>& first = execution.first_wave();
  if (id == WaveId{} && first) return WaveView{id, first->wave, first->lds, {}};
  return std::nullopt;
}

WaveView Debuggee::view(WaveId id) const {
  if (const std::optional<WaveView> found = find(id)) return *found;
  const std::string group = describe_group(id.group);
  if (lanes_of(id) == 0) throw Error("workgroup {} has no wave {}", group, id.wave);
  throw Error("workgroup {0} has ended or not yet begun; 'break LOCATION workgroup {0}' stops in it", group);
}

WaveView Debuggee::view(const emu::Running& now) const {
  const WaveId id = WaveId::of(now);
  return {id, now.wave, now.lds, timeline_.calls().of(id)};
}

uint64_t Debuggee::pc_of(const emu::Wave& wave) const {
  const bool is_held = wave.status == emu::WaveStatus::at_barrier || wave.status == emu::WaveStatus::ended;
  const uint64_t next = launch_.module().to_object(wave.pc);
  if (is_held && next != 0 && next == symbols_.program().snippet_end()) return start_of_instruction(next - 1);
  return is_held ? next - sizeof(uint32_t) : next;
}

emu::LaneMask Debuggee::lanes_of(WaveId id) const {
  const emu::Dim3 size = dispatch().size_of_group(dispatch().group_id(id.group));
  const uint64_t items = uint64_t{size[0]} * size[1] * size[2];
  const uint64_t first = uint64_t{id.wave} * emu::kWaveSize;
  return first < items ? emu::first_lanes(items - first) : 0;
}

std::array<uint64_t, 3> Debuggee::global_id(WaveId id, unsigned lane) const {
  return launch_.global_id(dispatch().group_id(id.group), id.wave, lane);
}

bool Debuggee::has_work_item(const std::array<uint64_t, 3>& global_id) const {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (global_id[axis] - launch_.shape().offset[axis] >= dispatch().grid[axis]) return false;
  }
  return true;
}

WorkItem Debuggee::work_item(const std::array<uint64_t, 3>& global_id) const {
  const std::array<uint64_t, 3>& first = launch_.shape().offset;
  const emu::Dim3& grid = dispatch().grid;
  if (!has_work_item(global_id)) {
    throw Error("there is no such work-item: they run from {} to {}", describe_id(first),
                describe_id({first[0] + grid[0] - 1, first[1] + grid[1] - 1, first[2] + grid[2] - 1}));
  }
  emu::Dim3 group{};
  emu::Dim3 local{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t index = global_id[axis] - first[axis];
    group[axis] = index / dispatch().group[axis];
    local[axis] = index % dispatch().group[axis];
  }
  const emu::Dim3 size = dispatch().size_of_group(group);
  const uint32_t number = (local[2] * size[1] + local[1]) * size[0] + local[0];
  return {{dispatch().group_number(group), number / emu::kWaveSize}, number % emu::kWaveSize};
}

uint64_t Debuggee::group_number(const std::array<uint64_t, 3>& group_id) const {
  const emu::Dim3 counts = dispatch().group_counts();
  emu::Dim3 id{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (group_id[axis] >= counts[axis]) {
      throw Error("there is no such workgroup: {} runs from 0 to {}", "XYZ"[axis], counts[axis] - 1);
    }
    id[axis] = group_id[axis];
  }
  return dispatch().group_number(id);
}

std::string Debuggee::describe_id(const std::array<uint64_t, 3>& id) const {
  if (launch_.shape().dimensions == 1) return std::to_string(id[0]);
  return fmt::format("({},{},{})", id[0], id[1], id[2]);
}

std::string Debuggee::describe_group(uint64_t number) const {
  const emu::Dim3 id = dispatch().group_id(number);
  return describe_id({id[0], id[1], id[2]});
}

std::string Debuggee::describe(WaveId id) const {
  return fmt::format("workgroup {}, wave {}", describe_group(id.group), id.wave);
}

std::string Debuggee::describe_lanes(WaveId id, emu::LaneMask lanes) const {
  std::string text = emu::describe_lanes(lanes);
  if (!std::has_single_bit(lanes) || (lanes & lanes_of(id)) == 0) return text;
  return fmt::format("{} (work-item {})", text, describe_id(global_id(id, std::countr_zero(lanes))));
}

std::vector<CodeLine> Debuggee::disassemble(isa::AddressRange range) const {
  const emu::Module& module = launch_.module();
  std::vector<CodeLine> lines;
  for (uint64_t at = range.begin; at < range.end && module.holds(module.to_guest(at));
       at += lines.back().size) {
    const std::optional<isa::Instruction> instruction = module.instruction_at(module.to_guest(at));
    lines.push_back({at, module.disassemble(module.to_guest(at)), instruction ? instruction->size : 4U});
    if (!instruction || isa::operation(instruction->op).immediate != isa::Immediate::branch) continue;
    const uint64_t target = isa::branch_target(*instruction, at);
    const isa::Symbol* label = symbols_.symbol_before(target);
    if (label == nullptr || label->address != target) lines.back().text += " ; " + symbols_.describe(target);
  }
  return lines;
}

uint64_t Debuggee::start_of_instruction(uint64_t address) const {
  const emu::Module& module = launch_.module();
  const isa::LineRow* row = symbols_.program().lines().row_at(address);
  const isa::Symbol* label = symbols_.symbol_before(address);
  uint64_t start = row != nullptr     ? row->address
                   : label != nullptr ? label->address
                                      : symbols_.code_around(address).begin;
  for (;;) {
    const std::optional<isa::Instruction> instruction = module.instruction_at(module.to_guest(start));
    const uint64_t end = start + (instruction ? instruction->size : sizeof(uint32_t));
    if (end > address) return start;
    start = end;
  }
}

uint64_t Debuggee::instruction_address(uint64_t address) const {
  if (launch_.module().holds(address)) address = launch_.module().to_object(address);
  const isa::AddressRange code = symbols_.code_around(address);
  if (!code.contains(address))
    throw Error("there is no code at {:#x}; 'disassemble' shows the addresses", address);
  const uint64_t start = start_of_instruction(address);
  if (start != address) throw Error("{:#x} is inside the instruction at {:#x}", address, start);
  return address;
}

}  // namespace gcn::debug

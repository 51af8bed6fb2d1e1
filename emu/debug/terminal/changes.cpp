#include "emu/debug/terminal/changes.hpp"

#include <algorithm>
#include <bit>

#include "emu/debug/session/named_memory.hpp"
#include "emu/debug/session/registers.hpp"
#include "emu/debug/terminal/views.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::debug {
namespace {

std::string lanes_suffix(emu::LaneMask lanes, emu::LaneMask all) {
  return lanes == all ? "" : " in " + emu::describe_lanes(lanes);
}

/// Names the elements of `memory` whose bytes `has_changed(offset, size)`, with what they hold now.
template <class HasChanged>
void show_elements(Context& context, const WaveView& view, const NamedMemory& memory,
                   isa::AddressRange within, HasChanged has_changed) {
  const Type& type = *memory.value.type;
  const bool is_array = type.is(Type::Kind::array);
  const Type& element = is_array ? *type.element : type;
  if (element.size == 0 || element.size > kMaxValueBytes) return;
  std::vector<uint64_t> indices;
  std::vector<std::string> texts;
  for (uint64_t offset = within.begin - within.begin % element.size; offset < within.end;
       offset += element.size) {
    if (offset + element.size > type.size || !has_changed(offset, element.size)) continue;
    Value value = memory.value.part(element, offset);
    value.bytes.resize(element.size);
    context.debuggee().read(view, 0, *value.location, value.bytes);
    indices.push_back(type.indexed_by_byte ? offset : offset / element.size);
    texts.push_back(brief_text(value));
  }
  if (indices.empty()) return;
  if (!is_array) return context.say("  {} = {}", memory.name, texts.front());
  if (indices.size() == 1) return context.say("  {}[{}] = {}", memory.name, indices.front(), texts.front());
  const uint64_t span = (indices.back() - indices.front()) / (type.indexed_by_byte ? element.size : 1) + 1;
  context.say("  {}[{}..{}] = {}{}", memory.name, indices.front(), indices.back(),
              element.is_scalar() ? abridged(texts) : "{" + texts.front() + ", ...}",
              span == indices.size() ? "" : fmt::format(" ({} of the {})", indices.size(), span));
}

}  // namespace

Changes::Changes(Context& context, bool in_variables)
    : context_(context), id_(context.session.focus().wave), wave_(context.session.view().wave) {
  Session& session = context.session;
  lds_.assign(session.view().lds.begin(), session.view().lds.end());
  const Frame frame = session.frame();
  in_variables_ = in_variables && context.symbols().debug_info().is_compiled();
  depth_ = frame.depth;
  // Before its frame is there, a function's variables have no old values.
  if (!in_variables_ || context.symbols().is_in_prologue(frame.basis.pc)) return;
  // From clang 22 on, DWARF does not say that a variable is in LDS.
  const std::vector<emu::LocalVariable> in_lds = context.debuggee().launch().lds_variables();
  for (const bool parameters : {true, false}) {
    for (const Variable* variable : frame.variables(parameters)) {
      const bool is_placed = !parameters && variable->locations.empty() &&
                             std::ranges::count(in_lds, variable->name, &emu::LocalVariable::name) != 0;
      if (!is_placed && !is_in_lds(*variable))
        locals_.push_back({variable, session.read_or_explain(variable->name, session.focus())});
    }
  }
}

void Changes::show(const Stop& stop) const {
  if (context_.session.focus().wave != id_) return;
  const WaveView view = context_.session.view();
  if (in_variables_) {
    show_variables();
  } else {
    show_registers(view.wave);
  }
  show_lds(view);
  show_stores(view, stop.stores);
}

void Changes::show_registers(const emu::Wave& wave) const {
  const std::optional<unsigned> chosen = context_.session.focus().lane;
  const isa::NamesInForce names = register_names_of(context_.debuggee(), wave_);
  std::optional<size_t> float_result;
  if (wave.executed == wave_.executed + 1) {
    const std::optional<isa::Instruction> only =
        context_.debuggee().launch().module().instruction_at(wave_.pc);
    if (only && only->dst.is_vgpr() && only->dst.type == isa::Type::f32) float_result = only->dst.index;
  }
  for (size_t index = 0; index < wave.vgpr.size(); ++index) {
    emu::LaneMask lanes = 0;
    for (unsigned lane = 0; lane < emu::kWaveSize; ++lane) {
      if (wave.vgpr[index][lane] != wave_.vgpr[index][lane]) lanes |= emu::lane_bit(lane);
    }
    if (lanes == 0 || (chosen && !emu::has_lane(lanes, *chosen))) continue;
    // If most lanes changed, all active ones are shown, which is easier to read than a list with holes.
    if (std::popcount(lanes) * 2 > std::popcount(wave_.exec())) lanes |= wave_.exec() & wave.exec();
    const std::string name = isa::vector_register_name(index);
    const std::string expression = index == float_result ? "as_float($" + name + ")" : "$" + name;
    context_.say("  {} = {}{}", names.apply_to(name), brief_text(context_.session.read(expression), lanes),
                 chosen ? "" : lanes_suffix(lanes, emu::kAllLanes));
  }
  for (uint16_t index = 0; index < wave.sgpr.size(); ++index) {
    const bool is_mask = index == isa::kVcc || index == isa::kExec;
    const uint64_t bits = is_mask ? wave.sgpr_pair(index) : wave.sgpr[index];
    if (bits != (is_mask ? wave_.sgpr_pair(index) : wave_.sgpr[index])) {
      const isa::RegisterRange range{isa::RegisterFile::scalar, index, static_cast<uint8_t>(is_mask ? 2 : 1)};
      context_.say("  {} = {}", names.apply_to(to_string(range)),
                   brief_text(Value::of_bits(is_mask ? mask_type() : builtin_type("b32"), bits)));
    }
    if (is_mask) ++index;
  }
  if (wave.scc != wave_.scc) context_.say("  scc = {:d}", wave.scc);
  if (wave.mode != wave_.mode) context_.say("  mode = {:#x}", wave.mode.bits);
}

void Changes::show_variables() const {
  Session& session = context_.session;
  const Frame frame = session.frame();
  if (frame.depth != depth_) return;
  for (const auto& [variable, old] : locals_) {
    if (std::ranges::count(frame.variables(variable->parameter.has_value()), variable) == 0) continue;
    const Reading reading = session.read_or_explain(variable->name, session.focus());
    const emu::LaneMask work_items = context_.debuggee().lanes_of(id_);
    emu::LaneMask lanes = 0;
    emu::for_each_lane(work_items, [&](unsigned lane) {
      const LaneValue& now = reading.values[reading.is_per_lane ? lane : 0];
      const LaneValue& before = old.values[old.is_per_lane ? lane : 0];
      if (now.value && (!before.value || before.value->bytes != now.value->bytes))
        lanes |= emu::lane_bit(lane);
    });
    if (lanes == 0) continue;
    if (std::popcount(lanes) * 2 > std::popcount(wave_.exec())) lanes |= wave_.exec() & work_items;
    context_.say("  {} = {}{}", variable->name, brief_text(reading, lanes), lanes_suffix(lanes, work_items));
  }
}

void Changes::show_lds(const WaveView& view) const {
  if (std::ranges::equal(view.lds, lds_)) return;
  std::vector<std::byte> old = lds_;
  std::vector<NamedMemory> variables = lds_variables(context_.session, id_);
  const Type& window = context_.session.types().array_of(builtin_type("b32"), old.size() / 4, true);
  variables.push_back({"lds", Value::at(window, {Space::lds, 0})});
  for (const NamedMemory& variable : variables) {
    if (variable.end() > old.size()) continue;
    show_elements(context_, view, variable, {0, variable.value.type->size},
                  [&](uint64_t offset, uint64_t size) {
                    // A change that is shown under a variable's name is not shown again under its LDS
                    // address.
                    const auto now = view.lds.subspan(variable.begin() + offset, size);
                    const auto before = std::span(old).subspan(variable.begin() + offset, size);
                    if (std::ranges::equal(now, before)) return false;
                    std::ranges::copy(now, before.begin());
                    return true;
                  });
  }
}

void Changes::show_stores(const WaveView& view, const std::vector<isa::AddressRange>& stores) const {
  if (stores.empty()) return;
  for (const NamedMemory& buffer : buffers(context_.session, id_)) {
    const auto first = std::ranges::upper_bound(stores, buffer.begin(), {}, &isa::AddressRange::end);
    const auto last = std::ranges::lower_bound(stores, buffer.end(), {}, &isa::AddressRange::begin);
    if (first >= last) continue;
    const isa::AddressRange within{std::max(first->begin, buffer.begin()) - buffer.begin(),
                                   last[-1].end - buffer.begin()};
    auto next = first;
    show_elements(context_, view, buffer, within, [&](uint64_t offset, uint64_t size) {
      while (next != last && next->end <= buffer.begin() + offset) ++next;
      return next != last && next->begin < buffer.begin() + offset + size;
    });
  }
}

}  // namespace gcn::debug

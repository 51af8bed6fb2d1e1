#include "emu/check/buffers.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "emu/runtime/team_memory.hpp"

namespace gcn::check {
namespace {

Pointee pointee_named(std::string_view type) {
  static const std::map<std::string_view, uint32_t> kNumberBytes{
      {"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2}, {"half", 2},  {"int", 4},
      {"uint", 4}, {"float", 4}, {"long", 8},  {"ulong", 8},  {"double", 8}};
  if (!type.ends_with('*')) return {};
  type.remove_suffix(1);
  if (type == "void" || type == "char" || type == "uchar") return {Pointee::Kind::bytes};
  const std::string_view element = type.substr(0, type.find_first_of("0123456789"));
  const auto number = kNumberBytes.find(element);
  if (number == kNumberBytes.end()) return {Pointee::Kind::named};
  return {type.substr(element.size()) == "3" ? Pointee::Kind::triples : Pointee::Kind::numbers,
          number->second};
}

Pointee pointee_of(const emu::Launch& launch, const emu::PlacedArgument& placed) {
  const isa::ArgumentMetadata* argument = metadata_of(launch, placed);
  if (argument == nullptr) return {};
  const emu::NamedPointee* named = launch.program().facts().find_pointee(argument->type_name);
  Pointee pointee = pointee_named(named != nullptr ? named->base : argument->type_name);
  if (named != nullptr) pointee.layout = named->layout;
  pointee.begin = placed.argument.buffer->address();
  return pointee;
}

bool is_input(const emu::Launch& launch, const emu::PlacedArgument& placed, bool trusts_declaration) {
  const isa::ArgumentMetadata* argument = metadata_of(launch, placed);
  if (argument == nullptr || argument->value_kind != "global_buffer") return false;
  if (launch.program().facts().is_twin && argument->access == "read_only") return true;
  return trusts_declaration && emu::is_declared_input(*argument);
}

/// HIP's metadata has no types. DWARF, if there is any, gives those of numbers and the names of all.
Pointee pointee_in_hip(const emu::Launch& launch, const emu::Region& region) {
  Pointee pointee{Pointee::Kind::bytes};
  const std::vector<isa::ArgumentMetadata> parameters = launch.program().parameters_of(launch.kernel());
  for (size_t index = 0; index < parameters.size(); ++index) {
    const emu::PlacedArgument& placed = launch.arguments()[index];
    const uint64_t address = placed.argument.buffer ? placed.argument.buffer->address() : placed.bare_pointer;
    if (!region.holds(address, 1) || placed.name.empty()) continue;
    const std::string& type = parameters[index].type_name;
    const Pointee declared = type.empty() ? Pointee{Pointee::Kind::named} : pointee_named(type);
    if (declared.kind > pointee.kind) pointee = declared;
  }
  return pointee;
}

bool is_part(const emu::PlacedArgument& placed) {
  const emu::Buffer* buffer = placed.argument.buffer.get();
  return buffer != nullptr && buffer->size() != buffer->whole().size();
}

}  // namespace

Buffers::Buffers(const emu::Launch& launch, std::mutex* team_mutex)
    : launch_(launch),
      memory_(launch.device().memory()),
      team_mutex_(team_mutex),
      has_parts_(std::any_of(launch.arguments().begin(), launch.arguments().end(), is_part)) {}

void Buffers::apply_drafts() {
  for (emu::ByteSetEditor* draft : drafts_) draft->apply();
}

void Buffers::learn(const emu::Region& region, BufferFacts& facts) {
  const auto lock = team_mutex_ != nullptr ? std::unique_lock(*team_mutex_) : std::unique_lock<std::mutex>();
  facts.address = region.address;
  facts.end = region.end();
  const bool is_read_only = region.writable_begin >= region.size;
  facts.is_input = is_read_only;
  // A program's own variables may have any type.
  if (launch_.module().holds(region.address)) facts.pointee.kind = Pointee::Kind::named;
  emu::Buffer* buffer = launch_.device().buffer_at(region.address);
  if (buffer == nullptr) return;

  facts.initialised = std::make_unique<emu::ByteSetEditor>(buffer->initialised(), team_mutex_ != nullptr);
  if (team_mutex_ != nullptr) drafts_.push_back(facts.initialised.get());
  if (emu::is_hip_kernel(launch_.kernel()) && !launch_.is_in_hostcall_buffer(region.address))
    facts.pointee = pointee_in_hip(launch_, region);
  bool given_whole = false;
  for (const emu::PlacedArgument& placed : launch_.arguments()) {
    if (placed.argument.buffer == nullptr || &placed.argument.buffer->whole() != buffer) continue;
    const Pointee pointee = pointee_of(launch_, placed);
    if (pointee.kind > facts.pointee.kind) facts.pointee = pointee;
    // Two arguments may see one buffer in two ways.
    if (!facts.parts.empty() && (pointee.layout != facts.pointee.layout ||
                                 pointee.begin != facts.parts.front()->argument.buffer->address())) {
      facts.pointee.layout = {};
    }
    facts.is_input = is_read_only || ((facts.parts.empty() || facts.is_input) &&
                                      is_input(launch_, placed, team_mutex_ != nullptr));
    given_whole |= !is_part(placed);
    facts.parts.push_back(&placed);
  }
  if (given_whole) facts.parts.clear();
}

}  // namespace gcn::check

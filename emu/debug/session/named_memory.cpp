#include "emu/debug/session/named_memory.hpp"

#include <algorithm>

#include "emu/debug/error.hpp"

namespace gcn::debug {
namespace {

Value array_over(TypeTable& types, const Type& element, const Location& start, uint64_t bytes) {
  const bool fits = element.size != 0 && element.size <= bytes;
  const Type& unit = fits ? element : builtin_type(bytes % 4 == 0 ? "b32" : "b8");
  return Value::at(types.array_of(unit, bytes / unit.size), start);
}

void add_arguments(Session& session, WaveId wave, Space space, std::vector<NamedMemory>& list) {
  WaveEnvironment names = session.environment({wave});
  const std::vector<emu::PlacedArgument>& arguments = session.debuggee().launch().arguments();
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value pointer = names.argument(index);
    if (!pointer.type->is(Type::Kind::pointer) || pointer.type->space != space) continue;
    const Location start{space, pointer.raw_bits()};
    const uint64_t bytes = session.debuggee().extent_of_argument_at(start);
    if (bytes == 0) continue;
    const std::string& name = arguments[index].name;
    list.push_back({name.empty() ? fmt::format("arg{}", index) : name,
                    array_over(session.types(), *pointer.type->element, start, bytes), true});
  }
}

/// A variable that the optimiser split or narrowed no longer has the type of the source.
const Type* declared_type(const DebugInfo& info, const emu::LocalVariable& local) {
  for (const Scope* function : info.instances_of(local.function)) {
    const auto found = std::ranges::find(function->variables, local.name, &Variable::name);
    if (found != function->variables.end() && found->type->size == local.size) return found->type;
  }
  const auto global = std::ranges::find(info.globals(), local.name, &Variable::name);
  return global != info.globals().end() && global->type->size == local.size ? global->type : nullptr;
}

/// For a code object from elsewhere, which has only DWARF to go by.
void add_located_variables(Session& session, WaveId wave, std::vector<NamedMemory>& list) {
  const Debuggee& debuggee = session.debuggee();
  const std::vector<Frame> frames = frames_of(debuggee, debuggee.view(wave));
  WaveEnvironment names = session.environment({wave, 0, static_cast<unsigned>(frames.size() - 1)});
  for (const Variable* variable : frames.back().variables(false)) {
    if (!is_in_lds(*variable)) continue;
    try {
      // The name may be hidden by another, or the debug information be damaged.
      const std::optional<Value> value = names.find(variable->name);
      if (value && value->location && value->location->space == Space::lds)
        list.push_back({variable->name, *value});
    } catch (const Unknowable&) {
      // Its bytes are then shown as unnamed LDS.
    }
  }
}

}  // namespace

std::vector<NamedMemory> lds_variables(Session& session, WaveId wave) {
  const Debuggee& debuggee = session.debuggee();
  const emu::Launch& launch = debuggee.launch();
  std::vector<NamedMemory> list;
  for (const emu::LocalVariable& local : launch.program().locals_of(launch.kernel())) {
    const Location start{Space::lds, local.offset};
    const Type* type = declared_type(debuggee.symbols().debug_info(), local);
    list.push_back({local.name, type != nullptr
                                    ? Value::at(*type, start)
                                    : array_over(session.types(), builtin_type("b32"), start, local.size)});
  }
  if (list.empty()) add_located_variables(session, wave, list);
  add_arguments(session, wave, Space::lds, list);
  return list;
}

std::vector<NamedMemory> buffers(Session& session, WaveId wave) {
  std::vector<NamedMemory> list;
  add_arguments(session, wave, Space::global, list);
  return list;
}

}  // namespace gcn::debug

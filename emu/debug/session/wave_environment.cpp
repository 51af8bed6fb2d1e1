#include "emu/debug/session/wave_environment.hpp"

#include <algorithm>
#include <cstdlib>

#include "emu/debug/error.hpp"
#include "emu/debug/session/registers.hpp"
#include "emu/debug/session/stale_locations.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

template <class Variables>
const Variable* variable_named(const Variables& variables, std::string_view name) {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found == variables.end() ? nullptr : &*found;
}

struct HipCoordinates {
  std::string_view name;
  std::string_view function;
};
constexpr HipCoordinates kHipCoordinates[] = {{"threadIdx", "get_local_id"},
                                              {"blockIdx", "get_group_id"},
                                              {"blockDim", "get_local_size"},
                                              {"gridDim", "get_num_groups"}};

Value unsigned_value(uint64_t number) { return Value::of_bits(builtin_type("size_t"), number); }

}  // namespace

const std::vector<Frame>& WaveEnvironment::frames() {
  if (frames_.empty()) frames_ = frames_of(debuggee_, view_);
  return frames_;
}

const Frame& WaveEnvironment::frame() {
  if (!frame_number_) frame_number_ = users_frame(frames());
  if (*frame_number_ >= frames().size()) throw Error("there is no frame {}", *frame_number_);
  return frames()[*frame_number_];
}

std::optional<Value> WaveEnvironment::find(std::string_view name) {
  if (name.starts_with('$')) {
    name.remove_prefix(1);
    return name.find_first_not_of("0123456789") == std::string_view::npos ? find_in_history(name)
                                                                          : find_in_machine(name);
  }
  if (std::optional<Value> value = find_in_hip(name)) return value;
  if (std::optional<Value> value = find_in_source(name)) {
    use_.source_variable = true;
    return value;
  }
  if (const isa::RegisterName* named = register_names_of(debuggee_, view_.wave).find(name))
    return find_register(named->registers(), types_);
  if (std::optional<Value> value = find_in_launch(name)) return value;
  if (std::optional<Value> value = find_in_machine(name)) return value;
  return find_symbol(name);
}

std::optional<Value> WaveEnvironment::find_in_history(std::string_view number) {
  if (history_ == nullptr) return std::nullopt;
  const uint64_t index =
      (number.empty() ? history_->size() : std::strtoull(std::string(number).c_str(), nullptr, 10)) - 1;
  if (index >= history_->size())
    throw Error("there is no ${}: 'print' has shown {} values", number, history_->size());
  const std::vector<LaneValue>& values = (*history_)[index];
  if (values.size() > 1) use_.lane = true;
  const size_t lane = values.size() > 1 ? lane_ : 0;
  if (lane >= values.size()) throw Unknowable("no work-item");
  if (!values[lane].value) throw Unknowable("{}", values[lane].problem);
  return values[lane].value;
}

std::optional<Value> WaveEnvironment::find_in_source(std::string_view name) {
  const DebugInfo& info = debuggee_.symbols().debug_info();
  if (!info.is_compiled()) return std::nullopt;
  for (const Scope* scope : frame().scopes) {
    if (const Variable* variable = variable_named(scope->variables, name))
      return value_of(*variable, frame());
  }
  if (const Variable* variable = variable_named(info.globals(), name)) return value_of(*variable, frame());
  if (const Type* type = info.find_enumeration_with(name)) {
    return Value::of_bits(*type, std::ranges::find(type->enumerators, name, &Type::Enumerator::name)->value);
  }
  // The kernel's __local variables can be named from every function that it calls.
  const Frame& kernel = frames().back();
  const Variable* variable =
      kernel.scopes.empty() ? nullptr : variable_named(kernel.scopes.back()->variables, name);
  return variable == nullptr ? std::nullopt : lds_variable(*variable, kernel);
}

const Type* WaveEnvironment::declared_type(std::string_view name) {
  for (const Scope* scope : frame().scopes) {
    if (const Variable* variable = variable_named(scope->variables, name)) return variable->type;
  }
  return nullptr;
}

Value WaveEnvironment::value_of(const Variable& variable, const Frame& owner) {
  if (std::optional<Value> value = lds_variable(variable, owner)) return *value;
  const bool is_argument =
      owner.is_kernel && variable.parameter && variable.parameter < debuggee_.launch().arguments().size();
  if (is_argument && debuggee_.symbols().is_in_prologue(owner.basis.pc)) return argument(*variable.parameter);
  try {
    Value value = locate(variable, owner.basis, *this);
    if (value.location && is_stale(debuggee_, variable, *value.location, owner.basis.pc))
      throw Unknowable("optimized out");
    return value;
  } catch (const Unknowable&) {
    if (!is_argument) throw;
    use_.value_as_passed = true;
    return argument(*variable.parameter);
  }
}

std::optional<Value> WaveEnvironment::lds_variable(const Variable& variable, const Frame& owner) {
  if (variable.parameter || (!variable.locations.empty() && !is_in_lds(variable))) return std::nullopt;
  const emu::Launch& launch = debuggee_.launch();
  const std::vector<emu::LocalVariable> placed = launch.program().locals_of(launch.kernel());
  for (const emu::LocalVariable& local : placed) {
    if (!local.function.empty() && local.function != owner.function) continue;
    if (local.name == variable.name && local.size == variable.type->size) {
      return Value::at(*variable.type, {Space::lds, local.offset});
    }
    if (local.name == variable.name || local.name.starts_with(variable.name + ".")) {
      throw Unknowable("the optimiser split or narrowed it; 'info lds' shows what is left");
    }
  }
  if (variable.locations.empty()) return std::nullopt;

  const uint32_t fixed_bytes = launch.kernel().descriptor.get(isa::kd::kGroupSegmentFixedSize);
  if (debuggee_.symbols().debug_info().is_in_cpp() && fixed_bytes != 0)
    throw Unknowable("address unknown: clang does not record it, and the layout of LDS leaves it in doubt");
  if (!placed.empty() || fixed_bytes == 0) throw Unknowable("optimized out");
  // Built elsewhere. Only a kernel's one variable, filling its LDS, has an address that needs no guess.
  if (owner.is_kernel && variable.type->size == fixed_bytes &&
      std::ranges::count_if(owner.scopes.back()->variables, is_in_lds) == 1) {
    return Value::at(*variable.type, {Space::lds, 0});
  }
  throw Unknowable("address unknown: this code object does not record it; debug the .cl file");
}

std::optional<Value> WaveEnvironment::find_in_hip(std::string_view name) {
  const auto* builtin = std::ranges::find(kHipCoordinates, name, &HipCoordinates::name);
  if (builtin == std::end(kHipCoordinates) || declared_type(name) != nullptr) return std::nullopt;
  const Type& part = builtin_type("uint");
  static const Type kDim3{.kind = Type::Kind::structure,
                          .name = "dim3",
                          .size = 12,
                          .members = {{"x", &part, 0}, {"y", &part, 4}, {"z", &part, 8}}};
  Value value{&kDim3};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const Value number = Value::of_bits(part, *work_item_function(builtin->function, dimension));
    value.bytes.insert(value.bytes.end(), number.bytes.begin(), number.bytes.end());
  }
  return value;
}

std::optional<Value> WaveEnvironment::find_in_launch(std::string_view name) {
  const std::vector<emu::PlacedArgument>& arguments = debuggee_.launch().arguments();
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (name == arguments[index].name || name == fmt::format("arg{}", index)) return argument(index);
  }
  for (const emu::LocalVariable& local : debuggee_.launch().lds_variables()) {
    if (local.name == name) return Value::at(raw_type(local.size), {Space::lds, local.offset});
  }
  return std::nullopt;
}

Value WaveEnvironment::argument(size_t index) {
  const emu::Launch& launch = debuggee_.launch();
  const Location place{Space::global, launch.kernarg_address() + launch.arguments()[index].kernarg_offset};
  Value value = load(Value::at(type_of_argument(index), place), *this);
  value.location.reset();
  return value;
}

const Type& WaveEnvironment::type_of_argument(size_t index) {
  const isa::Kernel& kernel = debuggee_.launch().kernel();
  for (const Scope* function : debuggee_.symbols().debug_info().scopes_at(kernel.entry)) {
    if (function->kind != Scope::Kind::function) continue;
    const auto parameter =
        std::ranges::find(function->variables, std::optional<unsigned>(index), &Variable::parameter);
    if (parameter != function->variables.end()) return *parameter->type;
  }
  const emu::Argument& given = debuggee_.launch().arguments()[index].argument;
  const Type* named = nullptr;
  if (kernel.metadata && index < kernel.metadata->args.size()) {
    named = find_builtin_type(trim(split(kernel.metadata->args[index].type_name, '*').front()));
  }
  if ((named == nullptr || named->size == 0) && given.element_type)
    named = &builtin_type(emu::name_of(*given.element_type));
  if (given.kind == emu::Argument::Kind::value) {
    return named != nullptr && named->size == given.bytes.size() ? *named : raw_type(given.bytes.size());
  }
  return types_.pointer_to(named != nullptr && named->size != 0 ? *named : builtin_type("b32"),
                           given.kind == emu::Argument::Kind::local ? Space::lds : Space::global);
}

const Type& WaveEnvironment::raw_type(uint64_t size) {
  const Type& unit = builtin_type(size % 4 == 0 ? "b32" : "b8");
  return size == unit.size ? unit : types_.array_of(unit, size / unit.size);
}

std::optional<Value> WaveEnvironment::find_in_machine(std::string_view name) {
  const auto dwords = [&](Space space, uint64_t size) {
    return Value::at(types_.array_of(builtin_type("b32"), size / 4, true), {space, 0});
  };
  if (equals_ignoring_case(name, "lds")) return dwords(Space::lds, view_.lds.size());
  if (equals_ignoring_case(name, "gds")) return dwords(Space::gds, emu::kGdsBytes);
  if (name == "workgroup") return unsigned_value(view_.id.group);
  if (name == "wave") return unsigned_value(view_.id.wave);
  if (name == "item") return unsigned_value(*work_item_function("get_global_id", 0));
  if (name != "lane") return find_register(name, types_);
  use_.lane = true;
  return unsigned_value(lane_);
}

std::optional<Value> WaveEnvironment::find_symbol(std::string_view name) {
  const isa::CodeObject& object = debuggee_.symbols().program().object();
  if (const std::optional<int64_t> constant = object.find_constant(name))
    return Value::of_bits(builtin_type("long"), *constant);
  const isa::Symbol* symbol = object.find_symbol(name);
  if (symbol == nullptr) return std::nullopt;
  if (debuggee_.symbols().code_around(symbol->address).contains(symbol->address)) {
    return Value::of_bits(mask_type(), symbol->address);
  }
  return Value::at(raw_type(symbol->size == 0 ? 4 : symbol->size),
                   {Space::global, debuggee_.launch().module().to_guest(symbol->address)});
}

std::vector<std::string> WaveEnvironment::names() {
  std::vector<std::string> all = special_register_names(debuggee_);
  all.insert(all.end(), {"lds", "gds", "workgroup", "wave", "lane", "item"});
  for (const HipCoordinates& builtin : kHipCoordinates) {
    if (emu::is_hip_kernel(debuggee_.launch().kernel())) all.emplace_back(builtin.name);
  }
  for (const Scope* scope : frame().scopes) {
    for (const Variable& variable : scope->variables) all.push_back(variable.name);
  }
  for (const isa::RegisterName* named : register_names_of(debuggee_, view_.wave)) all.push_back(named->name);
  for (const Variable& variable : debuggee_.symbols().debug_info().globals()) all.push_back(variable.name);
  for (const emu::LocalVariable& local : debuggee_.launch().lds_variables()) all.push_back(local.name);
  for (size_t index = 0; const emu::PlacedArgument& placed : debuggee_.launch().arguments()) {
    all.push_back(fmt::format("arg{}", index++));
    if (!placed.name.empty()) all.push_back(placed.name);
  }
  return all;
}

std::string WaveEnvironment::hint_for(std::string_view name) { return did_you_mean(name, names()); }

const Type* WaveEnvironment::find_type(std::string_view name) {
  const Type* builtin = find_builtin_type(name);
  return builtin != nullptr ? builtin : debuggee_.symbols().debug_info().find_type(name);
}

std::optional<uint64_t> WaveEnvironment::work_item_function(std::string_view name, unsigned dimension) {
  const emu::Dispatch& dispatch = debuggee_.dispatch();
  const emu::Dim3& group = view_.wave.workgroup;
  if (name == "get_group_id") return group[dimension];
  if (name == "get_num_groups") return dispatch.group_counts()[dimension];
  if (name == "get_local_size") return dispatch.size_of_group(group)[dimension];
  if (name == "get_global_size") return dispatch.grid[dimension];
  if (name == "get_global_offset") return debuggee_.launch().shape().offset[dimension];
  use_.lane = true;
  if (name == "get_local_id") return dispatch.local_id(group, view_.id.wave, lane_)[dimension];
  if (name == "get_global_id") return debuggee_.global_id(view_.id, lane_)[dimension];
  return std::nullopt;
}

void WaveEnvironment::read(const Location& location, std::span<std::byte> bytes) {
  if (!location.lane && differs_by_lane(debuggee_.resolve(location).space)) use_.lane = true;
  debuggee_.read(view_, lane_, location, bytes);
}

}  // namespace gcn::debug

#include "emu/hip/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "emu/hip/allocation.hpp"
#include "emu/hip/device.hpp"
#include "isa/codec/target_names.hpp"
#include "isa/object/bundle.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/error.hpp"
#include "isa/support/log.hpp"

namespace gcn::hip {
namespace {

/// For a program that loads all its code itself. The usual default, gfx701, is older than HIP.
constexpr std::string_view kTargetWithoutFatBinary = "gfx906";

struct HostSymbols {
  /// Each also under its own address, which is its hipFunction_t.
  std::unordered_map<const void*, Function*> functions;
  std::unordered_map<const void*, std::pair<Module*, std::string>> variables;
  bool has_unmapped_variables = false;
};

HostSymbols& host_symbols() {
  static HostSymbols symbols;
  return symbols;
}

/// The file that holds it; and a number, since each translation unit has a fat binary of its own.
std::string name_of_fat_binary(const void* image) {
  static std::map<std::string, unsigned> counts;
  Dl_info info{};
  const std::string file =
      dladdr(image, &info) != 0 ? std::filesystem::path(info.dli_fname).filename() : "a program";
  return ++counts[file] == 1 ? file : fmt::format("{}#{}", file, counts[file]);
}

}  // namespace

const isa::Kernel& Function::kernel() {
  const emu::Program& program = module.loaded()->program();
  if (found == nullptr) found = program.object().find_kernel(name);
  require(found != nullptr, Status::InvalidDeviceFunction, "{} has no kernel '{}' for {}", program.name(),
          name, device().target().name);
  return *found;
}

Module::Module(std::span<const uint8_t> image, std::string name) { load(image, std::move(name)); }

Module::~Module() {
  for (const void* address : host_addresses_) {
    host_symbols().functions.erase(address);
    host_symbols().variables.erase(address);
  }
  for (const ManagedVariable& variable : managed_) {
    if (variable.is_mapped) forget(*allocation_at(variable.memory.get()));
  }
}

std::span<const uint8_t> Module::image() const {
  return {static_cast<const uint8_t*>(image_), isa::image_size_at(image_)};
}

std::vector<std::string> Module::targets() const {
  return image_ != nullptr && isa::looks_like_bundle(image()) ? isa::Bundle(image()).targets()
                                                              : std::vector<std::string>();
}

const std::shared_ptr<emu::Module>& Module::loaded() {
  if (!loaded_) load(image(), name_of_fat_binary(image_));
  return loaded_;
}

void Module::load(std::span<const uint8_t> image, std::string name) try {
  const isa::Target& target = device().target();
  std::optional<std::vector<uint8_t>> code;
  if (isa::looks_like_bundle(image)) {
    const isa::Bundle bundle(image);
    code = bundle.code_object_for(target);
    require(code.has_value(), Status::NoBinaryForGpu,
            "{} has code for {}, and none for {}; see --mcpu, and 'gcnemu devices' for the chips", name,
            fmt::join(bundle.targets(), ", "), target.name);
  } else {
    code.emplace(image.begin(), image.end());
  }
  log_info("loading {} for {}: {} bytes", name, target.name, code->size());
  auto program = std::make_shared<emu::Program>(std::move(*code), name);
  require(program->object().target_id().runs_on(isa::TargetId(target)), Status::NoBinaryForGpu,
          "{} was built for {}, and the device is a {}; see --mcpu", name,
          program->object().target_id().name(), target.name);
  loaded_ = host::Runtime::get().load(std::move(program));
  link_managed_variables();
} catch (const InputError& error) {
  throw Error{Status::InvalidImage, error.what()};
}

// For `__managed__ x`, the symbol x is a pointer for the runtime to set, and x.managed has the first value.
void Module::link_managed_variables() {
  constexpr std::string_view kSuffix = ".managed";
  constexpr size_t kAnyAlignment = 256;
  const isa::CodeObject& object = loaded_->program().object();
  const auto lock = host::Runtime::get().lock_device();
  const std::span<std::byte> memory = loaded_->image();
  const auto is_inside = [&](const isa::Symbol& symbol, uint64_t size) {
    return symbol.address <= memory.size() && size <= memory.size() - symbol.address;
  };
  for (const isa::Symbol& first_value : object.symbols()) {
    if (!first_value.name.ends_with(kSuffix)) continue;
    const std::string name = first_value.name.substr(0, first_value.name.size() - kSuffix.size());
    const isa::Symbol* pointer = object.find_symbol(name);
    if (pointer == nullptr || !is_inside(*pointer, sizeof(void*)) ||
        !is_inside(first_value, first_value.size))
      continue;
    const auto known = std::ranges::find(managed_, name, &ManagedVariable::name);
    store_bytes(&memory[pointer->address],
                known != managed_.end()
                    ? known->memory.get()
                    : add_managed_variable(name, memory.subspan(first_value.address, first_value.size),
                                           kAnyAlignment));
  }
}

void Module::unload() {
  if (image_ == nullptr) return;
  loaded_.reset();
  for (auto& [name, function] : functions_) function.found = nullptr;
}

Function& Module::add_function(std::string name, const void* host_address) {
  Function& function = functions_.try_emplace(name, Function{*this, name}).first->second;
  for (const void* address : {static_cast<const void*>(&function), host_address}) {
    if (address != nullptr && host_symbols().functions.try_emplace(address, &function).second)
      host_addresses_.push_back(address);
  }
  return function;
}

void Module::add_variable(std::string name, const void* host_address) {
  if (host_symbols().variables.try_emplace(host_address, this, std::move(name)).second)
    host_addresses_.push_back(host_address);
}

void* Module::add_managed_variable(std::string name, std::span<const std::byte> first_value,
                                   size_t alignment) {
  // Far enough from the heap's other blocks that an access just past it finds no other variable.
  const size_t block = std::max<size_t>(alignment, 4096);
  const std::shared_ptr<std::byte> memory(
      static_cast<std::byte*>(std::aligned_alloc(block, round_up(first_value.size() + block, block))),
      std::free);
  if (!memory) throw std::bad_alloc();
  std::ranges::copy(first_value, memory.get());
  managed_.push_back({std::move(name), memory, std::max<size_t>(first_value.size(), 1)});
  host_symbols().has_unmapped_variables = true;
  return memory.get();
}

Function& Module::function_named(const std::string& name) {
  require(loaded()->program().object().find_kernel(name) != nullptr, Status::NotFound,
          "{} has no kernel '{}'", loaded_->program().name(), name);
  return add_function(name);
}

Variable Module::variable_named(const std::string& name) {
  const isa::Symbol* symbol = loaded()->program().object().find_symbol(name);
  const auto managed = std::ranges::find(managed_, name, &ManagedVariable::name);
  if (managed != managed_.end()) return {managed->memory.get(), managed->size};
  require(symbol != nullptr && symbol->kind != isa::Symbol::Kind::function, Status::NotFound,
          "{} has no variable '{}'", loaded_->program().name(), name);
  return {reinterpret_cast<void*>(loaded_->to_guest(symbol->address)), symbol->size};
}

const isa::Target& target_for_fat_binaries() {
  std::set<std::vector<std::string>> target_lists;
  for (const auto& [handle, module] : Handles<Module>::all()) target_lists.insert(module->targets());
  const isa::Target* best = &isa::target_named(kTargetWithoutFatBinary);
  ptrdiff_t most_served = 0;
  for (const isa::Target& chip : isa::all_targets()) {
    const ptrdiff_t served = std::ranges::count_if(
        target_lists, [&](const auto& targets) { return isa::some_code_runs_on(targets, chip); });
    if (served == 0 || served < most_served) continue;
    best = &chip;
    most_served = served;
  }
  return *best;
}

void map_managed_variables() {
  if (!std::exchange(host_symbols().has_unmapped_variables, false)) return;
  for (const auto& [handle, module] : Handles<Module>::all()) {
    for (Module::ManagedVariable& variable : module->managed_) {
      if (std::exchange(variable.is_mapped, true)) continue;
      const std::string name = fmt::format("the __managed__ variable '{}'", variable.name);
      register_host_memory(Allocation::Kind::managed, {variable.memory.get(), variable.size}, 0, name)
          ->is_static = true;
    }
  }
}

Function& function_for(const void* handle) {
  const auto found = host_symbols().functions.find(handle);
  require(found != host_symbols().functions.end(), Status::InvalidDeviceFunction,
          "{} is no kernel of the program or of a module", handle);
  return *found->second;
}

Variable variable_for(const void* symbol) {
  if (const auto found = host_symbols().variables.find(symbol); found != host_symbols().variables.end())
    return found->second.first->variable_named(found->second.second);
  const std::shared_ptr<Allocation> managed = allocation_at(symbol);
  require(managed && managed->is_static && managed->pointer() == symbol, Status::InvalidSymbol,
          "{} is no __device__, __constant__ or __managed__ variable; pass the variable itself, not its name",
          symbol);
  return {managed->pointer(), managed->size};
}

}  // namespace gcn::hip

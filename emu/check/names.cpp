#include "emu/check/names.hpp"

#include <fmt/core.h>

#include "isa/object/symbol_name.hpp"

namespace gcn::check {
namespace {

std::string describe_lds(const emu::Launch& launch, uint64_t address) {
  std::string variable_text;
  for (const emu::LocalVariable& variable : launch.lds_variables()) {
    if (variable.offset > address) break;
    const uint64_t offset = address - variable.offset;
    variable_text = offset < variable.size ? fmt::format(" (byte {} of '{}')", offset, variable.name)
                                           : fmt::format(" (byte {} of '{}', which has {})", offset,
                                                         variable.name, variable.size);
  }
  return fmt::format("LDS address {}{}", address, variable_text);
}

std::string describe_global(const emu::Launch& launch, uint64_t address) {
  if (launch.is_in_hostcall_buffer(address)) return "a call of printf or malloc";
  if (launch.module().holds(address)) {
    for (const isa::Symbol& symbol : launch.program().object().symbols()) {
      const uint64_t offset = launch.module().to_object(address) - symbol.address;
      if (offset < symbol.size)
        return fmt::format("byte {} of '{}' (address {:#x})", offset, isa::demangled(symbol.name), address);
    }
  }
  const emu::Region* region = launch.device().memory().region_at(address);
  if (region == nullptr) return fmt::format("address {:#x}", address);
  const emu::PlacedArgument* pointer = launch.bare_pointer_into(*region);
  return fmt::format("byte {} of {} ({}address {:#x})", address - region->address, region->name,
                     pointer != nullptr ? pointer->label + ", " : "", address);
}

}  // namespace

std::string describe(const emu::Access& access) {
  return fmt::format("{}-byte {}", access.bytes, noun_for(access.kind));
}

std::string describe_address(const emu::Launch& launch, emu::Space space, uint64_t address) {
  switch (space) {
    case emu::Space::lds: return describe_lds(launch, address);
    case emu::Space::gds: return fmt::format("GDS address {}", address);
    case emu::Space::scratch:
      return fmt::format("private address {}", emu::Scratch::private_address_of(address));
    default: return describe_global(launch, address);
  }
}

}  // namespace gcn::check

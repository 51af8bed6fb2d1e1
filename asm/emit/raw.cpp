#include "asm/emit/output.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {

std::vector<uint8_t> write_raw(Module& module) {
  std::vector<uint8_t> code;
  std::vector<uint64_t> addresses(module.sections.count());
  for (SectionId id = 0; id < module.sections.count(); ++id) {
    const Section& section = module.sections[id];
    if (section.bytes.empty()) continue;
    if (section.is_code()) {
      addresses[id] = append_section(code, section);
    } else if (section.is_loaded()) {
      module.reporter.warning(Location(),
                              fmt::format("raw output holds only code, and not {}", section.name));
    }
  }
  for (const Relocation& relocation : module.relocations) {
    if (!module.sections[relocation.place.section].is_code()) continue;
    module.reporter.attempt(*relocation.location, [&] {
      const Symbol& symbol = *relocation.symbol;
      if (!symbol.is_defined()) fail_undefined(module.symbols, symbol);
      if (!symbol.is_label() || !module.sections[symbol.section].is_code() ||
          isa::uses_got(relocation.type)) {
        fail({}, "raw output holds only code, so it cannot reach '{}' this way", symbol.name);
      }
      const uint64_t place = addresses[relocation.place.section] + relocation.place.offset;
      relocation.apply(addresses[symbol.section] + symbol.value, place, &code[place]);
    });
  }
  return code;
}

}  // namespace gcn::as

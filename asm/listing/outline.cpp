#include "asm/listing/outline.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "asm/emit/section_syntax.hpp"
#include "asm/listing/symbol_names.hpp"
#include "isa/object/version2.hpp"
#include "isa/support/error.hpp"

namespace gcn::listing {
namespace {

// Compilers fold a constant index into an address, which may then point a little outside its section.
constexpr uint64_t kSlackInObjects = 0x10000;
constexpr unsigned kTableAlignmentPower = 4;

// The assembler makes the tables anew. Debug information would be wrong after an edit.
bool is_listed(const isa::ElfSection& section) {
  const bool describes_code = section.name.starts_with(".debug") || section.name == ".eh_frame_hdr";
  return as::find_in(as::kSectionTypes, &as::SectionType::value, section.type) != nullptr &&
         section.type != SHT_NOTE && section.name != ".relro_padding" && !describes_code;
}

void mark_symbol(Part& part, const Symbol& symbol) {
  part.marks.push_back({symbol.offset, Mark::Kind::symbol, 0, &symbol});
  if (!part.is_code()) return;
  const uint64_t size = symbol.elf.size;
  if (size != 0 && size <= part.size() - symbol.offset) {
    part.marks.push_back({symbol.offset + size, Mark::Kind::symbol_end, 0, &symbol});
    if (symbol.elf.type == STT_OBJECT) part.add_table(symbol.offset, symbol.offset + size);
  }
  if (symbol.elf.type == isa::v2::kKernelSymbolType) {
    part.add_table(symbol.offset, symbol.offset + isa::v2::KernelHeader::kSize);
  }
}

}  // namespace

std::span<Symbol* const> Part::symbols_from(uint64_t offset) const {
  const auto is_before = [&](const Symbol* symbol) { return symbol->offset < offset; };
  return {std::partition_point(symbols.begin(), symbols.end(), is_before), symbols.end()};
}

bool Part::is_free(uint64_t offset, unsigned width) const {
  auto after = fields.lower_bound(offset + width);
  return after == fields.begin() || (--after, after->first + after->second.width <= offset);
}

bool Part::is_in_table(uint64_t offset) const {
  const auto after = tables.upper_bound(offset);
  return after != tables.begin() && offset < std::prev(after)->second;
}

void Part::add_table(uint64_t begin, uint64_t end) {
  if (is_in_table(begin)) return;
  const auto next = tables.upper_bound(begin);
  tables[begin] = std::min(end, next == tables.end() ? size() : next->first);
  keep_aligned(begin, kTableAlignmentPower);
}

void Part::keep_aligned(uint64_t offset, unsigned most) {
  const unsigned power = std::min<unsigned>(std::countr_zero(offset | section.alignment), most);
  if (offset != 0 && power > 2) marks.push_back({offset, Mark::Kind::alignment, power});
}

Outline::Outline(std::span<const uint8_t> raw_code) {
  add_part({".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0, raw_code.size(), 4}, raw_code);
  by_address_[0] = parts_.data();
}

Outline::Outline(const isa::ElfFile& elf)
    : is_linked_(elf.is_linked), slack_(kSlackInObjects), by_section_(elf.sections.size()) {
  parts_.reserve(elf.sections.size());
  for (size_t index = 0; index < elf.sections.size(); ++index) {
    const isa::ElfSection& section = elf.sections[index];
    if (!is_listed(section)) continue;
    if (!std::has_single_bit(section.alignment)) {
      throw InputError(fmt::format("damaged ELF file: bad alignment of section {}", index));
    }
    add_part(section, elf.content(section));
    by_section_[index] = &parts_.back();
    if (section.is_loaded() && section.size != 0) by_address_[section.address] = &parts_.back();
  }
  add_symbols(elf);
}

void Outline::add_part(const isa::ElfSection& section, std::span<const uint8_t> bytes) {
  Part& part = parts_.emplace_back(Part{section, bytes});
  if (!part.is_code() || bytes.size() < 4) return;
  part.words.resize(bytes.size() / 4);
  std::memcpy(part.words.data(), bytes.data(), part.words.size() * 4);
}

void Outline::add_symbols(const isa::ElfFile& elf) {
  std::vector<std::string> names = source_names(elf.symbols);
  label_prefix_ = unused_label_prefix(elf.symbols);
  symbols_.reserve(names.size());
  for (size_t index = 0; index < names.size(); ++index) {
    Symbol& symbol = symbols_.emplace_back(Symbol{elf.symbols[index], std::move(names[index])});
    if (!elf.is_in_section(symbol.elf)) continue;
    Part* part = by_section_[symbol.elf.section];
    if (part != nullptr) symbol.offset = symbol.elf.address - part->section.address;
    if (part == nullptr || symbol.offset > part->size()) symbol.name.clear();
    if (!symbol.name.empty() && !symbol.elf.is_duplicate) part->symbols.push_back(&symbol);
  }
  for (Part& part : parts_) {
    std::stable_sort(part.symbols.begin(), part.symbols.end(),
                     [](const Symbol* a, const Symbol* b) { return a->offset < b->offset; });
    for (const Symbol* symbol : part.symbols) mark_symbol(part, *symbol);
  }
}

Part* Outline::part_of_section(size_t index) {
  return index < by_section_.size() ? by_section_[index] : nullptr;
}

std::optional<Place> Outline::place_of(uint64_t address) {
  std::optional<Place> nearest;
  uint64_t least = slack_ + 1;
  const auto consider = [&](Part* part, uint64_t distance) {
    if (distance >= least) return;
    least = distance;
    nearest = {part, static_cast<int64_t>(address - part->section.address)};
  };
  const auto after =
      static_cast<int64_t>(address) < 0 ? by_address_.begin() : by_address_.upper_bound(address);
  if (after != by_address_.begin()) {
    Part* part = std::prev(after)->second;
    consider(part, address - std::min(address, part->section.address + part->size()));
  }
  if (after != by_address_.end()) consider(after->second, after->first - address);
  return nearest;
}

Reference Outline::refer_to(const Place& place) {
  Part& part = *place.part;
  const uint64_t offset = std::clamp<int64_t>(place.offset, 0, part.size());
  const auto from = [&](uint64_t start) { return static_cast<int64_t>(place.offset - start); };
  const size_t reached = part.symbols.size() - part.symbols_from(offset + 1).size();
  if (reached != 0) {
    const Symbol& symbol = *part.symbols[reached - 1];
    const bool is_rigid = !part.is_code() || symbol.elf.type == STT_OBJECT;
    const bool holds = offset == symbol.offset || (is_rigid && offset - symbol.offset < symbol.elf.size);
    if (holds && (is_linked_ || symbol.elf.binding == STB_LOCAL)) return {symbol.name, from(symbol.offset)};
  }
  part.marks.push_back({offset, Mark::Kind::label});
  return {label_name(part, offset), from(offset)};
}

std::string Outline::add_origin(Part& part, uint64_t offset) {
  part.marks.push_back({offset, Mark::Kind::origin});
  return label_name(part, offset, Mark::Kind::origin);
}

const Symbol* Outline::branch_symbol(const Part& part, uint64_t offset) const {
  const std::span<Symbol* const> symbols = part.symbols_from(offset);
  if (symbols.empty() || symbols[0]->offset != offset) return nullptr;
  return symbols[0]->elf.binding == STB_LOCAL ? symbols[0] : nullptr;
}

std::string Outline::label_name(const Part& part, uint64_t offset, Mark::Kind kind) const {
  std::string name = label_prefix_;
  if (kind == Mark::Kind::origin) name += "pc";
  // Sections that are not loaded share addresses, and one section's end can be the start of the next.
  const auto owner = by_address_.upper_bound(part.section.address + offset);
  if (owner == by_address_.begin() || std::prev(owner)->second != &part) {
    name += std::to_string(&part - parts_.data());
  }
  char digits[16];
  name += '_';
  return name.append(digits, std::to_chars(digits, std::end(digits), part.section.address + offset, 16).ptr);
}

void Outline::settle() {
  for (Part& part : parts_) {
    std::erase_if(part.marks,
                  [](const Mark& mark) { return mark.symbol != nullptr && mark.symbol->is_implied; });
    std::sort(part.marks.begin(), part.marks.end());
    part.marks.erase(std::unique(part.marks.begin(), part.marks.end()), part.marks.end());
  }
}

}  // namespace gcn::listing

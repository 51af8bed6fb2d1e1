#include "asm/emit/sections.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::as {

bool is_in_family(std::string_view name, std::string_view family) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
}

void require_output_fits(uint64_t size) {
  if (size > kMaxOutputBytes)
    give_up("the output would be larger than the limit of {} MiB", kMaxOutputBytes / kMiB);
}

uint64_t append_section(std::vector<uint8_t>& bytes, const Section& section) {
  const uint64_t offset = round_up(bytes.size(), section.alignment);
  require_output_fits(offset + section.bytes.size());
  while (section.is_code() && bytes.size() % 4 == 0 && bytes.size() < offset) append_bytes(bytes, kNop);
  bytes.resize(offset);
  bytes.insert(bytes.end(), section.bytes.begin(), section.bytes.end());
  return offset;
}

Section Section::named(std::string_view name) {
  Section section{std::string(name)};
  const auto is = [&](std::string_view family) { return is_in_family(name, family); };
  if (is(".text") || name == ".init" || name == ".fini") section.flags = SHF_ALLOC | SHF_EXECINSTR;
  if (is(".rodata")) section.flags = SHF_ALLOC;
  if (is(".bss")) section.type = SHT_NOBITS;
  if (is(".init_array")) section.type = SHT_INIT_ARRAY;
  if (is(".fini_array")) section.type = SHT_FINI_ARRAY;
  if (is(".data") || section.type != SHT_PROGBITS) section.flags = SHF_ALLOC | SHF_WRITE;
  if (name.starts_with(".note")) section.type = SHT_NOTE;
  return section;
}

Sections::Sections() {
  select(".text");
  current_->alignment = 4;
}

SectionId Sections::find_or_add(Section section) {
  if (sections_.size() > kMaxSections) give_up("there are more than {} sections", kMaxSections);
  const auto [entry, is_new] = ids_.try_emplace(
      {section.name, section.group, section.linked_to, section.unique_id, section.subsection}, count());
  if (is_new) sections_.push_back(std::move(section));
  return entry->second;
}

void Sections::select_subsection(uint32_t number) {
  const Section& now = *current_;
  select(find_or_add({now.name, now.type, now.flags, now.entry_size, 1, now.group, now.is_comdat,
                      now.unique_id, number, now.linked_to}));
}

std::optional<SectionMoves> Sections::join_subsections() {
  if (std::none_of(sections_.begin(), sections_.end(),
                   [](const Section& part) { return part.subsection != 0; })) {
    return std::nullopt;
  }
  SectionMoves moves{std::vector<Position>(count())};
  std::deque<Section> parts = std::exchange(sections_, {});
  for (SectionId id = 0; id < parts.size(); ++id) {
    if (parts[id].subsection != 0) continue;
    moves.starts[id] = {count(), 0};
    sections_.push_back(std::move(parts[id]));
  }
  SectionId whole = 0;
  for (const auto& [key, id] : std::exchange(ids_, {})) {  // Each section, and then its subsections in order.
    if (parts[id].subsection == 0) {
      ids_[key] = whole = moves.starts[id].section;
    } else {
      moves.starts[id] = {whole, static_cast<uint32_t>(append_section(sections_[whole].bytes, parts[id]))};
      sections_[whole].alignment = std::max(sections_[whole].alignment, parts[id].alignment);
    }
  }
  restore({});
  return moves;
}

void Sections::fail_not_zero() const { fail({}, "{} can hold only zeros; use .data", current_->name); }

void Sections::restore(Selection selection) {
  selection_ = selection;
  current_ = &sections_[selection.current];
}

void Sections::pop() {
  if (saved_.empty()) fail({}, "there is no '.pushsection' for this to undo");
  restore(saved_.back());
  saved_.pop_back();
}

uint8_t* Sections::grow(uint64_t size) {
  require_output_fits(std::max(size, total_size_ + size));
  total_size_ += size;
  std::vector<uint8_t>& bytes = current_->bytes;
  bytes.resize(bytes.size() + size);
  return bytes.data() + bytes.size() - size;
}

void Sections::append(std::span<const uint8_t> bytes) {
  std::copy(bytes.begin(), bytes.end(), grow(bytes.size()));
}

void Sections::append(std::string_view text) { std::copy(text.begin(), text.end(), grow(text.size())); }

void Sections::append_integer(uint64_t value, unsigned size) { std::memcpy(grow(size), &value, size); }

std::span<uint8_t> Sections::align(uint64_t alignment, uint64_t most_padding) {
  current_->alignment = std::max(current_->alignment, alignment);
  const uint64_t padding = round_up(here().offset, alignment) - here().offset;
  return padding > most_padding ? std::span<uint8_t>() : std::span(grow(padding), padding);
}

Position Sections::begin_record() {
  const Position start = here();
  grow(sizeof(uint32_t));
  return start;
}

void Sections::end_record(Position start) {
  store_bytes<uint32_t>(&current_->bytes[start.offset], here().offset - start.offset - sizeof(uint32_t));
}

void append_uleb128(std::vector<uint8_t>& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
  bytes.push_back(static_cast<uint8_t>(value));
}

void append_sleb128(std::vector<uint8_t>& bytes, int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
  bytes.push_back(value & 0x7f);
}

void append_c_string(std::vector<uint8_t>& bytes, std::string_view text) {
  bytes.insert(bytes.end(), text.begin(), text.end());
  bytes.push_back(0);
}

}  // namespace gcn::as

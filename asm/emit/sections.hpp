#pragma once

#include <elf.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "asm/syntax/symbols.hpp"

namespace gcn::as {

inline constexpr uint32_t kNop = 0xbf800000;  // Pads code.

struct Section {
  std::string name;
  uint32_t type = SHT_PROGBITS;
  uint64_t flags = 0;
  uint64_t entry_size = 0;
  uint64_t alignment = 1;
  Symbol* group = nullptr;  // The signature of its group.
  bool is_comdat = false;
  int64_t unique_id = -1;
  uint32_t subsection = 0;            // The others are kept apart until the end, and then follow number 0.
  const Symbol* linked_to = nullptr;  // A linker keeps it in the order of this symbol's section.
  std::vector<uint8_t> bytes;

  // With the type and flags that the name implies.
  static Section named(std::string_view name);

  bool is_loaded() const { return (flags & SHF_ALLOC) != 0; }
  bool is_code() const { return (flags & SHF_EXECINSTR) != 0; }
};

// Whether `name` is `family`, or starts with it and a dot.
bool is_in_family(std::string_view name, std::string_view family);

// Where the content of each section went, once the subsections were joined.
struct SectionMoves {
  std::vector<Position> starts;  // By former SectionId.

  Position operator()(Position old) const {
    return {starts[old.section].section, starts[old.section].offset + old.offset};
  }
};

// The sections, and the one that is being written to.
class Sections {
 public:
  Sections();

  Section& operator[](SectionId id) { return sections_[id]; }
  SectionId count() const { return static_cast<SectionId>(sections_.size()); }
  // An existing section keeps its attributes.
  SectionId find_or_add(Section section);

  Section& current() { return *current_; }
  Position here() const { return {selection_.current, static_cast<uint32_t>(current_->bytes.size())}; }
  void select(SectionId id) { restore({id, selection_.current}); }
  void select(std::string_view name) { select(find_or_add(Section::named(name))); }
  void select_subsection(uint32_t number);
  void select_previous() { select(selection_.previous); }
  void push() { saved_.push_back(selection_); }
  void pop();

  // Appends zeros, and returns the first of them.
  uint8_t* grow(uint64_t size);
  void append(std::span<const uint8_t> bytes);
  void append(std::string_view text);
  void append_integer(uint64_t value, unsigned size);
  // Returns the padding, which is zeros.
  std::span<uint8_t> align(uint64_t alignment, uint64_t most_padding = UINT64_MAX);
  // A DWARF record starts with the 32-bit length of the rest of it.
  Position begin_record();
  void end_record(Position start);

  [[noreturn]] void fail_not_zero() const;
  // Gives nothing if there are no subsections.
  std::optional<SectionMoves> join_subsections();

 private:
  struct Selection {
    SectionId current = 0;
    SectionId previous = 0;
  };

  void restore(Selection selection);

  std::deque<Section> sections_;
  std::map<std::tuple<std::string, const Symbol*, const Symbol*, int64_t, uint32_t>, SectionId> ids_;
  Section* current_ = nullptr;
  Selection selection_;
  std::vector<Selection> saved_;
  uint64_t total_size_ = 0;
};

void require_output_fits(uint64_t size);
// Appends a section at its alignment, padding code with s_nop. Returns its offset.
uint64_t append_section(std::vector<uint8_t>& bytes, const Section& section);

void append_uleb128(std::vector<uint8_t>& bytes, uint64_t value);
void append_sleb128(std::vector<uint8_t>& bytes, int64_t value);
// With its terminating zero.
void append_c_string(std::vector<uint8_t>& bytes, std::string_view text);

}  // namespace gcn::as

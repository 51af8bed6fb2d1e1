#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "asm/emit/fixups.hpp"
#include "isa/codec/target.hpp"

namespace gcn::as {

// The instructions that --show-encoding lists once their fixups are resolved.
class EncodingLog {
 public:
  struct Entry {
    Position position;
    uint8_t size;
    bool is_branch;
    std::string symbolic_text;
  };

  void add(Entry entry) { entries_.push_back(std::move(entry)); }
  void move(const SectionMoves& moves) {
    for (Entry& entry : entries_) entry.position = moves(entry.position);
  }

  // As in llvm-mc, a byte that a relocation will fill is an `A`.
  void show(const isa::Target& target, Sections& sections, const std::vector<Relocation>& relocations,
            const std::function<void(std::string_view)>& show_line) const;

 private:
  std::deque<Entry> entries_;
};

}  // namespace gcn::as

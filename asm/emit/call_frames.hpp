#pragma once

#include <cstdint>
#include <vector>

#include "asm/emit/fixups.hpp"

namespace gcn::as {

// What the `.cfi_*` directives describe: how to unwind each function.
class CallFrames {
 public:
  // Code and data offsets are counted in these.
  static constexpr int kAlignment = 4;

  struct Entry {
    Position start;
    uint32_t size = 0;  // Up to the last rule, while the frame is open.
    std::vector<uint8_t> rules;
    int64_t cfa_offset = 0;
  };

  CallFrames(Sections& sections, SymbolTable& symbols, Fixups& fixups)
      : sections_(sections), symbols_(symbols), fixups_(fixups) {}

  bool wants_eh_frame = true;
  bool wants_debug_frame = false;

  bool is_open() const { return is_open_; }
  void open();
  // The open frame, ready for a rule that holds from the current position on.
  Entry& advance();
  void close();

  void write();

 private:
  uint32_t size_so_far();
  void write_table(bool is_eh_frame);
  void end_entry(Position start, unsigned alignment);

  Sections& sections_;
  SymbolTable& symbols_;
  Fixups& fixups_;
  std::vector<Entry> frames_;
  bool is_open_ = false;
};

}  // namespace gcn::as

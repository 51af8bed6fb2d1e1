#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "asm/emit/fixups.hpp"

namespace gcn::as {

// DWARF's table of which source line each address comes from. Rows are encoded as they arrive.
class LineProgram {
 public:
  struct File {
    std::string directory;
    std::string name;
    std::optional<__uint128_t> md5;
    std::optional<std::string> source;
  };
  struct Row {
    uint32_t file = 1;
    uint32_t line = 1;
    uint32_t column = 0;
    uint32_t discriminator = 0;
    uint32_t isa = 0;
    bool is_statement = true;
    bool starts_block = false;
    bool ends_prologue = false;
    bool starts_epilogue = false;
  };

  LineProgram(Sections& sections, Fixups& fixups) : sections_(sections), fixups_(fixups) {}

  // A file numbered 0 makes it a DWARF 5 table.
  std::map<uint32_t, File>& files() { return files_; }
  // For the current position.
  void add(const Row& row);
  // For the next instruction or number in this section, which may come after padding.
  void hold(const Row& row);
  void add_held_row() {
    if (held_) release();
  }
  bool has_rows() const { return !sequences_.empty(); }
  bool last_was_statement() const { return last_was_statement_; }

  // Appends to .debug_line, and returns the start of the table.
  Position write();
  // The unit that makes a table for assembly source known to debuggers.
  void write_unit(Position table);

 private:
  struct Sequence {
    std::vector<uint8_t> bytes;
    uint32_t start = 0;
    uint32_t offset = 0;
    Row row;
  };

  void release();
  std::vector<uint8_t> file_table_v4() const;
  std::vector<uint8_t> file_table_v5() const;
  void write_sequence(SectionId section, const Sequence& sequence);

  Sections& sections_;
  Fixups& fixups_;
  std::map<uint32_t, File> files_;
  std::map<SectionId, Sequence> sequences_;
  std::optional<std::pair<SectionId, Row>> held_;
  bool last_was_statement_ = true;
};

}  // namespace gcn::as

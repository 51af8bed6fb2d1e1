#include "asm/emit/line_program.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr int kLineBase = -5;
constexpr int kLineRange = 14;
constexpr int kOpcodeBase = 13;
constexpr uint8_t kAddressSize = 8;
constexpr unsigned kEmbeddedSource = 0x2001;  // DW_LNCT_LLVM_source

void append_operation(Bytes& bytes, uint8_t opcode, uint64_t operand) {
  bytes.push_back(opcode);
  append_uleb128(bytes, operand);
}

// Moves on by both distances, and adds a row.
void append_step(Bytes& bytes, uint64_t address_step, int64_t line_step) {
  if (line_step < kLineBase || line_step >= kLineBase + kLineRange) {
    bytes.push_back(DW_LNS_advance_line);
    append_sleb128(bytes, line_step);
    line_step = 0;
  }
  const uint64_t opcode = line_step - kLineBase + kOpcodeBase;
  if (opcode + kLineRange * address_step > UINT8_MAX) {
    append_operation(bytes, DW_LNS_advance_pc, address_step);
    address_step = 0;
  }
  bytes.push_back(static_cast<uint8_t>(opcode + kLineRange * address_step));
}

// Directories in the order of their first use. The one at index 0 is the compiler's own.
class DirectoryList {
 public:
  explicit DirectoryList(const std::string& first) : names_{first}, indices_{{"", 0}, {first, 0}} {}

  size_t index_of(const std::string& name) {
    const auto [entry, is_new] = indices_.emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, size_t> indices_;
};

// Numbers that were skipped still need an entry.
const LineProgram::File& file_or_gap(const std::map<uint32_t, LineProgram::File>& files, uint32_t number) {
  static const LineProgram::File gap{"", "<unknown>"};
  const auto found = files.find(number);
  return found == files.end() ? gap : found->second;
}

}  // namespace

void LineProgram::add(const Row& row) {
  const Position here = sections_.here();
  const auto [entry, is_new] = sequences_.try_emplace(here.section);
  Sequence& sequence = entry->second;
  if (is_new) sequence.start = sequence.offset = here.offset;
  Bytes& bytes = sequence.bytes;
  if (row.file != sequence.row.file) append_operation(bytes, DW_LNS_set_file, row.file);
  if (row.column != sequence.row.column) append_operation(bytes, DW_LNS_set_column, row.column);
  if (row.discriminator != 0) {
    Bytes operation;
    append_operation(operation, DW_LNE_set_discriminator, row.discriminator);
    append_operation(bytes, 0, operation.size());
    bytes.insert(bytes.end(), operation.begin(), operation.end());
  }
  if (row.isa != sequence.row.isa) append_operation(bytes, DW_LNS_set_isa, row.isa);
  if (row.is_statement != sequence.row.is_statement) bytes.push_back(DW_LNS_negate_stmt);
  if (row.starts_block) bytes.push_back(DW_LNS_set_basic_block);
  if (row.ends_prologue) bytes.push_back(DW_LNS_set_prologue_end);
  if (row.starts_epilogue) bytes.push_back(DW_LNS_set_epilogue_begin);
  append_step(bytes, here.offset - sequence.offset, int64_t{row.line} - sequence.row.line);
  sequence.offset = here.offset;
  sequence.row = row;
}

void LineProgram::hold(const Row& row) {
  add_held_row();
  held_.emplace(sections_.here().section, row);
  last_was_statement_ = row.is_statement;
}

void LineProgram::release() {
  if (held_->first == sections_.here().section) add(held_->second);
  held_.reset();
}

Bytes LineProgram::file_table_v4() const {
  DirectoryList directories("");
  Bytes entries;
  for (uint32_t number = 1; number <= files_.rbegin()->first; ++number) {
    const File& file = file_or_gap(files_, number);
    append_c_string(entries, file.name);
    append_uleb128(entries, directories.index_of(file.directory));
    entries.insert(entries.end(), {0, 0});  // No time and no size.
  }
  Bytes table;
  for (size_t i = 1; i < directories.names().size(); ++i) append_c_string(table, directories.names()[i]);
  table.push_back(0);
  table.insert(table.end(), entries.begin(), entries.end());
  table.push_back(0);
  return table;
}

Bytes LineProgram::file_table_v5() const {
  const uint32_t count = files_.rbegin()->first + 1;
  const bool with_md5 = std::all_of(files_.begin(), files_.end(), [](auto& file) { return file.second.md5; });
  DirectoryList directories(files_.at(0).directory);
  Bytes entries{2, DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index, DW_FORM_udata};
  if (with_md5) {
    ++entries[0];
    entries.insert(entries.end(), {DW_LNCT_MD5, DW_FORM_data16});
  }
  const bool with_source =
      std::any_of(files_.begin(), files_.end(), [](auto& file) { return file.second.source; });
  if (with_source) {
    ++entries[0];
    append_uleb128(entries, kEmbeddedSource);
    entries.push_back(DW_FORM_string);
  }
  append_uleb128(entries, count);
  for (uint32_t number = 0; number < count; ++number) {
    const File& file = file_or_gap(files_, number);
    append_c_string(entries, file.name);
    append_uleb128(entries, directories.index_of(file.directory));
    for (int shift = 120; with_md5 && shift >= 0; shift -= 8) {
      entries.push_back(static_cast<uint8_t>(file.md5.value_or(0) >> shift));
    }
    if (with_source) append_c_string(entries, file.source.value_or(""));
  }
  Bytes table{1, DW_LNCT_path, DW_FORM_string};
  append_uleb128(table, directories.names().size());
  for (const std::string& directory : directories.names()) append_c_string(table, directory);
  table.insert(table.end(), entries.begin(), entries.end());
  return table;
}

void LineProgram::write_sequence(SectionId section, const Sequence& sequence) {
  sections_.append(Bytes{0, 1 + kAddressSize, DW_LNE_set_address});
  fixups_.append_address({section, sequence.start}, kAddressSize);
  sections_.append(sequence.bytes);
  Bytes ending;
  append_operation(ending, DW_LNS_advance_pc, sections_[section].bytes.size() - sequence.offset);
  ending.insert(ending.end(), {0, 1, DW_LNE_end_sequence});
  sections_.append(ending);
}

Position LineProgram::write() {
  const bool is_v5 = files_.contains(0);
  sections_.select(".debug_line");
  const Position table = sections_.begin_record();
  sections_.append(is_v5 ? Bytes{5, 0, kAddressSize, 0} : Bytes{4, 0});
  const Position header = sections_.begin_record();
  // Instruction size, operations per instruction, is_stmt; then how many operands each opcode has.
  sections_.append(Bytes{1, 1, 1, static_cast<uint8_t>(kLineBase), kLineRange, kOpcodeBase});
  sections_.append(Bytes{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});
  sections_.append(is_v5 ? file_table_v5() : file_table_v4());
  sections_.end_record(header);
  for (const auto& [section, sequence] : sequences_) write_sequence(section, sequence);
  sections_.end_record(table);
  return table;
}

void LineProgram::write_unit(Position table) {
  sections_.select(".debug_ranges");
  const Position ranges = sections_.here();
  for (const auto& [section, sequence] : sequences_) {
    fixups_.append_address({section, sequence.start}, kAddressSize);
    fixups_.append_address({section, static_cast<uint32_t>(sections_[section].bytes.size())}, kAddressSize);
  }
  sections_.grow(2 * kAddressSize);

  constexpr uint8_t kAbbreviation = 1;
  sections_.select(".debug_abbrev");
  const Position abbreviations = sections_.here();
  sections_.append(Bytes{kAbbreviation, DW_TAG_compile_unit, DW_CHILDREN_no,                     //
                         DW_AT_stmt_list, DW_FORM_sec_offset, DW_AT_ranges, DW_FORM_sec_offset,  //
                         DW_AT_low_pc, DW_FORM_addr, DW_AT_language, DW_FORM_data2,              //
                         DW_AT_name, DW_FORM_string, DW_AT_comp_dir, DW_FORM_string, 0, 0, 0});

  sections_.select(".debug_info");
  const Position unit = sections_.begin_record();
  sections_.append_integer(4, 2);
  fixups_.append_address(abbreviations, 4);
  sections_.append(Bytes{kAddressSize, kAbbreviation});
  fixups_.append_address(table, 4);
  fixups_.append_address(ranges, 4);
  sections_.append_integer(0, kAddressSize);
  sections_.append_integer(DW_LANG_Mips_Assembler, 2);  // The code for every assembly language.
  std::error_code unknown;
  Bytes names;
  append_c_string(names, files_.begin()->second.name);
  append_c_string(names, std::filesystem::current_path(unknown).string());
  sections_.append(names);
  sections_.end_record(unit);
}

}  // namespace gcn::as

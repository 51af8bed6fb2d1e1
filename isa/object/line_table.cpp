#include "isa/object/line_table.hpp"

#include <elfutils/libdw.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

#include "isa/object/code_object.hpp"

namespace gcn::isa {
namespace {

SourceFile source_file(const std::string& name, const char* directory) {
  if (directory == nullptr) return {name, name};
  const std::string prefix = std::string(directory) + "/";
  if (name.starts_with(prefix)) return {name.substr(prefix.size()), name};
  return {name, std::filesystem::path(directory) / name};
}

class LineReader {
 public:
  LineReader(std::vector<SourceFile>& files, std::vector<LineRow>& rows) : files_(files), rows_(rows) {}

  void read(Dwarf* dwarf) {
    Dwarf_CU* unit = nullptr;
    Dwarf_Files* files = nullptr;
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    for (Dwarf_Off offset = 0;
         dwarf_next_lines(dwarf, offset, &offset, &unit, &files, nullptr, &lines, &count) == 0;) {
      const char* const* directories = nullptr;
      size_t directory_count = 0;
      dwarf_getsrcdirs(files, &directories, &directory_count);
      directory_ = directory_count == 0 ? nullptr : directories[0];
      for (size_t i = 0; i + 1 < count; ++i) add(dwarf_onesrcline(lines, i), dwarf_onesrcline(lines, i + 1));
    }
  }

 private:
  void add(Dwarf_Line* line, Dwarf_Line* next) {
    LineRow row;
    bool ends_sequence = false;
    int number = 0, column = 0;
    dwarf_lineaddr(line, &row.address);
    dwarf_lineaddr(next, &row.end);
    dwarf_lineendsequence(line, &ends_sequence);
    dwarf_lineno(line, &number);
    dwarf_linecol(line, &column);
    dwarf_linebeginstatement(line, &row.is_statement);
    dwarf_lineprologueend(line, &row.ends_prologue);
    const char* name = dwarf_linesrc(line, nullptr, nullptr);
    if (ends_sequence || number <= 0 || name == nullptr || row.end <= row.address) return;
    const auto [known, is_new] = indices_.emplace(name, files_.size());
    if (is_new) files_.push_back(source_file(name, directory_));
    row.file = known->second;
    row.line = number;
    row.column = column;
    rows_.push_back(row);
  }

  std::vector<SourceFile>& files_;
  std::vector<LineRow>& rows_;
  std::map<std::string_view, unsigned> indices_;
  const char* directory_ = nullptr;
};

}  // namespace

LineTable::LineTable(const CodeObject& object) {
  std::vector<uint8_t> file = object.debug_file();
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_memory(reinterpret_cast<char*>(file.data()), file.size()), elf_end);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                           dwarf_end);
  if (dwarf) LineReader(files_, rows_).read(dwarf.get());
  std::stable_sort(rows_.begin(), rows_.end(),
                   [](const LineRow& a, const LineRow& b) { return a.address < b.address; });
}

const LineRow* LineTable::row_at(uint64_t address) const {
  const auto after = std::partition_point(rows_.begin(), rows_.end(),
                                          [&](const LineRow& row) { return row.address <= address; });
  return after != rows_.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

std::vector<uint64_t> LineTable::addresses_of(std::string_view file, unsigned line) const {
  const std::string tail = "/" + std::string(file);
  std::vector<uint64_t> addresses;
  const LineRow* previous = nullptr;
  for (const LineRow& row : rows_) {
    if (row.line != line) continue;
    const SourceFile& source = files_[row.file];
    if (!file.empty() && source.name != file && source.path != file && !source.path.ends_with(tail)) continue;
    if (previous == nullptr || previous->end != row.address) addresses.push_back(row.address);
    previous = &row;
  }
  return addresses;
}

}  // namespace gcn::isa

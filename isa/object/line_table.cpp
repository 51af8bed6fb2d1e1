#include "isa/object/line_table.hpp"

#include <elfutils/libdw.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "isa/object/dwarf_entry.hpp"
#include "isa/object/dwarf_file.hpp"

namespace gcn::isa {
namespace {

SourceFile source_file(const std::string& name, const char* directory) {
  if (directory == nullptr) return {name, name};
  const std::string prefix = std::string(directory) + "/";
  if (name.starts_with(prefix)) return {name.substr(prefix.size()), name};
  return {name, std::filesystem::path(directory) / name};
}

Authorship authorship_of(const std::string& given_path) {
  const std::string path = std::filesystem::path(given_path).lexically_normal();
  const auto has = [&](std::string_view part) { return path.find(part) != path.npos; };
  if (has("/include/hip/") || has("/lib/clang/") || has("/include/c++/")) return Authorship::toolchain;
  const bool is_installed = path.starts_with("/usr/include/") || path.starts_with("/usr/local/include/") ||
                            path.starts_with("/opt/rocm") || has("/include/rocprim/") ||
                            has("/include/hipcub/") || has("/include/thrust/");
  return is_installed && has("/include/") ? Authorship::library : Authorship::user;
}

const char* directory_of(Dwarf_Files* files) {
  const char* const* directories = nullptr;
  size_t count = 0;
  dwarf_getsrcdirs(files, &directories, &count);
  return count == 0 ? nullptr : directories[0];
}

const LineRow* row_among(const std::vector<LineRow>& rows, uint64_t address) {
  const auto after = std::ranges::upper_bound(rows, address, {}, &LineRow::address);
  return after != rows.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

class FileList {
 public:
  FileList(std::vector<SourceFile>& files, bool is_cpp) : files_(files), is_cpp_(is_cpp) {}

  unsigned index_of(const char* name, const char* directory) {
    const auto [known, is_new] = indices_.emplace(name, files_.size());
    if (is_new) files_.push_back(source_file(name, directory));
    if (is_new && is_cpp_) files_.back().authorship = authorship_of(files_.back().path);
    return known->second;
  }
  Authorship author_of(const LineRow& row) const { return files_[row.file].authorship; }

 private:
  std::vector<SourceFile>& files_;
  bool is_cpp_;
  std::map<std::string_view, unsigned> indices_;
};

// For each address, the innermost of those inlined calls that are nearest to the user.
class CallSites {
 public:
  explicit CallSites(FileList& files) : files_(files) {}

  void read(Dwarf_Die unit) {
    if (dwarf_getsrcfiles(&unit, &unit_files_, nullptr) == 0) walk(unit, std::nullopt, 0);
  }

  // Adds the parts of the row that have a call of a better authorship than its own.
  void add_better_places(const LineRow& row, std::vector<LineRow>& places) const {
    for (auto at = std::prev(from_.upper_bound(row.address)); at != from_.end() && at->first < row.end;
         ++at) {
      if (!at->second || files_.author_of(*at->second) >= files_.author_of(row)) continue;
      LineRow& place = places.emplace_back(*at->second);
      place.address = std::max(at->first, row.address);
      place.end = std::min(std::next(at)->first, row.end);
    }
  }

 private:
  using Site = std::optional<LineRow>;

  void walk(Dwarf_Die scope, const Site& outer, unsigned depth) {
    if (depth > kMaxDwarfDepth) return;
    for (const Dwarf_Die& child : children_of(scope)) {
      const int tag = tag_of(child);
      if (tag == DW_TAG_inlined_subroutine) {
        walk(child, enter(child, outer), depth + 1);
      } else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace) {
        walk(child, outer, depth + 1);
      }
    }
  }

  Site enter(Dwarf_Die call, const Site& outer) {
    const char* name =
        dwarf_filesrc(unit_files_, number_in(call, DW_AT_call_file).value_or(0), nullptr, nullptr);
    LineRow site{.line = static_cast<unsigned>(number_in(call, DW_AT_call_line).value_or(0)),
                 .column = static_cast<unsigned>(number_in(call, DW_AT_call_column).value_or(0))};
    if (name == nullptr || site.line == 0) return outer;
    site.file = files_.index_of(name, directory_of(unit_files_));
    if (outer && files_.author_of(*outer) < files_.author_of(site)) return outer;
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&call, next, &base, &begin, &end)) > 0;) {
      if (begin >= end) continue;
      const auto after = from_.try_emplace(end, std::prev(from_.upper_bound(end))->second).first;
      from_.erase(from_.lower_bound(begin), after);
      from_[begin] = site;
    }
    return site;
  }

  FileList& files_;
  Dwarf_Files* unit_files_ = nullptr;
  // Each holds up to the next address, and the last has no site.
  std::map<uint64_t, Site> from_{{0, std::nullopt}};
};

class LineReader {
 public:
  LineReader(FileList& files, std::vector<LineRow>& rows) : files_(files), rows_(rows) {}

  void read(Dwarf* dwarf) {
    Dwarf_CU* unit = nullptr;
    Dwarf_Files* files = nullptr;
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    for (Dwarf_Off offset = 0;
         dwarf_next_lines(dwarf, offset, &offset, &unit, &files, nullptr, &lines, &count) == 0;) {
      directory_ = directory_of(files);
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
    row.file = files_.index_of(name, directory_);
    row.line = number;
    row.column = column;
    rows_.push_back(row);
  }

  FileList& files_;
  std::vector<LineRow>& rows_;
  const char* directory_ = nullptr;
};

}  // namespace

LineTable::LineTable(const CodeObject& object) {
  const DwarfFile dwarf(object);
  if (dwarf.get() == nullptr) return;
  const std::vector<Dwarf_Die> units = dwarf.units();
  FileList files(files_, std::ranges::any_of(units, is_in_cpp));
  LineReader(files, rows_).read(dwarf.get());
  std::stable_sort(rows_.begin(), rows_.end(),
                   [](const LineRow& a, const LineRow& b) { return a.address < b.address; });
  if (std::ranges::count(files_, Authorship::user, &SourceFile::authorship) == std::ssize(files_)) return;
  CallSites calls(files);
  for (const Dwarf_Die& unit : units) calls.read(unit);
  for (const LineRow& row : rows_) calls.add_better_places(row, users_rows_);
}

const LineRow* LineTable::row_at(uint64_t address) const { return row_among(rows_, address); }

const LineRow* LineTable::users_row_at(uint64_t address) const {
  const LineRow* call = row_among(users_rows_, address);
  return call != nullptr ? call : row_at(address);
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

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::isa {

class CodeObject;

// Whose a file of C++ is, going by its path. The lower, the more a user cares.
enum class Authorship : uint8_t {
  user,
  library,    // Installed, as rocPRIM is.
  toolchain,  // Of HIP itself, clang or the standard library.
  unknown,    // For code that has no line.
};

struct SourceFile {
  std::string name;  // As the compiler was given it: for messages.
  std::string path;  // With the compiler's working directory: for reading it.
  Authorship authorship = Authorship::user;
};

// The code from `address` up to `end` comes from one place in the source.
struct LineRow {
  uint64_t address = 0;
  uint64_t end = 0;
  unsigned file = 0;  // Index into LineTable::files().
  unsigned line = 0;  // Never 0: code that belongs to no line has no row.
  unsigned column = 0;
  bool is_statement = false;
  bool ends_prologue = false;
};

// DWARF's line information. It is empty if the object has none, or none that can be read.
class LineTable {
 public:
  LineTable() = default;
  explicit LineTable(const CodeObject& object);

  const std::vector<SourceFile>& files() const { return files_; }
  // By address.
  const std::vector<LineRow>& rows() const { return rows_; }

  const LineRow* row_at(uint64_t address) const;
  // The same; but for code that was inlined from a header that is not the user's, the place of the call.
  const LineRow* users_row_at(uint64_t address) const;
  // Where each run of code for the line starts. `file` is any tail of a path; empty matches all files.
  std::vector<uint64_t> addresses_of(std::string_view file, unsigned line) const;

 private:
  std::vector<SourceFile> files_;
  std::vector<LineRow> rows_;
  // Only where they differ from `rows_`.
  std::vector<LineRow> users_rows_;
};

}  // namespace gcn::isa

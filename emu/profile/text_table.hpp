// Tables and phrases for the terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gcn::profile {

class TextTable {
 public:
  /// Columns are set to the right, unless their heading starts with '<'.
  explicit TextTable(std::vector<std::string> headings);

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  /// Leaves out the columns that no row fills.
  std::string render(std::string_view indent = {}) const;

 private:
  std::vector<bool> to_the_left_;
  std::vector<std::vector<std::string>> rows_;
};

/// Nothing for 0.
std::string if_any(uint64_t count);
/// "1 wave", "2 waves".
std::string counted(uint64_t count, std::string_view noun);
/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items);

}  // namespace gcn::profile

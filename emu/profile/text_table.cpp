#include "emu/profile/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gcn::profile {

TextTable::TextTable(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_the_left_.push_back(heading.starts_with('<'));
    if (to_the_left_.back()) heading.erase(0, 1);
  }
  add(std::move(headings));
}

std::string TextTable::render(std::string_view indent) const {
  std::vector<size_t> widths(to_the_left_.size());
  for (size_t row = 1; row < rows_.size(); ++row) {
    for (size_t column = 0; column < widths.size(); ++column) {
      if (rows_[row][column].empty()) continue;
      widths[column] = std::max({widths[column], rows_[row][column].size(), rows_[0][column].size()});
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent);
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - row[column].size(), ' ');
      line += (to_the_left_[column] ? row[column] + padding : padding + row[column]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string if_any(uint64_t count) { return count != 0 ? std::to_string(count) : ""; }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun,
                     count == 1                                    ? ""
                     : noun.ends_with("ch") || noun.ends_with('s') ? "es"
                                                                   : "s");
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i)
    text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
  return text;
}

}  // namespace gcn::profile

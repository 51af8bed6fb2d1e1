// A Markdown table of figures, printed row by row as they are measured.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gcn::bench {

class Table {
 public:
  struct Column {
    std::string title;
    /// Only ratios have a mean.
    bool is_ratio = true;
  };

  Table(std::string_view caption, std::vector<Column> columns);

  void add_row(std::string_view name, const std::vector<double>& figures);
  /// The geometric mean of each column of ratios, and its highest figure.
  void print_summary() const;

 private:
  /// A NaN leaves its cell empty.
  void print_row(std::string_view name, const std::vector<double>& figures) const;

  std::vector<Column> columns_;
  std::vector<std::vector<double>> figures_by_column_;
};

double geometric_mean(const std::vector<double>& ratios);

}  // namespace gcn::bench

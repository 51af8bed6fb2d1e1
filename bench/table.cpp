#include "bench/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

namespace gcn::bench {
namespace {

constexpr size_t kNameWidth = 15;

}  // namespace

Table::Table(std::string_view caption, std::vector<Column> columns)
    : columns_(std::move(columns)), figures_by_column_(columns_.size()) {
  fmt::print("\n{}\n\n| {:{}} |", caption, "Kernel", kNameWidth);
  for (const Column& column : columns_) fmt::print(" {} |", column.title);
  fmt::print("\n|{:-<{}}|", "", kNameWidth + 2);
  for (const Column& column : columns_) fmt::print("{:->{}}|", ":", column.title.size() + 2);
  fmt::print("\n");
}

void Table::add_row(std::string_view name, const std::vector<double>& figures) {
  for (size_t i = 0; i < columns_.size(); ++i) figures_by_column_[i].push_back(figures[i]);
  print_row(name, figures);
}

void Table::print_summary() const {
  std::vector<double> means;
  std::vector<double> highest;
  for (size_t i = 0; i < columns_.size(); ++i) {
    means.push_back(columns_[i].is_ratio ? geometric_mean(figures_by_column_[i]) : NAN);
    highest.push_back(columns_[i].is_ratio ? std::ranges::max(figures_by_column_[i]) : NAN);
  }
  print_row("Geometric mean", means);
  print_row("Highest", highest);
}

void Table::print_row(std::string_view name, const std::vector<double>& figures) const {
  fmt::print("| {:{}} |", name, kNameWidth);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const std::string cell =
        std::isnan(figures[i]) ? "" : fmt::format("{:.{}f}", figures[i], columns_[i].is_ratio ? 2 : 1);
    fmt::print(" {:>{}} |", cell, columns_[i].title.size());
  }
  fmt::print("\n");
  std::fflush(stdout);
}

double geometric_mean(const std::vector<double>& ratios) {
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  return std::exp(logarithms / static_cast<double>(ratios.size()));
}

}  // namespace gcn::bench

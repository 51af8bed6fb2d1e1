#include "emu/cli/value_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <vector>

namespace gcn::cli {
namespace {

constexpr size_t kViewWidth = 96;
constexpr size_t kMostPerRow = 16;
constexpr size_t kShownFirst = 8;
constexpr size_t kShownLast = 4;

std::string single_view(const std::string& name, emu::Element element) {
  if (element.type == emu::ElementType::u64) return fmt::format("{} = {:#x}\n", name, element.bits);
  const bool hex_helps = !is_float(element.type) && element.bits > 9;
  return fmt::format("{} = {}{}\n", name, element.text(),
                     hex_helps ? fmt::format(" ({:#x})", element.bits) : "");
}

std::string listed(emu::ElementType type, std::span<const std::byte> bytes, size_t first, size_t end) {
  std::string text;
  for (size_t index = first; index < end; ++index)
    text += " " + emu::Element::load(type, bytes, index).text();
  return text;
}

}  // namespace

std::string full_view(const emu::NamedValues& named) {
  const emu::Values& values = named.values;
  if (named.is_single) return single_view(named.name, values[0]);
  size_t width = 1;
  for (size_t index = 0; index < values.size(); ++index) width = std::max(width, values[index].text().size());
  const size_t per_row = std::min(std::bit_floor(kViewWidth / (width + 1)), kMostPerRow);
  const size_t index_width = std::to_string(values.size()).size();

  std::string text = fmt::format("{} = {}[{}]", named.name, name_of(values.type), values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    if (index % per_row == 0) fmt::format_to(std::back_inserter(text), "\n  [{:>{}}]", index, index_width);
    fmt::format_to(std::back_inserter(text), " {:>{}}", values[index].text(), width);
  }
  return text + "\n";
}

std::string short_view(const std::string& name, emu::ElementType type, std::span<const std::byte> bytes) {
  const size_t count = count_in(type, bytes.size());
  const std::string elements = count <= kMostPerRow ? listed(type, bytes, 0, count)
                                                    : listed(type, bytes, 0, kShownFirst) + " ..." +
                                                          listed(type, bytes, count - kShownLast, count);
  return fmt::format("{} = {}[{}]:{}\n", name, name_of(type), count, elements);
}

}  // namespace gcn::cli

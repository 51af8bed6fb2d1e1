#include "emu/exec/lane_names.hpp"

#include <fmt/format.h>

#include <bit>
#include <vector>

namespace gcn::emu {

std::string describe_lanes(LaneMask lanes) {
  if (lanes == 0) return "no lanes";
  const std::string_view noun = std::has_single_bit(lanes) ? "lane" : "lanes";
  std::vector<std::string> runs;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const int last = first + std::countr_one(lanes >> first) - 1;
    runs.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
    lanes &= ~first_lanes(last + 1);
  }
  return fmt::format("{} {}", noun, fmt::join(runs, ", "));
}

}  // namespace gcn::emu

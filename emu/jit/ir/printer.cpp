// Regions as text, for GCNEMU_LOG=trace and for the verifier's messages.
#include <fmt/format.h>

#include "emu/jit/ir/region.hpp"
#include "isa/codec/register_use.hpp"

namespace gcn::emu::jit {
namespace {

// clang-format off
constexpr std::array kOpNames = {
    "read_sgpr", "read_vgpr", "read_base", "lds_start", "lds_size", "wave_index", "turn_left", "constant", "table",
    "add", "subtract", "multiply", "and", "or", "xor", "shift_left", "shift_right", "min", "max", "less", "equal",
    "select", "multiply_wide", "population_count", "leading_zeros", "extend", "low", "high", "join",
    "convert", "divide", "fma", "sqrt", "floor", "ceil", "trunc", "round_even", "less_equal", "unordered",
    "spread", "expand", "collect", "permute", "extract", "shortcut", "input", "shuffle", "frame", "load", "store",
    "locate", "room", "gather", "read_memory", "write_memory", "write_scalar", "prefetch", "call", "part", "guard", "write_sgpr",
    "write_vgpr", "write_base", "exit"};
constexpr std::array kGuessNames = {"usual_way", "all_lanes", "input_pattern", "scalar_value", "same_selector", "lanes_agree", "no_clamp", "shortcut", "apart",
                                    "scalar_in_range", "all_in_range", "near_origin", "near_first_lane", "active_in_range"};
// clang-format on
static_assert(kOpNames.size() == static_cast<size_t>(Op::exit) + 1);
static_assert(kGuessNames.size() == static_cast<size_t>(Guess::active_in_range) + 1);

std::string text_of(const Pattern* pattern) {
  if (pattern == nullptr) return "";
  const Pattern& p = *pattern;
  return fmt::format("[{}, {}, {} .. 8: {} .. 16: {} .. {}]", p[0], p[1], p[2], p[8], p[16],
                     p[kWaveSize - 1]);
}

std::string scalar_name(size_t index) {
  return index == kScc ? "scc" : isa::to_string({isa::RegisterFile::scalar, static_cast<uint16_t>(index)});
}

std::string detail_text(const Node& node) {
  constexpr std::array kSpaces = {"lds", "gds", "global", "private"};
  switch (node.op) {
    case Op::read_sgpr:
    case Op::write_sgpr: return scalar_name(node.detail);
    case Op::read_vgpr:
    case Op::read_base:
    case Op::write_vgpr:
    case Op::write_base: return isa::vector_register_name(node.detail);
    case Op::constant: return fmt::format("{:#x}", node.detail);
    case Op::table:
    case Op::permute: return text_of(&node.pointee<Pattern>());
    case Op::load:
    case Op::store: {
      const auto& access = node.pointee<MemoryAccess>();
      return fmt::format("{} bytes of {}", access.bytes, kSpaces[static_cast<size_t>(access.space)]);
    }
    case Op::locate: return fmt::format("{} bytes", node.pointee<RecentBuffer>().extent);
    case Op::room: return node.detail == 0 ? "below" : "above";
    case Op::gather: {
      const auto& place = node.pointee<MemoryPlace>();
      return fmt::format("{}{} bytes at {:+}, index times {}", place.is_upper_qword ? "upper half of " : "",
                         place.bytes, place.displacement, 1 << place.index_shift);
    }
    case Op::read_memory:
    case Op::write_scalar:
    case Op::write_memory: {
      const auto& place = node.pointee<MemoryPlace>();
      return fmt::format("{} bytes at {:+} {}", place.bytes, place.displacement, text_of(place.pattern));
    }
    case Op::call: return node.pointee<HelperCall>().name;
    case Op::part: return std::to_string(node.detail);
    case Op::guard: return kGuessNames[node.detail];
    default: return "";
  }
}

std::string text_of(const Context& context) {
  std::string text = fmt::format("MODE {:#x}", context.mode.bits);
  for (size_t index = 0; index < context.all_ones.size(); ++index) {
    if (context.all_ones[index]) text += fmt::format(", {} = -1", scalar_name(index));
  }
  for (const StridedVgpr& vgpr : context.strided) {
    text += fmt::format(", {} = {}{}", isa::vector_register_name(vgpr.index),
                        vgpr.base_is_zero ? "0" : "base", text_of(vgpr.pattern));
  }
  return text;
}

}  // namespace

std::string to_string(const Region& region) {
  constexpr std::array kTypes = {"", "1", "32", "64"};
  constexpr std::array kNumbers = {"", ".signed", ".float"};
  constexpr std::array kExits = {"branch", "barrier", "end", "sweep", "step"};
  std::string text = fmt::format("region at {:#x} with {}\n", region.pc, text_of(region.context));
  const NodeFlags is_needed = needed_nodes(region);
  for (Value value = 0; value < region.size(); ++value) {
    const Node& node = region[value];
    if (!is_needed[value]) continue;
    const std::string result = node.type == Type::none
                                   ? ""
                                   : fmt::format("%{}:{}{} =", value, node.varies ? 'v' : 's',
                                                 kTypes[static_cast<size_t>(node.type)]);
    text += fmt::format("{:>14} {}{}", result, kOpNames[static_cast<size_t>(node.op)],
                        kNumbers[static_cast<size_t>(node.number)]);
    for (const Value operand : node.used()) text += fmt::format(" %{}", operand);
    const std::string detail = detail_text(node);
    text += detail.empty() ? "\n" : fmt::format(" {}\n", detail);
  }
  const Exit& exit = region.exit;
  return text + fmt::format("{} after {} instructions, to {:#x} or else {:#x}, with {}",
                            kExits[static_cast<size_t>(exit.kind)], exit.instructions, exit.target, exit.next,
                            text_of(exit.context));
}

}  // namespace gcn::emu::jit

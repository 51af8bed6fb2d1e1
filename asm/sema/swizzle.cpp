#include "asm/sema/swizzle.hpp"

#include <bit>

#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

using isa::SwizzleMasks;
using Pattern = std::optional<int64_t>;

enum SwizzleMode : uint16_t { quad_perm, bitmask_perm, broadcast, swap_groups, reverse_groups, fft, rotate };
constexpr isa::Name kSwizzleModes[] = {{"QUAD_PERM", quad_perm},
                                       {"BITMASK_PERM", bitmask_perm},
                                       {"BROADCAST", broadcast},
                                       {"SWAP", swap_groups},
                                       {"REVERSE", reverse_groups},
                                       {"FFT", fft, isa::Generation::gfx9},
                                       {"ROTATE", rotate, isa::Generation::gfx9}};

Pattern read_group_size(Attempt& attempt, const Operand& written, unsigned least, unsigned most) {
  const Pattern size = read_integer(attempt, written, "the group size", least, most);
  if (!size || std::has_single_bit(static_cast<uint64_t>(*size))) return size;
  return attempt.refuse(written.text, "the group size must be a power of two");
}

Pattern read_bitmask(Attempt& attempt, const Operand& written) {
  SwizzleMasks masks = {.keep = 0};
  const bool is_string = written.kind == Operand::Kind::string;
  if (!is_string || written.name.size() != 5 ||
      written.name.find_first_not_of("01piPI") != std::string_view::npos) {
    return attempt.refuse(written.text,
                          "expected five letters in quotes, one for each bit of the lane number: 0, 1, "
                          "p (preserve) or i (invert)");
  }
  for (const char written_letter : written.name) {
    const char letter = to_lower(written_letter);
    masks.keep = masks.keep << 1 | (letter == 'p' || letter == 'i');
    masks.set = masks.set << 1 | (letter == '1');
    masks.flip = masks.flip << 1 | (letter == 'i');
  }
  return masks.pack();
}

Pattern read_broadcast(Attempt& attempt, std::span<const Operand> arguments) {
  const Pattern size = read_group_size(attempt, arguments[0], 2, 32);
  const Pattern lane = size ? read_integer(attempt, arguments[1], "the lane", 0, *size - 1) : size;
  if (!lane) return std::nullopt;
  return SwizzleMasks{.keep = static_cast<unsigned>(32 - *size), .set = static_cast<unsigned>(*lane)}.pack();
}

Pattern read_flip(Attempt& attempt, const Operand& written, bool reverses) {
  const Pattern size =
      reverses ? read_group_size(attempt, written, 2, 32) : read_group_size(attempt, written, 1, 16);
  if (!size) return std::nullopt;
  return SwizzleMasks{.flip = static_cast<unsigned>(*size - reverses)}.pack();
}

Pattern read_rotation(Attempt& attempt, std::span<const Operand> arguments) {
  const Pattern direction = read_integer(attempt, arguments[0], "the direction", 0, 1);
  const Pattern lanes =
      direction ? read_integer(attempt, arguments[1], "the distance", 0, SwizzleMasks::kAll) : direction;
  return lanes ? Pattern(SwizzleMasks::kRotateMode | *direction << 10 | *lanes << 5) : lanes;
}

}  // namespace

Pattern read_swizzle(Attempt& attempt, const Operand& written) {
  if (!is_call(written, "swizzle"))
    return read_integer(attempt, written, "an offset other than swizzle(...)", 0, UINT16_MAX);
  if (written.children.empty()) return attempt.refuse(written.text, "write swizzle(MODE, ...)");
  const std::optional<unsigned> mode =
      read_name(attempt, written.children[0], kSwizzleModes, "a swizzle mode");
  if (!mode) return std::nullopt;
  const std::span<const Operand> arguments = written.children.subspan(1);
  if (*mode == quad_perm) {
    const Pattern lanes = read_quad(attempt, written, arguments);
    return lanes ? Pattern(SwizzleMasks::kQuadMode | *lanes) : lanes;
  }
  if (arguments.size() != (*mode == broadcast || *mode == rotate ? 2 : 1)) {
    return attempt.refuse(written.text, "{} takes {}", written.children[0].text,
                          *mode == broadcast                      ? "a group size and a lane"
                          : *mode == rotate                       ? "a direction and a distance"
                          : *mode == bitmask_perm || *mode == fft ? "a mask"
                                                                  : "a group size");
  }
  if (*mode == rotate) return read_rotation(attempt, arguments);
  if (*mode == fft) {
    const Pattern mask = read_integer(attempt, arguments[0], "the mask", 0, SwizzleMasks::kAll);
    return mask ? Pattern(SwizzleMasks::kFftMode | *mask) : mask;
  }
  if (*mode == bitmask_perm) return read_bitmask(attempt, arguments[0]);
  return *mode == broadcast ? read_broadcast(attempt, arguments)
                            : read_flip(attempt, arguments[0], *mode == reverse_groups);
}

Pattern read_quad(Attempt& attempt, const Operand& whole, std::span<const Operand> lanes) {
  if (lanes.size() != 4) return attempt.refuse(whole.text, "a quad has four lanes; give the source of each");
  int64_t bits = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    const Pattern lane = read_integer(attempt, lanes[i], "a lane of a quad", 0, 3);
    if (!lane) return std::nullopt;
    bits |= *lane << 2 * i;
  }
  return bits;
}

}  // namespace gcn::as

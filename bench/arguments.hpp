// The arguments of the benchmark's kernels: what they hold before a launch, and when two results count as the
// same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gcn::bench {

/// What an input is filled with, and how an output is compared.
enum class Element : uint8_t {
  integer,
  /// Integers below Argument::limit.
  index,
  /// Integers that start at 0, and rise by less than Argument::limit from one to the next.
  rising,
  /// From 0 to 1.
  f32,
  f64,
  /// Normally distributed, as the weights of a network are. Their sums cancel, so they are compared less
  /// strictly.
  normal_f32,
  normal_f16,
};

struct Argument {
  enum class Role : uint8_t { input, output, value };

  Role role;
  Element element;
  /// The size of a buffer or an image, or the bits of a 32-bit value.
  size_t bytes_or_value;
  uint32_t limit = 0;
  /// Not 0 for a square image, whose texels are one or four normalised bytes.
  size_t image_side = 0;
};

/// Seeded random contents for an input, and zeros for an output.
std::vector<uint8_t> initial_contents(const Argument& argument, uint32_t seed);

/// Integers must be equal. Floats may differ a little, since compilers fuse and libraries round differently.
bool results_agree(Element element, std::span<const uint8_t> a, std::span<const uint8_t> b);

}  // namespace gcn::bench

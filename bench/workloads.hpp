// The kernels of the benchmark, and what each is launched with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace gcn::bench {

enum class Element : uint8_t { integer, f32, f64 };

struct Argument {
  enum class Role : uint8_t { input, output, value };

  Role role;
  Element element;
  /// The size of a buffer, or the bits of a 32-bit value.
  size_t bytes_or_value;
};

struct Workload {
  /// Of the kernel, and of its file in bench/kernels.
  std::string_view name;
  std::vector<size_t> global;
  std::vector<size_t> local;
  /// Exactly one is the output.
  std::vector<Argument> arguments;

  const Argument& output() const;
};

const std::vector<Workload>& all_workloads();

/// Throws InputError for an unknown name.
const Workload& find_workload(std::string_view name);

/// Seeded random contents for an input, and zeros for an output.
std::vector<uint8_t> initial_contents(const Argument& buffer, uint32_t seed);

/// Integers must be equal. Floats may differ a little, since compilers fuse and libraries round differently.
bool results_agree(Element element, std::span<const uint8_t> a, std::span<const uint8_t> b);

}  // namespace gcn::bench

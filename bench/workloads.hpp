// The kernels of the benchmark, and what each is launched with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bench/arguments.hpp"

namespace gcn::bench {

/// Each has a table and a peer of its own.
enum class Family : uint8_t { kernels, images, matrix };

struct Workload {
  std::string_view name;
  std::vector<size_t> global;
  std::vector<size_t> local;
  /// Exactly one is the output.
  std::vector<Argument> arguments;
  /// The kernel's name, which is also that of its file in bench/kernels.
  std::string_view kernel = name;
  const char* build_options = "";

  const Argument& output() const;
};

const std::vector<Workload>& workloads_of(Family family);

/// Throws InputError for an unknown name.
const Workload& find_workload(std::string_view name);

}  // namespace gcn::bench

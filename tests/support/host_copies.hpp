#pragma once

#include <vector>

#include "emu/state/host_simd.hpp"

namespace gcn::emu::test {

/// The copies of the vector code that this CPU can run.
inline std::vector<HostSimd> runnable_copies() {
  std::vector<HostSimd> copies = {HostSimd::portable, HostSimd::avx2, HostSimd::avx512};
  copies.resize(static_cast<size_t>(widest_host_simd()) + 1);
  return copies;
}

}  // namespace gcn::emu::test

// Runs code that reaches memory both interpreted and compiled, from the same start.
#pragma once

#include <vector>

#include "tests/emu/jit/straight_code.hpp"

namespace gcn::test {

/// Of LDS, and of the one buffer.
inline constexpr uint32_t kSpaceBytes = 4096;
inline constexpr uint32_t kPrivateBytes = 64;

class MemoryBench {
 public:
  MemoryBench(Random& random, const emu::StepSettings& settings);

  /// What the next comparison starts from. It has private memory.
  emu::Wave& wave() { return start_.wave; }
  uint64_t buffer_address() const { return address_; }
  /// In the four SGPRs from `first`.
  void describe_scratch(unsigned first, const isa::Target& target, uint32_t records = UINT32_MAX);

  /// Fails the test if the two differ, and gives how many instructions compiled code executed.
  uint64_t compare(StraightCode& code, bool with_registers = true);

 private:
  /// All that a memory instruction can change.
  struct World {
    emu::Wave wave;
    std::vector<std::byte> lds;
    std::vector<std::byte> buffer;
  };

  std::string take_fault();

  World start_;
  World world_;
  emu::AddressSpace memory_;
  uint64_t address_ = 0;
  emu::Surroundings surroundings_;
};

}  // namespace gcn::test

// One wave with an LDS window, a GDS, scratch and a buffer, that runs memory instructions given as text.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "emu/semantics/memory/access.hpp"
#include "emu/semantics/memory/descriptors.hpp"
#include "emu/semantics/step.hpp"

namespace gcn::emu::test {

using Bytes = std::span<std::byte>;

template <class Value = uint32_t>
Value peek(Bytes memory, size_t offset) {
  Value value{};
  std::memcpy(&value, &memory[offset], sizeof value);
  return value;
}

template <class Value>
void poke(Bytes memory, size_t offset, const Value& value) {
  std::memcpy(&memory[offset], &value, sizeof value);
}

/// All lanes are active and M0 is -1. s[4:5] points at the buffer, and s[8:11] describes it. All memory
/// holds bytes that depend on their place, and every VGPR holds kUntouched.
class Machine : private AccessListener {
 public:
  static constexpr uint32_t kUntouched = 0xdeadbeef;
  static constexpr uint32_t kWindowBytes = 4096;
  static constexpr uint32_t kBufferBytes = 4096;
  static constexpr uint32_t kPrivateBytes = 64;

  explicit Machine(std::string_view target);
  virtual ~Machine() = default;

  isa::Generation generation() const { return settings.target.generation; }
  isa::Instruction assemble(const std::string& line) const;
  /// Runs one instruction, and leaves its records in `records`.
  void run(const std::string& line);

  void set_vgpr(unsigned number, const std::function<uint32_t(unsigned lane)>& value);
  void set_vgpr(unsigned number, uint32_t value);
  void set_vgpr_pair(unsigned first, const std::function<uint64_t(unsigned lane)>& value);
  void set_sgprs(unsigned first, std::span<const uint32_t> values);
  void set_exec(LaneMask lanes) { wave.set_sgpr_pair(isa::kExec, lanes); }
  void set_m0(uint32_t value) { wave.sgpr[isa::kM0] = value; }
  /// Puts it in s[8:11].
  void describe_buffer(const BufferDescriptor& descriptor);
  BufferDescriptor whole_buffer() const { return {.base = buffer_address, .num_records = kBufferBytes}; }

  uint32_t v(unsigned number, unsigned lane) const { return wave.vgpr[number][lane]; }
  Bytes lds() const { return surroundings.lds; }
  Bytes gds() { return gds_.contents.bytes; }
  Bytes scratch() { return {wave.scratch.reach(0, wave.scratch.size()), wave.scratch.size()}; }

  StepSettings settings;
  Wave wave;
  /// The window is its middle third.
  std::vector<std::byte> lds_pool;
  std::vector<std::byte> buffer;
  uint64_t buffer_address = 0;
  AddressSpace memory;
  Surroundings surroundings;
  std::vector<Access> records;

 private:
  void on_access(const Wave& /*wave*/, const Access& access) override { records.push_back(access); }

  Gds gds_;
};

}  // namespace gcn::emu::test

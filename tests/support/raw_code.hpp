#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "asm/assembler.hpp"
#include "emu/state/address_space.hpp"

namespace gcn::test {

/// Instructions with no code object, for a test that makes its own Dispatch.
class RawCode {
 public:
  RawCode(const isa::Target& target, const std::string& text) {
    as::Assembly assembly =
        as::assemble(text, "test.s", {.target = &target, .format = as::OutputFormat::raw});
    if (!assembly.succeeded()) throw std::runtime_error("this does not assemble:\n" + text);
    bytes_ = std::move(assembly.bytes);
  }

  const std::vector<uint8_t>& bytes() const { return bytes_; }
  /// Gives its address.
  uint64_t map_into(emu::AddressSpace& memory) {
    return memory.map(reinterpret_cast<std::byte*>(bytes_.data()), bytes_.size(), "code",
                      emu::Permission::code);
  }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace gcn::test

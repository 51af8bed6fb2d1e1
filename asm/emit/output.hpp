#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "asm/emit/elf_writer.hpp"

// The three output formats. Each writer uses up the module's sections, and reports what it cannot resolve.
namespace gcn::as {

// A loadable object puts a section NAME at the value of the symbol `.LaddressNAME`, if it can. So
// disassembled code keeps its distance from its data, and with that its bytes.
inline constexpr std::string_view kAddressHintPrefix = ".Laddress";

struct LinkedObject {
  std::vector<uint8_t> bytes;
  std::vector<uint64_t> section_addresses;  // By SectionId.
};

// `code_first` puts the code at address 0.
LinkedObject write_loadable(Module& module, bool code_first);
std::vector<uint8_t> write_relocatable(Module& module);
std::vector<uint8_t> write_raw(Module& module);

}  // namespace gcn::as

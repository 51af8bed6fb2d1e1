#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gcn::listing {

// Machine code as debuggers, dumps and assemblers print it: words of eight digits and bytes of two, with or
// without 0x. Commas, brackets, comments and addresses that end in a colon are skipped.
// Throws InputError for anything else, and if there is no code.
std::vector<uint8_t> parse_hex_text(std::string_view text);

}  // namespace gcn::listing

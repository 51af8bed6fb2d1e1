// ELF allows any name, and the same one twice. Source does not.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/object/elf_file.hpp"

namespace gcn::listing {

// In quotes, unless the assembler reads it as a symbol without them. What quotes cannot hold becomes '_'.
std::string spelled(std::string_view name);

// One for each symbol; empty for those of files and sections. Of two local symbols with one name, or a local
// and a global one, the later or local one gets a number.
std::vector<std::string> source_names(std::span<const isa::ElfSymbol> symbols);

// ".L", or a longer one with which no symbol starts.
std::string unused_label_prefix(std::span<const isa::ElfSymbol> symbols);

}  // namespace gcn::listing

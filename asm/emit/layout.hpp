#pragma once

#include <vector>

#include "asm/emit/elf_writer.hpp"

namespace gcn::as {

// The section of a loadable object that a section of this name becomes part of.
std::string_view merged_name(std::string_view name);

// Sections go in rising order of this: read-only ones, code, writable ones, and what is not loaded.
int layout_rank(const OutputSection& section, bool code_first);

// Gives the loaded sections, which must be in that order, their addresses and file offsets, much as
// ld.lld does. Returns the program headers.
std::vector<Elf64_Phdr> lay_out(ElfWriter& elf, SymbolTable& symbols, bool code_first);

}  // namespace gcn::as

#pragma once

#include <span>
#include <string_view>

#include "asm/pass.hpp"

namespace gcn::as {

// `run` finds the parser after the name, and leaves it at the end of the statement.
struct Directive {
  std::string_view name;
  void (*run)(Pass& pass);
  bool runs_when_skipping = false;  // In a false branch of an `.if`.
};

std::span<const Directive> condition_directives();
std::span<const Directive> control_directives();
std::span<const Directive> data_directives();
std::span<const Directive> debug_directives();
std::span<const Directive> kernel_directives();
std::span<const Directive> macro_directives();
std::span<const Directive> section_directives();
std::span<const Directive> symbol_directives();

// In either case. Null if there is none.
const Directive* find_directive(std::string_view name);
[[noreturn]] void fail_unknown_directive(std::string_view name);

// What statements other than directives share with them.
void assign_symbol(Pass& pass, std::string_view name);
void advance_to(Pass& pass);
void call_macro(Pass& pass, std::string_view name, Macro& macro);
void set_in_kernel(Pass& pass, std::string_view name);
std::filesystem::path find_included_file(Pass& pass);
// Reads the block that the current line opens. Reports one that does not end.
std::optional<Block> read_block_of(Pass& pass, const BlockSyntax& syntax);

}  // namespace gcn::as

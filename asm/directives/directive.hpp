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
std::span<const Directive> declaration_directives();
std::span<const Directive> kernel_directives();
std::span<const Directive> macro_directives();
std::span<const Directive> section_directives();
std::span<const Directive> symbol_directives();
std::span<const Directive> target_directives();
std::span<const Directive> version2_directives();

// In either case. Null if there is none.
const Directive* find_directive(std::string_view name);
[[noreturn]] void fail_unknown_directive(std::string_view name);

// What statements other than directives share with them.
void assign_symbol(Pass& pass, std::string_view name);
void advance_to(Pass& pass);
void call_macro(Pass& pass, std::string_view name, Macro& macro);
void set_in_kernel(Pass& pass, std::string_view name);
void set_in_header(Pass& pass, std::string_view name);
std::filesystem::path find_included_file(Pass& pass);
// Reads the block that the current line opens. Reports one that does not end.
std::optional<Block> read_block_of(Pass& pass, const BlockSyntax& syntax);
// The same for YAML. It also reports an isa::YamlError that `use` throws.
void read_yaml_block(Pass& pass, std::span<const std::string_view> closers,
                     const std::function<void(const Block&)>& use);

// A string such as "amdgcn-amd-amdhsa--gfx900".
isa::TargetId read_target_id(Pass& pass);
// A message, if the command line or an earlier line wants a target on which code for `id` does not run.
std::optional<std::string> conflict_with_target(const Pass& pass, const isa::TargetId& id);
void adopt_target(Pass& pass, const isa::TargetId& id);

// After the last line.
void check_target(const Pass& pass);
void check_kernel_headers(Pass& pass);

}  // namespace gcn::as

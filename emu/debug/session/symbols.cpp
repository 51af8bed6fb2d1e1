#include "emu/debug/session/symbols.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "isa/object/symbol_name.hpp"

namespace gcn::debug {
namespace {

bool has_path_tail(std::string_view path, std::string_view tail) {
  return path == tail || (path.ends_with(tail) && path[path.size() - tail.size() - 1] == '/');
}

const Scope* innermost_function(const std::vector<const Scope*>& scopes) {
  const auto found = std::find_if(scopes.rbegin(), scopes.rend(),
                                  [](const Scope* scope) { return scope->kind != Scope::Kind::block; });
  return found == scopes.rend() ? nullptr : *found;
}

}  // namespace

Symbols::Symbols(std::shared_ptr<const emu::Program> program)
    : program_(std::move(program)), debug_info_(program_->object()) {
  for (const isa::LineRow& row : program_->lines().rows()) {
    const isa::Symbol* function = row.ends_prologue ? program_->object().function_at(row.address) : nullptr;
    if (function == nullptr || (!prologues_.empty() && prologues_.back().begin == function->address))
      continue;
    prologues_.push_back({function->address, row.address});
  }
}

SourceLine Symbols::line_at(uint64_t address) const {
  const isa::LineRow* row = program_->lines().row_at(address);
  return row == nullptr ? SourceLine{} : SourceLine{&program_->lines().files()[row->file], row->line};
}

SourceLine Symbols::line_near(uint64_t address) const {
  const std::vector<isa::LineRow>& rows = program_->lines().rows();
  if (rows.empty()) return {};
  const auto after = std::ranges::upper_bound(rows, address, {}, &isa::LineRow::address);
  const bool begins_function =
      after != rows.begin() && after != rows.end() && after[-1].end <= code_around(address).begin;
  return line_at((after == rows.begin() || begins_function ? after : after - 1)->address);
}

std::string_view Symbols::text_of(const SourceLine& line) const {
  const std::vector<std::string>& lines = program_->source_lines(*line.file);
  return line.line - 1 < lines.size() ? std::string_view(lines[line.line - 1]) : std::string_view();
}

const isa::SourceFile* Symbols::find_file(std::string_view name) const {
  const isa::SourceFile* found = nullptr;
  // Only files with code count: the table may name one file twice.
  for (const isa::LineRow& row : program_->lines().rows()) {
    const isa::SourceFile& file = program_->lines().files()[row.file];
    if (std::exchange(found, &file) == &file) continue;
    std::error_code ignored;
    if (file.name == name || has_path_tail(file.path, name) ||
        std::filesystem::equivalent(file.path, name, ignored))
      return &file;
  }
  return nullptr;
}

uint64_t Symbols::skip_prologue(uint64_t address) const {
  const auto after = std::ranges::upper_bound(prologues_, address, {}, &isa::AddressRange::begin);
  return after != prologues_.begin() && after[-1].contains(address) ? after[-1].end : address;
}

bool Symbols::is_in_prologue(uint64_t address) const { return skip_prologue(address) != address; }

bool Symbols::starts_statement(uint64_t address) const {
  const isa::LineRow* row = program_->lines().row_at(address);
  return row != nullptr && row->address == address && row->is_statement && !is_in_prologue(address) &&
         program_->lines().files()[row->file].authorship != isa::Authorship::toolchain;
}

unsigned Symbols::inlined_calls_at(uint64_t address) const {
  return std::ranges::count(debug_info_.scopes_at(address), Scope::Kind::inlined_call, &Scope::kind);
}

/// Whether the optimiser moved the row's code before a barrier that comes earlier in the source.
bool Symbols::is_hoisted(const isa::LineRow& row, std::span<const uint64_t> barriers) const {
  const std::vector<const Scope*> scopes = debug_info_.scopes_at(row.address);
  if (scopes.empty() || !scopes.front()->is_optimised) return false;
  std::set<unsigned> lines_passed;
  for (const uint64_t barrier : barriers) {
    const unsigned line = line_at(barrier).line;
    if (line >= row.line || innermost_function(debug_info_.scopes_at(barrier)) != innermost_function(scopes))
      continue;
    if (lines_passed.insert(line).second && barrier > row.address) return true;
  }
  return false;
}

std::vector<uint64_t> Symbols::addresses_of(const SourceLine& line,
                                            std::span<const uint64_t> barriers) const {
  const isa::LineTable& table = program_->lines();
  std::map<unsigned, std::vector<const isa::LineRow*>> rows_by_line;
  for (const isa::LineRow& row : table.rows()) {
    if (&table.files()[row.file] == line.file && row.line >= line.line && row.is_statement) {
      rows_by_line[row.line].push_back(&row);
    }
  }
  if (rows_by_line.empty()) return {};
  // Whoever stops after a barrier expects to see what the other waves stored before it.
  std::vector<const isa::LineRow*>& rows = rows_by_line.begin()->second;
  const auto comes_early = [&](const isa::LineRow* row) { return is_hoisted(*row, barriers); };
  if (!std::ranges::all_of(rows, comes_early)) std::erase_if(rows, comes_early);

  // A line has many pieces of code, and a breakpoint is to stop once. But each copy that `.rept`, inlining
  // or unrolling made needs one of its own; the optimiser's copies are told by their column.
  std::vector<uint64_t> addresses;
  std::map<std::pair<const Scope*, const isa::Symbol*>, unsigned> first_columns;
  uint64_t previous_end = UINT64_MAX;
  for (const isa::LineRow* row : rows) {
    const std::vector<const Scope*> scopes = debug_info_.scopes_at(row->address);
    const auto [first, is_first] = first_columns.try_emplace(
        {innermost_function(scopes), program_->object().function_at(row->address)}, row->column);
    const bool may_be_copied =
        !debug_info_.is_compiled() || (!scopes.empty() && scopes.front()->is_optimised);
    const bool is_copy = may_be_copied && row->column == first->second && row->address != previous_end;
    if (is_first || is_copy) addresses.push_back(skip_prologue(row->address));
    previous_end = row->end;
  }
  return addresses;
}

std::vector<uint64_t> Symbols::addresses_of(std::string_view function_or_label) const {
  std::vector<uint64_t> addresses;
  for (const Scope* instance : debug_info_.instances_of(function_or_label)) {
    addresses.push_back(skip_prologue(instance->first_address()));
  }
  if (!addresses.empty()) return addresses;
  for (const isa::Symbol& symbol : program_->object().symbols()) {
    const bool matches = isa::names_symbol(function_or_label, symbol.name);
    if (matches && code_around(symbol.address).contains(symbol.address))
      addresses.push_back(skip_prologue(symbol.address));
  }
  return addresses;
}

const isa::Symbol* Symbols::symbol_before(uint64_t address) const {
  const std::vector<isa::Symbol>& symbols = program_->object().symbols();
  const auto after = std::ranges::upper_bound(symbols, address, {}, &isa::Symbol::address);
  const isa::AddressRange code = code_around(address);
  return after != symbols.begin() && code.contains(after[-1].address) ? &after[-1] : nullptr;
}

std::string Symbols::function_at(uint64_t address) const {
  const isa::Symbol* symbol = program_->object().function_at(address);
  if (symbol == nullptr) symbol = symbol_before(address);
  return symbol == nullptr ? "" : isa::plain_name(symbol->name);
}

std::string Symbols::describe(uint64_t address) const {
  const isa::Symbol* symbol = symbol_before(address);
  if (symbol == nullptr) return fmt::format("{:#x}", address);
  const uint64_t offset = address - symbol->address;
  return fmt::format("{:#x} <{}{}>", address, isa::plain_name(symbol->name),
                     offset == 0 ? "" : fmt::format("+{}", offset));
}

isa::AddressRange Symbols::code_around(uint64_t address) const {
  for (isa::AddressRange range : program_->object().executable_ranges()) {
    if (program_->is_snippet()) range.end = std::min(range.end, program_->snippet_end());
    if (!range.contains(address)) continue;
    const isa::Symbol* function = program_->object().function_at(address);
    if (function == nullptr || function->size == 0) return range;
    return {function->address, std::min(range.end, function->address + function->size)};
  }
  return {};
}

}  // namespace gcn::debug

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/dwarf/debug_info.hpp"
#include "emu/runtime/program.hpp"

namespace gcn::debug {

struct SourceLine {
  /// Null for code that belongs to no line.
  const isa::SourceFile* file = nullptr;
  unsigned line = 0;

  explicit operator bool() const { return file != nullptr; }
  bool operator==(const SourceLine&) const = default;
};

/// Between a program's addresses, which are the object's own, and its names and lines.
class Symbols {
 public:
  explicit Symbols(std::shared_ptr<const emu::Program> program);

  const emu::Program& program() const { return *program_; }
  const DebugInfo& debug_info() const { return debug_info_; }
  bool has_lines() const { return !program_->lines().rows().empty(); }

  SourceLine line_at(uint64_t address) const;
  /// Code that the compiler gave no line goes with the line before it, or at a function's start with the
  /// next.
  SourceLine line_near(uint64_t address) const;
  /// Empty if the file cannot be read.
  std::string_view text_of(const SourceLine& line) const;
  /// `name` is the tail of a path, or any way to reach the file. Null if the program has no such source.
  const isa::SourceFile* find_file(std::string_view name) const;

  /// Whether a step by source line may stop here. It passes through the headers of HIP and of C++.
  bool starts_statement(uint64_t address) const;
  /// A function's variables are not yet in place here.
  bool is_in_prologue(uint64_t address) const;
  unsigned inlined_calls_at(uint64_t address) const;

  /// Where a breakpoint goes. A line without code stands for the next one that has some.
  /// `barriers` holds the addresses of the program's barriers, in order.
  std::vector<uint64_t> addresses_of(const SourceLine& line, std::span<const uint64_t> barriers) const;
  std::vector<uint64_t> addresses_of(std::string_view function_or_label) const;

  /// The nearest function or label at or before the address, or null.
  const isa::Symbol* symbol_before(uint64_t address) const;
  /// Demangled. Empty where the code has no name.
  std::string function_at(uint64_t address) const;
  /// Such as "0x1c08 <reduce+8>".
  std::string describe(uint64_t address) const;
  /// The function, or without one all the code, that holds the address. Empty outside the code.
  isa::AddressRange code_around(uint64_t address) const;

 private:
  uint64_t skip_prologue(uint64_t address) const;
  bool is_hoisted(const isa::LineRow& row, std::span<const uint64_t> barriers) const;

  std::shared_ptr<const emu::Program> program_;
  DebugInfo debug_info_;
  std::vector<isa::AddressRange> prologues_;
};

}  // namespace gcn::debug

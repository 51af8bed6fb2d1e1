#pragma once

#include <functional>

#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// The code of one region, with what comes behind it: its rare paths, and its vector constants.
class CodeBuffer {
 public:
  explicit CodeBuffer(x86::Assembler& assembler) : a(assembler) {}

  x86::Mem repeating(uint64_t pattern) { return x86::ptr(label_in(repeating_, pattern), 0, kRepeatingBytes); }
  /// Sixteen dwords, each given by a hex digit. The first is the lowest.
  x86::Mem digits(uint64_t hex_digits, uint32_t bytes) {
    return x86::ptr(label_in(digits_, hex_digits), 0, bytes);
  }

  void emit_later(std::function<void()> rare_path) { rare_paths_.push_back(std::move(rare_path)); }

  void finish() {
    // A rare path may add further ones.
    while (!rare_paths_.empty()) {
      for (const std::function<void()>& rare_path : std::exchange(rare_paths_, {})) rare_path();
    }
    if (digits_.empty() && repeating_.empty()) return;
    a.align(asmjit::AlignMode::kData, sizeof(Workspace::Cell));
    for (const auto& [hex_digits, label] : digits_) {
      a.bind(label);
      for (unsigned k = 0; k < 16; ++k) a.embedUInt32(hex_digits >> 4 * k & 15);
    }
    for (const auto& [pattern, label] : repeating_) {
      a.bind(label);
      a.embedUInt64(pattern, kRepeatingBytes / sizeof pattern);
    }
  }

  x86::Assembler& a;

 private:
  asmjit::Label label_in(Map<uint64_t, asmjit::Label>& labels, uint64_t key) {
    const auto [entry, added] = labels.try_emplace(key);
    if (added) entry->second = a.newLabel();
    return entry->second;
  }

  List<std::function<void()>> rare_paths_;
  Map<uint64_t, asmjit::Label> digits_;
  Map<uint64_t, asmjit::Label> repeating_;
};

}  // namespace gcn::emu::jit

#pragma once

#include <deque>
#include <functional>
#include <map>

#include "emu/jit/x86/workspace.hpp"

namespace gcn::emu::jit {

/// What is emitted after the code of one block: its rare paths, and its vector constants.
class ConstantPool {
 public:
  explicit ConstantPool(x86::Assembler& assembler) : assembler_(assembler) {}

  x86::Mem of(const Workspace::Slot& dwords) { return x86::zmmword_ptr(label_in(whole_, dwords)); }
  x86::Mem repeating(uint64_t pattern) { return x86::ptr(label_in(repeating_, pattern), 0, kRepeatingBytes); }

  /// Eight qwords, each given by a hex digit. The first is the lowest.
  x86::Mem small_qwords(uint64_t digits) {
    Workspace::Slot dwords{};
    for (size_t k = 0; k < 8; ++k) dwords[2 * k] = digits >> (4 * k) & 15;
    return of(dwords);
  }

  void emit_later(std::function<void()> rare_path) { rare_paths_.push_back(std::move(rare_path)); }

  void emit() {
    // A rare path may add further ones.
    for (; !rare_paths_.empty(); rare_paths_.pop_front()) rare_paths_.front()();
    if (whole_.empty() && repeating_.empty()) return;
    assembler_.align(asmjit::AlignMode::kData, sizeof(Workspace::Slot));
    for (const auto& [dwords, label] : whole_) {
      assembler_.bind(label);
      assembler_.embed(dwords.data(), sizeof dwords);
    }
    for (const auto& [pattern, label] : repeating_) {
      assembler_.bind(label);
      assembler_.embedUInt64(pattern, kRepeatingBytes / sizeof pattern);
    }
  }

 private:
  template <class Key>
  asmjit::Label label_in(std::map<Key, asmjit::Label>& labels, const Key& key) {
    const auto [entry, added] = labels.try_emplace(key);
    if (added) entry->second = assembler_.newLabel();
    return entry->second;
  }

  x86::Assembler& assembler_;
  std::deque<std::function<void()>> rare_paths_;
  std::map<Workspace::Slot, asmjit::Label> whole_;
  std::map<uint64_t, asmjit::Label> repeating_;
};

}  // namespace gcn::emu::jit

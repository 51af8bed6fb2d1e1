#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include "asm/syntax/expression.hpp"

namespace gcn::as {

using SectionId = uint16_t;

struct Position {
  SectionId section;
  uint32_t offset;
};

struct Symbol {
  enum class State : uint8_t { undefined, label, constant, formula, lds };
  enum class Binding : uint8_t { unstated, local, global, weak };

  std::string_view name;
  Expression reference;  // The tree that stands for this symbol.
  union {
    int64_t value = 0;  // A label's offset, a constant, or the alignment of an `.amdgpu_lds` variable.
    const Expression* formula;
  };
  uint32_t size = 0;
  uint32_t table_index = 0;  // In the symbol table being written.
  SectionId section = 0;
  State state = State::undefined;
  Binding binding = Binding::unstated;
  uint8_t type = 0;        // STT_*
  uint8_t visibility = 0;  // STV_*
  bool from_labels : 1 = false;
  bool is_unlisted : 1 = false;  // It has no name of the user's, or a later one took its name.
  bool is_relocated : 1 = false;

  bool is_defined() const { return state != State::undefined; }
  bool is_label() const { return state == State::label; }
  bool is_temporary() const { return is_unlisted || name.starts_with(".L"); }
  bool is_local() const {
    return binding == Binding::local || (binding == Binding::unstated && is_defined() && state != State::lds);
  }
  bool shares_section_with(const Symbol& other) const {
    return is_label() && other.is_label() && section == other.section;
  }
};

// Owns the symbols and the expression trees. Neither ever moves.
class SymbolTable {
 public:
  Symbol& operator[](std::string_view name);
  Symbol* find(std::string_view name);
  bool is_defined(std::string_view name) { return find(name) != nullptr && find(name)->is_defined(); }
  std::deque<Symbol>& all() { return symbols_; }
  // "; did you mean ...?" among the defined symbols, or nothing.
  std::string suggestion(std::string_view name);

  Symbol& define_label(std::string_view name, Position position);
  Symbol& anonymous_label(Position position);
  // `1:`, and `1b` or `1f`.
  void define_local_label(int64_t number, Position position);
  Symbol& local_label(int64_t number, bool forward, std::string_view where);
  void assign(std::string_view name, const Term& term);
  // A constant that stays out of the object file.
  Symbol& predefine(std::string_view name, int64_t value);

  // These fold what they can.
  static Term term(Symbol& symbol);
  Term combine(Operator op, const Term& left, const Term& right);
  Term with_variant(const Term& term, Variant variant);
  Term settle(const Term& term) { return term.is_constant() ? term : settle_tree(term); }
  const Expression& tree(const Term& term);

  Value evaluate(const Expression& expression) { return as::evaluate(expression, evaluation_steps_); }
  Value evaluate(const Term& term) {
    return term.tree ? evaluate(*term.tree) : Value{.constant = term.value, .from_labels = term.from_labels};
  }
  // Throws SourceError, saying why, unless it is a number by now.
  int64_t number(const Term& term, std::string_view where = {}) {
    return term.is_constant() ? term.value : require_constant(evaluate(term), where);
  }

 private:
  struct LocalLabel {
    Symbol* previous = nullptr;
    Symbol* next = nullptr;
  };

  // Of the index, which is an open hash table: compiled code has many labels.
  struct Slot {
    uint32_t hash = 0;
    uint32_t number = 0;  // In symbols_, from 1.
  };

  // If the name is new, the slot has no number yet.
  Slot& slot(std::string_view name);
  Symbol& create(std::string_view name);
  Expression& create(Expression::Kind kind);
  void grow_index();
  Term settle_tree(const Term& term);

  std::pmr::monotonic_buffer_resource arena_;
  std::deque<Symbol> symbols_;
  std::vector<Slot> index_ = std::vector<Slot>(256);
  std::map<int64_t, LocalLabel> local_labels_;
  size_t indexed_count_ = 0;
  size_t tree_count_ = 0;
  size_t evaluation_steps_ = 0;
  size_t suggestions_left_ = 100;  // Each looks at every symbol.
};

}  // namespace gcn::as

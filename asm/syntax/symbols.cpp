#include "asm/syntax/symbols.hpp"

#include <algorithm>

#include "asm/source/limits.hpp"
#include "asm/source/source_error.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

Symbol& place_label(Symbol& symbol, Position position) {
  symbol.state = Symbol::State::label;
  symbol.section = position.section;
  symbol.value = position.offset;
  return symbol;
}

const Symbol* plain_symbol(const Term& term) {
  return term.tree != nullptr && term.tree->kind == Expression::Kind::symbol ? term.tree->symbol : nullptr;
}

}  // namespace

SymbolTable::Slot& SymbolTable::slot(std::string_view name) {
  const auto hash = static_cast<uint32_t>(std::hash<std::string_view>()(name));
  for (size_t at = hash;; ++at) {
    Slot& entry = index_[at & (index_.size() - 1)];
    if (entry.number == 0) entry.hash = hash;
    if (entry.hash == hash && (entry.number == 0 || symbols_[entry.number - 1].name == name)) return entry;
  }
}

void SymbolTable::grow_index() {
  std::vector<Slot> old(2 * index_.size());
  old.swap(index_);
  const size_t mask = index_.size() - 1;
  for (const Slot& entry : old) {
    if (entry.number == 0) continue;
    size_t at = entry.hash & mask;
    while (index_[at].number != 0) at = (at + 1) & mask;
    index_[at] = entry;
  }
}

Symbol* SymbolTable::find(std::string_view name) {
  const uint32_t number = slot(name).number;
  return number == 0 ? nullptr : &symbols_[number - 1];
}

Symbol& SymbolTable::create(std::string_view name) {
  if (symbols_.size() >= kMaxDeferred) give_up("there are more than {} symbols", kMaxDeferred);
  char* kept_name = static_cast<char*>(arena_.allocate(name.size() + 1, 1));
  std::copy(name.begin(), name.end(), kept_name);
  Symbol& symbol = symbols_.emplace_back();
  symbol.name = {kept_name, name.size()};
  symbol.reference.kind = Expression::Kind::symbol;
  symbol.reference.symbol = &symbol;
  return symbol;
}

Expression& SymbolTable::create(Expression::Kind kind) {
  if (++tree_count_ > kMaxDeferred) give_up("more than {} operations wait for a symbol", kMaxDeferred);
  return *new (arena_.allocate(sizeof(Expression), alignof(Expression))) Expression{.kind = kind};
}

Symbol& SymbolTable::operator[](std::string_view name) {
  Slot& entry = slot(name);
  if (entry.number != 0) return symbols_[entry.number - 1];
  Symbol& symbol = create(name);
  entry.number = symbols_.size();
  if (2 * ++indexed_count_ > index_.size()) grow_index();
  return symbol;
}

std::string SymbolTable::suggestion(std::string_view name) {
  if (suggestions_left_ == 0 || name.size() > 100) return "";
  --suggestions_left_;
  std::vector<std::string_view> names;
  for (const Symbol& symbol : symbols_) {
    if (symbol.is_defined() && !symbol.is_unlisted) names.push_back(symbol.name);
  }
  return did_you_mean(name, names);
}

Symbol& SymbolTable::define_label(std::string_view name, Position position) {
  Symbol& symbol = (*this)[name];
  if (symbol.is_defined()) {
    fail(name, "'{}' is already defined; in a macro or a repetition, use a local label such as '1:'", name);
  }
  return place_label(symbol, position);
}

Symbol& SymbolTable::anonymous_label(Position position) {
  Symbol& symbol = create(".");
  symbol.is_unlisted = true;
  return place_label(symbol, position);
}

void SymbolTable::define_local_label(int64_t number, Position position) {
  Symbol& symbol = place_label(local_label(number, true, {}), position);
  local_labels_[number] = {.previous = &symbol};
}

Symbol& SymbolTable::local_label(int64_t number, bool forward, std::string_view where) {
  LocalLabel& label = local_labels_[number];
  if (!forward && label.previous == nullptr) fail(where, "there is no label '{}:' before this line", number);
  if (forward && label.next == nullptr) {
    label.next = &create(fmt::format("{}f", number));
    label.next->is_unlisted = true;
  }
  return forward ? *label.next : *label.previous;
}

void SymbolTable::assign(std::string_view name, const Term& term) {
  Symbol* symbol = &(*this)[name];
  if (symbol->is_label() || symbol->state == Symbol::State::lds) {
    fail(name, "'{}' is a label, and cannot be given another value", name);
  }
  if (symbol->state == Symbol::State::formula || (symbol->is_defined() && !term.is_constant())) {
    // Earlier uses keep the old meaning.
    Symbol& old = *symbol;
    symbol = &create(name);
    slot(name).number = symbols_.size();
    symbol->binding = old.binding;
    old.is_unlisted = true;
  }
  symbol->from_labels = term.from_labels;
  symbol->state = Symbol::State::constant;
  symbol->value = term.value;
  if (term.is_constant()) return;
  symbol->state = Symbol::State::formula;
  symbol->formula = term.tree;
  try {
    evaluate(symbol->reference);
  } catch (const SourceError&) {
    symbol->state = Symbol::State::undefined;  // One message is enough for a cycle.
    throw;
  }
}

Symbol& SymbolTable::predefine(std::string_view name, int64_t value) {
  assign(name, constant_term(value));
  Symbol& symbol = *find(name);
  symbol.is_unlisted = true;
  return symbol;
}

Term SymbolTable::term(Symbol& symbol) {
  if (symbol.state == Symbol::State::constant) return {nullptr, symbol.value, symbol.from_labels};
  return {&symbol.reference, 0, false};
}

const Expression& SymbolTable::tree(const Term& term) {
  if (term.tree != nullptr) return *term.tree;
  Expression& leaf = create(Expression::Kind::constant);
  leaf.constant = term.value;
  leaf.from_labels = term.from_labels;
  return leaf;
}

Term SymbolTable::combine(Operator op, const Term& left, const Term& right) {
  if (left.is_constant() && right.is_constant()) {
    return {nullptr, apply_operator(op, left.value, right.value), left.from_labels || right.from_labels};
  }
  const Symbol *end = plain_symbol(left), *start = plain_symbol(right);
  if (op == Operator::subtract && end && start && end->shares_section_with(*start)) {
    return {nullptr, end->value - start->value, true};
  }
  Expression& node = create(Expression::Kind::binary);
  node.op = op;
  node.left = &tree(left);
  node.right = &tree(right);
  return {&node, 0, false};
}

Term SymbolTable::with_variant(const Term& term, Variant variant) {
  Expression& node = create(Expression::Kind::variant);
  node.variant = variant;
  node.left = &tree(term);
  return {&node, 0, false};
}

Term SymbolTable::settle_tree(const Term& term) {
  const Symbol* symbol = plain_symbol(term);
  if (symbol != nullptr && symbol->state != Symbol::State::formula) return term;
  const Value value = evaluate(term);
  return value.is_constant() ? Term{nullptr, value.constant, value.from_labels} : term;
}

}  // namespace gcn::as

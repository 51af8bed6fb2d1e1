#include "emu/check/source/source_facts.hpp"

namespace gcn::check {
namespace {

std::string own_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

SourceFacts::SourceFacts(const emu::Program& program) : program_(program) {
  for (const emu::AlignmentPromise& promise : program.facts().promises) {
    promises_[{{promise.line, promise.column, own_name(promise.file)}, promise.is_store}] = &promise;
  }
  for (const emu::SourcePosition& atomic : program.facts().atomics) {
    atomics_.emplace(atomic.line, atomic.column, own_name(atomic.file));
  }
  for (const emu::SourcePosition& copy : program.facts().copies)
    copies_.emplace(copy.line, copy.column, own_name(copy.file));
}

SourceFacts::Key SourceFacts::key_of(const isa::LineRow& row) const {
  return {row.line, row.column, own_name(program_.lines().files()[row.file].name)};
}

const emu::AlignmentPromise* SourceFacts::promise_at(const isa::LineRow* row, bool is_store) const {
  const auto found = row == nullptr ? promises_.end() : promises_.find({key_of(*row), is_store});
  return found == promises_.end() ? nullptr : found->second;
}

AccessMarks SourceFacts::access_at(uint64_t pc) const {
  const isa::LineRow* row = atomics_.empty() ? nullptr : program_.lines().row_at(pc);
  return {.is_atomic = row != nullptr && atomics_.contains(key_of(*row))};
}

bool SourceFacts::copies_structure(const isa::LineRow* row) const {
  return row != nullptr && copies_.contains(key_of(*row));
}

}  // namespace gcn::check

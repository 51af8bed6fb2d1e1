#include "emu/check/source/source_facts.hpp"

namespace gcn::check {
namespace {

std::string own_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

AccessMarks access_marks_of(const emu::Mark& label) {
  const bool is_atomic = label.kind == emu::MarkKind::atomic;
  return {.is_volatile = label.kind == emu::MarkKind::volatile_access,
          .is_atomic = is_atomic,
          .is_relaxed = is_atomic && !label.operands.empty() &&
                        label.operands[0].value == static_cast<uint32_t>(emu::MemoryOrder::relaxed),
          .is_copy = label.kind == emu::MarkKind::copy_access};
}

}  // namespace

std::optional<SourceFence> fence_of(const emu::Mark* mark) {
  if (mark == nullptr) return std::nullopt;
  const uint32_t flags =
      !mark->operands.empty() && mark->operands[0].is_constant ? mark->operands[0].value : ~0U;
  const auto as = [flags](SourceFence::Kind kind) {
    return SourceFence{kind, (flags & emu::kLocalFence) != 0, (flags & emu::kGlobalFence) != 0};
  };
  switch (mark->kind) {
    case emu::MarkKind::barrier:
    case emu::MarkKind::wait: return as(SourceFence::Kind::barrier);
    case emu::MarkKind::sub_group_barrier: return as(SourceFence::Kind::sub_group_barrier);
    case emu::MarkKind::fence: return as(SourceFence::Kind::fence);
    default: return std::nullopt;
  }
}

SourceFacts::SourceFacts(const emu::Program& program) : program_(program) {
  for (const emu::AlignmentPromise& promise : program.facts().promises) {
    promises_[{{promise.line, promise.column, own_name(promise.file)}, promise.is_store}] = &promise;
  }
  for (const emu::SourcePosition& atomic : program.facts().atomics) {
    atomics_.emplace(atomic.line, atomic.column, own_name(atomic.file));
  }
  for (const emu::SourcePosition& copy : program.facts().copies)
    copies_.emplace(copy.line, copy.column, own_name(copy.file));
  const emu::Mark* open = nullptr;
  for (const emu::Mark& mark : program.facts().marks) {
    if (!is_label(mark.kind)) continue;
    if (open != nullptr && mark.kind == emu::MarkKind::end && mark.address > open->address)
      enclosed_[mark.address] = {open->address, access_marks_of(*open)};
    open = mark.kind != emu::MarkKind::end ? &mark : nullptr;
  }
}

SourceFacts::Key SourceFacts::key_of(const isa::LineRow& row) const {
  return {row.line, row.column, own_name(program_.lines().files()[row.file].name)};
}

const emu::AlignmentPromise* SourceFacts::promise_at(const isa::LineRow* row, bool is_store) const {
  const auto found = row == nullptr ? promises_.end() : promises_.find({key_of(*row), is_store});
  return found == promises_.end() ? nullptr : found->second;
}

AccessMarks SourceFacts::access_at(uint64_t pc) const {
  if (has_marks()) {
    const auto access = enclosed_.upper_bound(pc);
    return access != enclosed_.end() && access->second.begin <= pc ? access->second.marks : AccessMarks{};
  }
  const isa::LineRow* row = atomics_.empty() ? nullptr : program_.lines().row_at(pc);
  return {.is_atomic = row != nullptr && atomics_.contains(key_of(*row))};
}

bool SourceFacts::copies_structure(const isa::LineRow* row) const {
  return row != nullptr && copies_.contains(key_of(*row));
}

}  // namespace gcn::check

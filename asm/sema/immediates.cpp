#include "asm/sema/immediates.hpp"

#include <algorithm>
#include <charconv>

#include "isa/codec/immediates.hpp"
#include "isa/support/text.hpp"

namespace gcn::as {
namespace {

using Bits = std::optional<int64_t>;
using isa::Immediate;

// A name from the list or, as the list may be incomplete, a number.
Bits read_name_or_number(Attempt& attempt, const Operand& written, isa::Names names, std::string_view what,
                         unsigned most) {
  if (find_name(names, written) || written.kind == Operand::Kind::symbolic) {
    return read_name(attempt, written, names, what);
  }
  return read_integer(attempt, written, what, 0, most);
}

using HwregParts = std::array<const Operand*, 3>;

// `{id: 1, offset: 0, size: 32}`, in any order.
std::optional<HwregParts> named_hwreg_parts(Attempt& attempt, const Operand& written) {
  constexpr std::array<std::string_view, 3> kKeys = {"id", "offset", "size"};
  HwregParts parts{};
  for (const Operand& part : written.children) {
    const size_t key = std::find(kKeys.begin(), kKeys.end(), to_lower(part.name)) - kKeys.begin();
    if (part.kind != Operand::Kind::named || key == kKeys.size() || parts[key]) {
      return attempt.refuse(part.text, "the fields are id, offset and size, each at most once");
    }
    parts[key] = &part.children[0];
  }
  return parts;
}

std::optional<HwregParts> hwreg_parts(Attempt& attempt, const Operand& written) {
  const std::span<const Operand> parts = written.children;
  if (written.kind == Operand::Kind::list) return named_hwreg_parts(attempt, written);
  if (parts.size() == 1) return HwregParts{&parts[0]};
  if (parts.size() == 3) return HwregParts{&parts[0], &parts[1], &parts[2]};
  return attempt.refuse(written.text, "write hwreg(REGISTER) or hwreg(REGISTER, FIRST_BIT, WIDTH)");
}

Bits read_hwreg(Attempt& attempt, const Operand& written) {
  if (!is_call(written, "hwreg") && written.kind != Operand::Kind::list) {
    return read_integer(attempt, written, "an operand other than hwreg(...)", 0, 0xffff);
  }
  const std::optional<HwregParts> parts = hwreg_parts(attempt, written);
  if (!parts) return std::nullopt;
  const auto [id_part, offset_part, width_part] = *parts;
  const Bits id =
      id_part ? read_name_or_number(attempt, *id_part, isa::kHardwareRegisterNames, "a hardware register", 63)
              : 0;
  const Bits offset = !id           ? id
                      : offset_part ? read_integer(attempt, *offset_part, "the first bit", 0, 31)
                                    : 0;
  const Bits width = !offset      ? offset
                     : width_part ? read_integer(attempt, *width_part, "the width", 1, 32)
                                  : 32;
  if (!width) return std::nullopt;
  return isa::HardwareField{static_cast<isa::HardwareRegister>(*id), unsigned(*offset), unsigned(*width)}
      .pack();
}

// A message that is given by name must have the operation and the stream that it takes.
bool check_message(Attempt& attempt, const Operand& written, const isa::Message& message) {
  const std::span<const Operand> parts = written.children;
  const isa::Names operations = message.operation_names();
  if (operations.empty() && parts.size() > 1)
    return attempt.fail(parts[1].text, "{} takes no operation", parts[0].text);
  if (operations.empty()) return true;
  if (parts.size() == 1 || isa::name_of(operations, attempt.target, message.operation).empty()) {
    return attempt.fail(written.text, "{} needs one of its operations, such as {}", parts[0].text,
                        operations[0].text);
  }
  return parts.size() < 3 || message.has_stream() ||
         attempt.fail(parts[2].text, "{} takes no stream", parts[1].text);
}

Bits read_sendmsg(Attempt& attempt, const Operand& written) {
  if (!is_call(written, "sendmsg"))
    return read_integer(attempt, written, "an operand other than sendmsg(...)", 0, 0xffff);
  const std::span<const Operand> parts = written.children;
  if (parts.empty() || parts.size() > 3)
    return attempt.refuse(written.text, "write sendmsg(MESSAGE[, OPERATION[, STREAM]])");
  const Bits id = read_name_or_number(attempt, parts[0], isa::kMessageNames, "a message", 15);
  if (!id) return std::nullopt;
  isa::Message message = {.id = static_cast<unsigned>(*id)};
  // Any message but MSG_SYSMSG may be written with the names of the geometry operations.
  const isa::Names operations =
      isa::Message{message.id == isa::Message::kSystem ? message.id : isa::Message::kGeometryDone}
          .operation_names();
  const Bits operation = parts.size() < 2 ? 0
                                          : read_name_or_number(attempt, parts[1], operations,
                                                                "an operation of this message", 7);
  const Bits stream = !operation         ? operation
                      : parts.size() < 3 ? 0
                                         : read_integer(attempt, parts[2], "the stream", 0, 3);
  if (!stream) return std::nullopt;
  message.operation = *operation;
  message.stream = *stream;
  if (find_name(isa::kMessageNames, parts[0]) && !check_message(attempt, written, message))
    return std::nullopt;
  return message.pack();
}

Bits read_gpr_idx(Attempt& attempt, const Operand& written) {
  if (!is_call(written, "gpr_idx"))
    return read_integer(attempt, written, "an operand other than gpr_idx(...)", 0, 15);
  unsigned modes = 0;
  for (const Operand& part : written.children) {
    const std::optional<unsigned> mode =
        read_name(attempt, part, isa::kIndexModeNames, "an operand to index");
    if (!mode) return std::nullopt;
    if (modes & *mode) return attempt.refuse(part.text, "{} is named twice", part.text);
    modes |= *mode;
  }
  return modes;
}

Bits read_branch(Attempt& attempt, const Operand& written) {
  if (written.kind != Operand::Kind::symbolic || written.negated || written.absolute) {
    return read_integer(attempt, written, "a branch offset that is not a label", INT16_MIN, UINT16_MAX);
  }
  attempt.fixup = OperandFixup::branch;
  attempt.unresolved = &written;
  return 0;
}

Bits read_truncated(Attempt& attempt, const Operand& written, unsigned bits) {
  const Bits value = read_integer(attempt, written, "this operand");
  return value ? Bits(truncate(attempt, written, "this operand", *value, bits)) : value;
}

Bits read_plain_number(Attempt& attempt, const Operand& written) {
  const Bits value = read_truncated(attempt, written, 16);
  const int longest_nop = attempt.target.hazards.longest_nop - 1;
  if (value && attempt.operation.op == isa::Op::s_nop && *value > longest_nop) {
    attempt.warn(written.text, "s_nop counts only up to {} on {}; use several", longest_nop,
                 attempt.generation());
  }
  return value;
}

Bits read_immediate(Attempt& attempt, const Operand& written) {
  switch (attempt.operation.immediate) {
    case Immediate::hwreg: return read_hwreg(attempt, written);
    case Immediate::sendmsg: return read_sendmsg(attempt, written);
    case Immediate::gpr_idx: return read_gpr_idx(attempt, written);
    case Immediate::branch: return read_branch(attempt, written);
    case Immediate::probe: return read_truncated(attempt, written, 7);
    case Immediate::signed_source:
      return read_integer(attempt, written, "a 16-bit constant", INT16_MIN, UINT16_MAX);
    case Immediate::unsigned_source:
    case Immediate::optional_number:
      return read_integer(attempt, written, "an unsigned 16-bit constant", 0, UINT16_MAX);
    default: return read_plain_number(attempt, written);
  }
}

bool bind_wait_count(Attempt& attempt, const Operand& written, isa::WaitCounts& counts) {
  constexpr std::string_view kSaturating = "_sat";
  std::string_view name = written.name;
  const bool saturates = name.size() > kSaturating.size() &&
                         equals_ignoring_case(name.substr(name.size() - kSaturating.size()), kSaturating);
  if (saturates) name.remove_suffix(kSaturating.size());
  const auto counter = equals_ignoring_case(name, "vmcnt")     ? &isa::WaitCounts::vm
                       : equals_ignoring_case(name, "lgkmcnt") ? &isa::WaitCounts::lgkm
                       : equals_ignoring_case(name, "expcnt")  ? &isa::WaitCounts::exp
                                                               : nullptr;
  if (written.kind != Operand::Kind::call || !counter || written.children.size() != 1 || written.negated) {
    return attempt.fail(written.text, "expected vmcnt(N), lgkmcnt(N) or expcnt(N)");
  }
  const unsigned limit = isa::WaitCounts::limits(attempt.target).*counter;
  const Bits count = saturates ? read_integer(attempt, written.children[0], name)
                               : read_integer(attempt, written.children[0], name, 0, limit);
  if (count) counts.*counter = std::min<uint64_t>(*count, limit);
  return count.has_value();
}

// The number that `word` has after `prefix`.
std::optional<unsigned> number_after(std::string_view word, std::string_view prefix) {
  if (!equals_ignoring_case(word.substr(0, prefix.size()), prefix)) return std::nullopt;
  unsigned number = 0;
  const char* end = word.data() + word.size();
  const auto result = std::from_chars(word.data() + prefix.size(), end, number);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

std::pair<int64_t, int64_t> scalar_offset_range(const Attempt& attempt) {
  constexpr int64_t kMebibyte = 1 << 20;
  switch (attempt.target.generation) {
    case isa::Generation::gfx6: return {0, UINT8_MAX};
    case isa::Generation::gfx7: return {0, UINT32_MAX};
    case isa::Generation::gfx8: return {0, kMebibyte - 1};
    default: return {attempt.operation.memory.descriptor ? 0 : -kMebibyte, kMebibyte - 1};
  }
}

}  // namespace

bool bind_immediate(Attempt& attempt, const Operand& written) {
  const Bits bits = read_immediate(attempt, written);
  attempt.instruction.immediate = bits.value_or(0);
  return bits.has_value();
}

bool bind_wait_counts(Attempt& attempt, std::span<const Operand> written) {
  if (written.size() == 1 && written[0].kind == Operand::Kind::integer)
    return bind_immediate(attempt, written[0]);
  isa::WaitCounts counts = isa::WaitCounts::limits(attempt.target);
  for (const Operand& counter : written) {
    if (!bind_wait_count(attempt, counter, counts)) return false;
  }
  attempt.instruction.immediate = counts.pack();
  return true;
}

bool bind_scalar_offset(Attempt& attempt, const Operand& written) {
  const unsigned unit = isa::scalar_offset_unit(attempt.target);
  const auto [least, most] = scalar_offset_range(attempt);
  const Bits offset =
      read_integer(attempt, written, unit == 1 ? "the offset in bytes" : "the offset in dwords", least, most);
  attempt.instruction.offset = offset.value_or(0) * unit;
  return offset.has_value();
}

bool bind_attribute(Attempt& attempt, const Operand& written) {
  const std::string_view word = word_of(written);
  const size_t dot = word.find('.');
  const std::optional<unsigned> number = number_after(word.substr(0, dot), "attr");
  const size_t channel = number && dot + 2 == word.size() ? isa::kChannelLetters.find(to_lower(word.back()))
                                                          : std::string_view::npos;
  if (channel == std::string_view::npos || *number > isa::kLastAttribute) {
    return attempt.fail(written.text, "expected an attribute, from attr0.x to attr{}.w", isa::kLastAttribute);
  }
  attempt.instruction.interpolation.attribute = *number;
  attempt.instruction.interpolation.channel = channel;
  return true;
}

bool bind_interpolant(Attempt& attempt, const Operand& written) {
  const std::optional<unsigned> value = read_name(attempt, written, isa::kInterpolantNames, "a parameter");
  attempt.instruction.src[0] = {.kind = isa::OperandKind::literal, .literal = value.value_or(0)};
  return value.has_value();
}

bool bind_export_target(Attempt& attempt, const Operand& written) {
  const std::string_view word = word_of(written);
  for (const isa::NameRun& run : isa::kExportTargets) {
    const std::optional<unsigned> number = number_after(word, run.text);
    if (run.count == 0 ? equals_ignoring_case(word, run.text) : number && *number < run.count) {
      attempt.instruction.exp.target = run.first_value + number.value_or(0);
      return true;
    }
  }
  return attempt.fail(
      written.text,
      "expected an export target: mrt0 to mrt7, mrtz, null, pos0 to pos3, or param0 to param31");
}

}  // namespace gcn::as

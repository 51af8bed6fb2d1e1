#include "isa/codec/print_packed.hpp"

#include <bit>

#include "isa/codec/immediates.hpp"
#include "isa/codec/names.hpp"

namespace gcn::isa {
namespace {

void print_quad(TextWriter& out, unsigned bits) {
  out << (bits & 3) << ',' << (bits >> 2 & 3) << ',' << (bits >> 4 & 3) << ',' << (bits >> 6 & 3);
}

// Some masks mean the same as others, and no pattern assembles to those.
bool has_pattern(SwizzleMasks masks) { return !(masks.keep & masks.set) && !(masks.flip & ~masks.keep); }

void print_swizzle_masks(TextWriter& out, SwizzleMasks masks) {
  const bool only_flips = masks.keep == SwizzleMasks::kAll && masks.flip != 0;
  const unsigned group = SwizzleMasks::kAll - masks.keep + 1;
  if (only_flips && std::has_single_bit(masks.flip)) {
    out << "SWAP," << masks.flip;
  } else if (only_flips && std::has_single_bit(masks.flip + 1)) {
    out << "REVERSE," << masks.flip + 1;
  } else if (group > 1 && std::has_single_bit(group) && masks.flip == 0) {
    out << "BROADCAST," << group << ',' << masks.set;
  } else {
    out << "BITMASK_PERM,\"";
    for (unsigned bit = 16; bit != 0; bit >>= 1) {
      out << (masks.keep & bit ? (masks.flip & bit ? 'i' : 'p') : (masks.set & bit ? '1' : '0'));
    }
    out << '"';
  }
}

}  // namespace

void print_hwreg(TextWriter& out, const Target& target, uint16_t bits) {
  const HardwareField field = HardwareField::unpack(bits);
  const auto id = static_cast<unsigned>(field.id);
  const std::string_view name = name_of(kHardwareRegisterNames, target, id);
  out << "hwreg(";
  name.empty() ? out << id : out << name;
  if (field.offset != 0 || field.width != 32) out << ", " << field.offset << ", " << field.width;
  out << ')';
}

void print_sendmsg(TextWriter& out, const Target& target, uint16_t bits) {
  const Message message = Message::unpack(bits);
  const std::string_view name = name_of(kMessageNames, target, message.id);
  const std::string_view operation = name_of(message.operation_names(), target, message.operation);
  const bool operation_fits = message.operation_names().empty() ? message.operation == 0 : !operation.empty();
  if (message.pack() != bits) {
    out << bits;
  } else if (name.empty() || !operation_fits || (message.stream != 0 && !message.has_stream())) {
    out << "sendmsg(" << message.id << ", " << message.operation << ", " << message.stream << ')';
  } else {
    out << "sendmsg(" << name;
    if (!operation.empty()) out << ", " << operation;
    if (message.has_stream()) out << ", " << message.stream;
    out << ')';
  }
}

void print_waitcnt(TextWriter& out, const Target& target, uint16_t bits) {
  const WaitCounts counts = WaitCounts::unpack(target, bits);
  const WaitCounts limits = WaitCounts::limits(target);
  if (counts.pack() != bits) {
    out << Hex{bits};
    return;
  }
  bool first = true;
  const auto print_counter = [&](std::string_view name, unsigned count, unsigned limit) {
    if (count == limit && bits != limits.pack()) return;
    if (!first) out << ' ';
    out << name << '(' << count << ')';
    first = false;
  };
  print_counter("vmcnt", counts.vm, limits.vm);
  print_counter("expcnt", counts.exp, limits.exp);
  print_counter("lgkmcnt", counts.lgkm, limits.lgkm);
}

void print_gpr_idx(TextWriter& out, uint16_t bits) {
  if (bits >> kIndexModeNames.size() != 0) {
    out << Hex{bits};
    return;
  }
  out << "gpr_idx(";
  for (const Name& mode : kIndexModeNames) {
    if (bits & mode.value) out << (bits & (mode.value - 1) ? "," : "") << mode.text;
  }
  out << ')';
}

void print_swizzle(TextWriter& out, const Target& target, uint16_t bits) {
  if ((bits & 0xff00) == SwizzleMasks::kQuadMode) {
    print_quad(out << "swizzle(QUAD_PERM,", bits);
    out << ')';
  } else if (target.swizzle_rotates && (bits & ~SwizzleMasks::kAll) == SwizzleMasks::kFftMode) {
    out << "swizzle(FFT," << (bits & SwizzleMasks::kAll) << ')';
  } else if (target.swizzle_rotates && (bits & 0xf81f) == SwizzleMasks::kRotateMode) {
    out << "swizzle(ROTATE," << (bits >> 10 & 1) << ',' << (bits >> 5 & SwizzleMasks::kAll) << ')';
  } else if (bits < SwizzleMasks::kQuadMode && has_pattern(SwizzleMasks::unpack(bits))) {
    print_swizzle_masks(out << "swizzle(", SwizzleMasks::unpack(bits));
    out << ')';
  } else {
    out << bits;
  }
}

void print_dpp_control(TextWriter& out, uint16_t bits) {
  if (const NameRun* run = find_run(kDppControls, bits)) {
    out << run->text;
    if (run->count != 0) out << ':' << run->number_of(bits);
  } else {
    print_quad(out << "quad_perm:[", bits);
    out << ']';
  }
}

}  // namespace gcn::isa

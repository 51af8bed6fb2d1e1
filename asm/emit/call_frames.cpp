#include "asm/emit/call_frames.hpp"

#include <dwarf.h>

#include "isa/support/bytes.hpp"

namespace gcn::as {
namespace {

constexpr uint8_t kReturnAddressColumn = 16;
constexpr uint8_t kFactor = CallFrames::kAlignment;
constexpr uint8_t kEhFrameCie[] = {
    0, 0, 0, 0, 1, 'z', 'R', 0, kFactor, kFactor, kReturnAddressColumn, 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4};
constexpr uint8_t kDebugFrameCie[] = {
    0xff, 0xff, 0xff, 0xff, 4, 0, 8, 0, kFactor, kFactor, kReturnAddressColumn};

}  // namespace

void CallFrames::open() {
  if (is_open_) fail({}, "the last '.cfi_startproc' has no '.cfi_endproc'");
  frames_.push_back({sections_.here()});
  is_open_ = true;
}

uint32_t CallFrames::size_so_far() {
  if (!is_open_) fail({}, "this must be between '.cfi_startproc' and '.cfi_endproc'");
  return sections_[frames_.back().start.section].bytes.size() - frames_.back().start.offset;
}

CallFrames::Entry& CallFrames::advance() {
  const uint32_t size = size_so_far();
  Entry& frame = frames_.back();
  if (const uint32_t step = (size - frame.size) / kAlignment) {
    frame.rules.push_back(DW_CFA_advance_loc4);
    append_bytes(frame.rules, step);
    frame.size += step * kAlignment;
  }
  return frame;
}

void CallFrames::close() {
  const uint32_t size = size_so_far();
  frames_.back().size = size;
  is_open_ = false;
}

void CallFrames::end_entry(Position start, unsigned alignment) {
  sections_.align(alignment);  // Zeros are DW_CFA_nop.
  sections_.end_record(start);
}

void CallFrames::write_table(bool is_eh_frame) {
  const unsigned address_size = is_eh_frame ? 4 : 8;
  sections_.select(sections_.find_or_add(is_eh_frame ? Section{.name = ".eh_frame", .flags = SHF_ALLOC}
                                                     : Section{.name = ".debug_frame"}));
  sections_.align(8);
  const Position common = sections_.begin_record();
  is_eh_frame ? sections_.append(kEhFrameCie) : sections_.append(kDebugFrameCie);
  end_entry(common, address_size);

  for (const Entry& frame : frames_) {
    const Position entry = sections_.begin_record();
    if (is_eh_frame) {
      sections_.append_integer(sections_.here().offset - common.offset, 4);
      const Term start = SymbolTable::term(symbols_.anonymous_label(frame.start));
      const Term here = SymbolTable::term(symbols_.anonymous_label(sections_.here()));
      fixups_.append(symbols_.combine(Operator::subtract, start, here), address_size);
    } else {
      fixups_.append_address(common, 4);
      fixups_.append_address(frame.start, address_size);
    }
    sections_.append_integer(frame.size, address_size);
    if (is_eh_frame) sections_.append_integer(0, 1);  // No augmentation data.
    sections_.append(frame.rules);
    end_entry(entry, &frame == &frames_.back() ? 8 : address_size);
  }
}

void CallFrames::write() {
  if (frames_.empty()) return;
  if (wants_eh_frame) write_table(true);
  if (wants_debug_frame) write_table(false);
}

}  // namespace gcn::as

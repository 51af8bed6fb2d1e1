#include "asm/listing/part_writer.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "asm/emit/sections.hpp"
#include "asm/emit/unused_bit.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/instruction_set.hpp"
#include "isa/object/version2.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::listing {
namespace {

using isa::Instruction;

constexpr size_t kBytesPerLine = 16;
constexpr size_t kCommentColumn = 56;
constexpr std::string_view kUnfollowedAddress =
    "\t; Distances from this address are plain numbers: adjust them if the code moves.\n";

void append_hex(std::string& out, uint64_t value, unsigned digits) {
  char text[16];
  for (unsigned i = digits; i-- > 0; value >>= 4) text[i] = "0123456789abcdef"[value & 15];
  out.append(text, digits);
}

void write_strings(std::span<const uint8_t> bytes, Output& out) {
  while (!bytes.empty()) {
    const size_t length = std::find(bytes.begin(), bytes.end(), 0) - bytes.begin();
    out.text += length < bytes.size() ? "\t.asciz \"" : "\t.ascii \"";
    for (const uint8_t byte : bytes.first(length)) {
      const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
      is_plain ? out.text += static_cast<char>(byte) : out.text += fmt::format("\\{:03o}", byte);
    }
    out.text += "\"\n";
    out.flush_if_full();
    bytes = bytes.subspan(std::min(length + 1, bytes.size()));
  }
}

// An expression can stand for a literal only where that is one plain 32-bit source.
bool takes_expression(const isa::Target& target, const Instruction& instruction) {
  unsigned literals = 0;
  bool is_plain = false;
  for (const isa::Parameter& parameter :
       isa::InstructionSet::of(target).variant_of(instruction).parameters()) {
    const isa::Operand& operand = instruction[parameter.slot];
    if (operand.kind != isa::OperandKind::literal) continue;
    ++literals;
    is_plain =
        parameter.accepts.inline_constant && operand.type >= isa::Type::b32 && operand.type <= isa::Type::f32;
  }
  return literals == 1 && is_plain;
}

class PartWriter {
 public:
  PartWriter(const Outline& outline, const Part& part, const Options& options, Output& out)
      : outline_(outline),
        part_(part),
        target_(*options.target),
        show_encoding_(options.show_encoding),
        out_(out),
        text_(out.text),
        mark_(part.marks.begin()),
        field_(part.fields.begin()) {}

  void write() {
    for (write_marks(1); offset_ < part_.size(); write_marks(1)) {
      const bool is_code = offset_ / 4 < part_.words.size() && !part_.is_in_table(offset_);
      if (next_field() == offset_) {
        write_field();
      } else if (is_code && offset_ % 4 == 0 && next_stop() >= offset_ + 4) {
        write_code();
      } else {
        write_data(std::min(next_stop(), is_code ? round_up(offset_ + 1, 4) : end_of_table()));
      }
      out_.flush_if_full();
    }
  }

 private:
  uint64_t next_mark() const { return mark_ == part_.marks.end() ? part_.size() : mark_->offset; }
  uint64_t next_field() const { return field_ == part_.fields.end() ? part_.size() : field_->first; }
  uint64_t next_stop() const { return std::min(next_mark(), next_field()); }
  uint64_t end_of_table() const {
    return part_.is_in_table(offset_) ? std::prev(part_.tables.upper_bound(offset_))->second : part_.size();
  }

  // Those of the next `width` bytes.
  void write_marks(unsigned width) {
    for (; mark_ != part_.marks.end() && mark_->offset < offset_ + width; ++mark_) write_mark(*mark_);
  }

  void write_mark(const Mark& mark) {
    const uint64_t ahead = mark.offset - offset_;
    switch (mark.kind) {
      case Mark::Kind::symbol_end:
        text_.append("\t.size ").append(mark.symbol->name).append(", .-").append(mark.symbol->name);
        text_ += ahead == 0 ? "\n" : fmt::format("+{}\n", ahead);
        return;
      case Mark::Kind::alignment:
        if (ahead == 0) text_ += fmt::format("\t.p2align {}\n", mark.power);
        return;
      case Mark::Kind::symbol:
        declare(*mark.symbol);
        text_ += mark.symbol->name;
        break;
      default: text_ += outline_.label_name(part_, mark.offset, mark.kind);
    }
    if (ahead != 0) {
      text_ += fmt::format(" = .+{}\n", ahead);
    } else {
      text_ += mark.kind == Mark::Kind::origin ? ":" : ":\n";
    }
  }

  void declare(const Symbol& symbol) {
    const isa::ElfSymbol& elf = symbol.elf;
    if (elf.type != STT_NOTYPE) text_ += '\n';
    write_linkage(symbol, text_);
    if (elf.type == STT_FUNC || elf.type == STT_OBJECT) {
      text_.append("\t.type ")
          .append(symbol.name)
          .append(elf.type == STT_FUNC ? ",@function\n" : ",@object\n");
    }
    if (elf.type == isa::v2::kKernelSymbolType)
      text_.append("\t.amdgpu_hsa_kernel ").append(symbol.name) += '\n';
    const bool has_end_mark = part_.is_code() && elf.size <= part_.size() - symbol.offset;
    if (elf.size != 0 && !has_end_mark) text_ += fmt::format("\t.size {}, {}\n", symbol.name, elf.size);
  }

  void write_field() {
    const Field& field = (field_++)->second;
    const unsigned width = field.lines.empty() ? 4 : field.width;
    write_marks(width);
    if (field.lines.empty()) {
      write_instruction(*decode(target_, std::span(part_.words).subspan(offset_ / 4)), {field.operand, {}});
    } else {
      text_ += field.lines;
      offset_ += width;
    }
  }

  // Where the fill starts that the alignment at `stop` puts back by itself.
  uint64_t start_of_padding(uint64_t stop, bool is_code) const {
    auto mark = mark_;
    if (next_mark() != stop || mark == part_.marks.end() || mark->kind != Mark::Kind::alignment) return stop;
    while (std::next(mark) != part_.marks.end() && std::next(mark)->offset == stop &&
           std::next(mark)->kind == Mark::Kind::alignment) {
      ++mark;
    }
    const uint64_t step = is_code ? 4 : 1,
                   lowest = std::max(offset_, stop - (uint64_t{1} << mark->power) + step);
    while (stop > lowest && (is_code ? part_.words[stop / 4 - 1] == as::kNop : part_.bytes[stop - 1] == 0)) {
      stop -= step;
    }
    return stop;
  }

  void write_data(uint64_t stop) {
    if (part_.bytes.empty()) {
      text_ += fmt::format("\t.zero {}\n", stop - offset_);
    } else {
      const uint64_t end = part_.is_code() ? stop : start_of_padding(stop, false);
      const bool is_text = (part_.section.flags & SHF_STRINGS) != 0 && part_.section.entry_size == 1;
      (is_text ? write_strings : write_numbers)(part_.bytes.subspan(offset_, end - offset_), out_);
    }
    offset_ = stop;
  }

  void write_code() {
    const auto table = part_.tables.upper_bound(offset_);
    const uint64_t stop = std::min(next_stop(), table == part_.tables.end() ? part_.size() : table->first);
    if (stop < offset_ + 4) return write_data(stop);
    const uint64_t end = start_of_padding(stop, true);
    while (offset_ + 4 <= end) {
      write_next(stop);
      out_.flush_if_full();
    }
    if (end != stop) offset_ = stop;
  }

  void write_next(uint64_t stop) {
    const std::span<const uint32_t> words = std::span(part_.words).subspan(offset_ / 4);
    const std::optional<LineCache::Line> known = out_.lines.find(words);
    if (known && offset_ + uint64_t{4} * known->word_count <= stop) {
      text_ += known->text;
      offset_ += uint64_t{4} * known->word_count;
      return;
    }
    const std::optional<Instruction> instruction = decode(target_, words);
    if (!instruction) return write_words(1, nullptr);
    if (offset_ + instruction->size > stop) {
      if (!has_symbolic_literal(*instruction, words)) return write_words(1, nullptr);
      return write_instruction(*instruction, {{}, (field_++)->second.operand});
    }
    if (as::has_unused_bit(*instruction)) return write_packed(*instruction, words);
    if (!reassembles(target_, *instruction, words)) return write_words(instruction->size / 4, &*instruction);
    if (isa::operation(instruction->op).immediate == isa::Immediate::branch) {
      return write_instruction(*instruction, {branch_label(branch_target(*instruction, offset_)), {}});
    }
    if (instruction->op == isa::Op::s_getpc_b64) {
      if (!has_origin_label()) text_ += kUnfollowedAddress;
      return write_instruction(*instruction, {});
    }
    const size_t start = text_.size();
    write_instruction(*instruction, {});
    // What v_mfma_ld_scale_b32 means depends on the words after it.
    const bool stands_alone = instruction->size <= 8 && instruction->op != isa::Op::v_mfma_ld_scale_b32;
    if (!show_encoding_ && stands_alone && out_.register_names.empty())
      out_.lines.add(words.first(instruction->size / 4), std::string_view(text_).substr(start));
  }

  void write_packed(const Instruction& instruction, std::span<const uint32_t> words) {
    const std::array usual_words{words[0] | as::kUnusedBit, words[1]};
    const std::optional<Instruction> usual = decode(target_, usual_words);
    if (!usual || !reassembles(target_, *usual, usual_words))
      return write_words(instruction.size / 4, &instruction);
    const bool is_clear = words[0] != usual_words[0];
    if (std::exchange(out_.clears_unused_bit, is_clear) != is_clear)
      text_ += fmt::format("\t.set {}, {:d}\n", as::kUnusedBitSymbol, !is_clear);
    write_instruction(*usual, {});
  }

  bool has_origin_label() const {
    return mark_ != part_.marks.begin() && mark_[-1].offset == offset_ &&
           mark_[-1].kind == Mark::Kind::origin;
  }

  bool has_symbolic_literal(const Instruction& instruction, std::span<const uint32_t> words) const {
    return field_ != part_.fields.end() && field_->first == offset_ + 4 && field_->second.width == 4 &&
           !field_->second.operand.empty() && next_mark() >= offset_ + 8 &&
           takes_expression(target_, instruction) && reassembles(target_, instruction, words, true);
  }

  // Empty if there is none.
  std::string branch_label(uint64_t offset) const {
    if (const Symbol* symbol = outline_.branch_symbol(part_, offset)) return symbol->name;
    const bool exists =
        std::binary_search(part_.marks.begin(), part_.marks.end(), Mark{offset, Mark::Kind::label});
    return exists ? outline_.label_name(part_, offset) : std::string();
  }

  void update_register_names() {
    const uint64_t address = part_.section.address + offset_;
    const isa::NamesInForce before = std::exchange(out_.names_in_force, out_.register_names.at(address));
    for (const isa::RegisterName* name : before) {
      if (out_.names_in_force.find(name->name) == nullptr) text_ += fmt::format("\t.unreg {}\n", name->name);
    }
    for (const isa::RegisterName* name : out_.names_in_force) {
      if (before.find(name->name) != name)
        text_ += fmt::format("\t.reg {}, {}\n", name->name, name->registers());
    }
    next_change_of_names_ = out_.register_names.next_change(address);
  }

  void write_instruction(const Instruction& instruction, const isa::Symbolic& symbolic) {
    if (part_.section.address + offset_ >= next_change_of_names_) update_register_names();
    const size_t start = text_.size();
    text_ += '\t';
    print(target_, instruction, text_, symbolic);
    if (!out_.names_in_force.empty())
      text_.replace(start, text_.npos, out_.names_in_force.apply_to(text_.substr(start)));
    end_line(start, instruction.size / 4);
  }

  // `meaning` is what the hardware takes the words for, if anything.
  void write_words(unsigned count, const Instruction* meaning) {
    const size_t start = text_.size();
    for (unsigned i = 0; i < count; ++i) {
      append_hex(text_ += i == 0 ? "\t.long 0x" : ", 0x", part_.words[offset_ / 4 + i], 8);
    }
    if (meaning != nullptr) print(target_, *meaning, text_ += " ; ");
    end_line(start, count);
  }

  void end_line(size_t start, unsigned word_count) {
    if (show_encoding_) {
      text_.resize(std::max(text_.size(), start + kCommentColumn), ' ');
      append_hex(text_ += " ; ", part_.section.address + offset_, 8);
      text_ += ':';
      for (unsigned i = 0; i < word_count; ++i) append_hex(text_ += ' ', part_.words[offset_ / 4 + i], 8);
    }
    text_ += '\n';
    offset_ += uint64_t{4} * word_count;
  }

  const Outline& outline_;
  const Part& part_;
  const isa::Target& target_;
  const bool show_encoding_;
  Output& out_;
  std::string& text_;
  uint64_t offset_ = 0;
  uint64_t next_change_of_names_ = 0;
  std::vector<Mark>::const_iterator mark_;
  std::map<uint64_t, Field>::const_iterator field_;
};

}  // namespace

void write_part(const Outline& outline, const Part& part, const Options& options, Output& out) {
  PartWriter(outline, part, options, out).write();
}

void write_numbers(std::span<const uint8_t> bytes, Output& out) {
  while (!bytes.empty()) {
    const size_t zeros = (std::find_if(bytes.begin(), bytes.end(), std::identity()) - bytes.begin()) / 4 * 4;
    const size_t width = bytes.size() < 4 ? 1 : 4;
    const size_t count =
        zeros >= kBytesPerLine ? zeros : std::min(bytes.size() / width * width, kBytesPerLine);
    if (zeros >= kBytesPerLine) {
      out.text += fmt::format("\t.zero {}", count);
    } else {
      out.text += width == 1 ? "\t.byte" : "\t.long";
      for (size_t i = 0; i < count; i += width) {
        out.text += i == 0 ? " 0x" : ", 0x";
        append_hex(out.text, width == 1 ? bytes[i] : load_bytes<uint32_t>(&bytes[i]), 2 * width);
      }
    }
    out.text += '\n';
    out.flush_if_full();
    bytes = bytes.subspan(count);
  }
}

void write_linkage(const Symbol& symbol, std::string& out) {
  constexpr std::string_view kVisibilities[] = {"", "\t.internal ", "\t.hidden ", "\t.protected "};
  const isa::ElfSymbol& elf = symbol.elf;
  if (elf.binding != STB_LOCAL) {
    out.append(elf.binding == STB_WEAK ? "\t.weak " : "\t.globl ").append(symbol.name) += '\n';
  }
  if (elf.visibility != STV_DEFAULT) out.append(kVisibilities[elf.visibility]).append(symbol.name) += '\n';
}

}  // namespace gcn::listing

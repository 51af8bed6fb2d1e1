#include "asm/listing/references.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "asm/listing/code_scan.hpp"
#include "isa/codec/codec.hpp"
#include "isa/codec/constants.hpp"
#include "isa/codec/variant.hpp"
#include "isa/support/error.hpp"

namespace gcn::listing {
namespace {

using isa::RelocationType;

std::string_view suffix_of(RelocationType type) {
  switch (type) {
    case RelocationType::abs32_lo: return "@abs32@lo";
    case RelocationType::abs32_hi: return "@abs32@hi";
    case RelocationType::rel32_lo: return "@rel32@lo";
    case RelocationType::rel32_hi: return "@rel32@hi";
    case RelocationType::gotpcrel: return "@gotpcrel";
    case RelocationType::gotpcrel32_lo: return "@gotpcrel32@lo";
    case RelocationType::gotpcrel32_hi: return "@gotpcrel32@hi";
    default: return {};
  }
}

// A damaged file may hold any addend, so sums wrap.
std::string plus(uint64_t addend) {
  return addend == 0 ? "" : fmt::format("{:+}", static_cast<int64_t>(addend));
}

Field data_field(unsigned width, const std::string& expression, std::string operand) {
  return {width, fmt::format("\t{} {}\n", width == 8 ? ".quad" : ".long", expression), std::move(operand)};
}

// The distance to `reference` from the end of an s_getpc_b64.
Field pc_relative_field(const Reference& reference, RelocationType type, const std::string& origin) {
  const std::string text =
      fmt::format("{}{}{}-({}+4)", reference.name, suffix_of(type), plus(reference.addend), origin);
  return data_field(4, text, text);
}

Field plain_field(const Reference& reference, RelocationType type) {
  const unsigned width = isa::relocation_width(type);
  const std::string text = reference.name + std::string(suffix_of(type)) + plus(reference.addend);
  if (type == RelocationType::rel16) return {width, "", text};
  if (!suffix_of(type).empty()) return data_field(width, text, text);
  // In an instruction, a bare symbol is relative, and `.` is four bytes before the literal.
  const std::string operand = reference.name + plus(reference.addend - uint64_t{4}) + "-.";
  return data_field(width, is_pc_relative(type) ? text + "-." : text,
                    type == RelocationType::rel32 ? operand : "");
}

class Resolver {
 public:
  Resolver(Outline& outline, const isa::Target& target, const isa::ElfFile* elf)
      : outline_(outline), target_(target), elf_(elf), is_linked_(elf == nullptr || elf->is_linked) {}

  void resolve() {
    std::vector<std::pair<Part*, CodeScan>> scans;
    for (Part& part : outline_.parts()) {
      if (part.is_code()) scans.emplace_back(&part, scan_code(target_, part));
    }
    for (const auto& [part, scan] : scans) {
      for (const PcSum& sum : scan.sums) {
        sums_[{part, sum.low}] = &sum;
        if (sum.high) sums_[{part, *sum.high}] = &sum;
      }
    }
    if (elf_ != nullptr) {
      for (const isa::ElfRelocation& relocation : elf_->relocations) add_relocation(relocation);
    }
    for (const auto& [part, scan] : scans) {
      for (const PcSum& sum : scan.sums) add_sum(*part, sum);
    }
    for (const auto& [part, scan] : scans) {
      add_tables(*part, scan.branches);
      add_branch_labels(*part, scan.branches);
    }
  }

 private:
  [[noreturn]] void refuse(const isa::ElfRelocation& relocation, std::string_view why) const {
    throw InputError(fmt::format("the relocation at {}+{:#x} {}", elf_->sections[relocation.section].name,
                                 relocation.offset, why));
  }

  Reference target_of(const isa::ElfRelocation& relocation, int64_t addend, bool is_data) {
    const Symbol& symbol = outline_.symbols()[relocation.symbol];
    std::optional<Place> place;
    if (relocation.type == RelocationType::relative64) {
      place = outline_.place_of(addend);
    } else if (Part* part = outline_.part_of_section(symbol.elf.section)) {
      place = {part, static_cast<int64_t>(symbol.offset + addend)};
    }
    if (place && is_data) table_starts_[place->part].push_back(place->offset);
    const bool keeps_name = !symbol.name.empty() && (!place || !is_linked_);
    if (keeps_name) return {symbol.name, addend};
    if (!place) refuse(relocation, "refers to nothing that a listing holds");
    return outline_.refer_to(*place);
  }

  void add_relocation(const isa::ElfRelocation& relocation) {
    Part* part = outline_.part_of_section(relocation.section);
    const RelocationType type = relocation.type;
    if (part == nullptr || type == RelocationType::none) return;
    const uint64_t offset = relocation.offset;
    if (!part->is_free(offset, isa::relocation_width(type))) refuse(relocation, "overlaps another");
    if (type == RelocationType::rel16 && !is_branch(*part, offset)) refuse(relocation, "is not on a branch");
    const auto found = sums_.find({part, offset});
    if (found == sums_.end() || !is_pc_relative(type) || isa::relocation_width(type) != 4) {
      part->fields[offset] = plain_field(target_of(relocation, relocation.addend, false), type);
      return;
    }
    const PcSum& sum = *found->second;
    const Reference reference = target_of(relocation, relocation.addend - (offset - sum.origin - 4),
                                          sum.leads_to_data && !uses_got(type));
    part->fields[offset] = pc_relative_field(reference, type, outline_.add_origin(*part, sum.origin));
  }

  bool is_branch(const Part& part, uint64_t offset) const {
    if (offset % 4 != 0 || offset / 4 >= part.words.size() || !part.is_free(offset, 4)) return false;
    const std::span<const uint32_t> word(&part.words[offset / 4], 1);
    const std::optional<isa::Instruction> instruction = decode(target_, word);
    return instruction && isa::operation(instruction->op).immediate == isa::Immediate::branch &&
           reassembles(target_, *instruction, word);
  }

  void add_sum(Part& part, const PcSum& sum) {
    if (!part.is_free(sum.low, 4)) return;
    std::optional<Place> place = Place{&part, static_cast<int64_t>(sum.origin + 4 + sum.distance)};
    // A difference of two labels leaves no relocation behind, but would turn into an inline constant.
    const bool as_difference = sum.is_subtracted || !is_linked_;
    if (as_difference && isa::is_inline_integer(static_cast<int32_t>(part.words[sum.low / 4]))) return;
    if (static_cast<uint64_t>(place->offset) > part.size()) {
      place = as_difference ? std::nullopt : outline_.place_of(part.section.address + place->offset);
    }
    if (!place) return;
    if (sum.leads_to_data) table_starts_[place->part].push_back(place->offset);
    const Reference reference = outline_.refer_to(*place);
    const std::string origin = outline_.add_origin(part, sum.origin);
    if (sum.is_subtracted) {
      const std::string text = fmt::format("({}+4)-({}{})", origin, reference.name, plus(reference.addend));
      part.fields[sum.low] = data_field(4, text, text);
      return;
    }
    part.fields[sum.low] = pc_relative_field(
        reference, as_difference ? RelocationType::rel32 : RelocationType::rel32_lo, origin);
    if (!as_difference && sum.high && part.is_free(*sum.high, 4) &&
        part.words[*sum.high / 4] == static_cast<uint32_t>(sum.distance >> 32)) {
      part.fields[*sum.high] = pc_relative_field(reference, RelocationType::rel32_hi, origin);
    }
  }

  // A word of a table may look like a branch, and would then change with the code around it. A table ends
  // at the next symbol, or where a branch from before it lands.
  void add_tables(Part& part, const std::vector<Branch>& branches) {
    std::vector<uint64_t>& starts = table_starts_[&part];
    std::sort(starts.begin(), starts.end());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    for (size_t i = 0; i < starts.size() && starts[i] < part.size(); ++i) {
      const uint64_t start = starts[i];
      uint64_t end = i + 1 < starts.size() ? std::min(starts[i + 1], part.size()) : part.size();
      bool is_function = false;
      for (const Symbol* symbol : part.symbols_from(start)) {
        is_function |= symbol->offset == start && symbol->elf.type == STT_FUNC;
        if (symbol->offset == start) continue;
        end = std::min(end, symbol->offset);
        break;
      }
      auto branch = std::lower_bound(branches.begin(), branches.end(), Branch{start, 0});
      for (; branch != branches.end() && branch->to < end; ++branch) {
        if (branch->from < start && !part.is_in_table(branch->from)) end = branch->to;
      }
      if (!is_function && end > start) part.add_table(start, end);
    }
  }

  void add_branch_labels(Part& part, const std::vector<Branch>& branches) {
    for (const Branch& branch : branches) {
      if (part.is_in_table(branch.from) || !part.is_free(branch.from, 2)) continue;
      if (!outline_.branch_symbol(part, branch.to)) part.marks.push_back({branch.to, Mark::Kind::label});
    }
  }

  Outline& outline_;
  const isa::Target& target_;
  const isa::ElfFile* elf_;
  const bool is_linked_;
  std::map<std::pair<Part*, uint64_t>, const PcSum*> sums_;  // By the place of a literal.
  std::map<Part*, std::vector<uint64_t>> table_starts_;
};

}  // namespace

void resolve_references(Outline& outline, const isa::Target& target, const isa::ElfFile* elf) {
  Resolver(outline, target, elf).resolve();
}

}  // namespace gcn::listing

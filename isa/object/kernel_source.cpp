// DWARF gives no `__shared__` variable its address. But LLVM lays them out by a fixed rule, so their places
// follow wherever exactly one set of them fills the kernel's LDS.
#include "isa/object/kernel_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "isa/object/dwarf_entry.hpp"
#include "isa/object/dwarf_file.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::isa {
namespace {

constexpr uint64_t kMaxSharedBytes = 1 << 20;
// Each subset of the doubtful variables is tried.
constexpr size_t kMostDoubtfulVariables = 10;
// Before this, DWARF gives a shared variable that is in use a location, if a wrong one.
constexpr int kFirstClangWithoutLocations = 20;

struct SharedCandidate {
  std::string function;
  std::string name;
  uint64_t size = 0;
  uint64_t alignment = 1;
  // It may be another kernel's, or have been optimised away.
  bool is_doubtful = false;
  // Of those that are alike in size and alignment, the least comes first. Empty if that is not known.
  std::string order;
};
using SharedCandidates = std::vector<SharedCandidate>;

// Only what goes beyond 16 bytes matters. `budget` bounds the work on damaged types.
uint64_t stated_alignment(Dwarf_Die entry, unsigned& budget) {
  if (budget == 0) return 1;
  --budget;
  uint64_t alignment = number_in(entry, DW_AT_alignment).value_or(1);
  Dwarf_Word size = 0;
  if (dwarf_hasattr(&entry, DW_AT_GNU_vector) != 0 && dwarf_aggregate_size(&entry, &size) == 0 &&
      size <= kMaxSharedBytes)
    return std::bit_ceil(size);
  if (tag_of(entry) == DW_TAG_pointer_type) return alignment;
  if (const std::optional<Dwarf_Die> type = entry_in(entry, DW_AT_type))
    alignment = std::max(alignment, stated_alignment(*type, budget));
  for (const Dwarf_Die& child : children_of(entry)) {
    const bool is_part = tag_of(child) == DW_TAG_member || tag_of(child) == DW_TAG_inheritance;
    if (is_part && !number_in(child, DW_AT_const_value))
      alignment = std::max(alignment, stated_alignment(child, budget));
  }
  return alignment;
}

std::optional<Dwarf_Die> bare_type_of(Dwarf_Die entry) {
  std::optional<Dwarf_Die> type = entry_in(entry, DW_AT_type);
  return type && dwarf_peel_type(&*type, &*type) == 0 ? type : std::nullopt;
}

std::string number_type_of(Dwarf_Die parameter) {
  std::optional<Dwarf_Die> type = bare_type_of(parameter);
  const bool is_pointer = type && tag_of(*type) == DW_TAG_pointer_type;
  if (is_pointer) type = bare_type_of(*type);
  const uint64_t size =
      type && tag_of(*type) == DW_TAG_base_type ? number_in(*type, DW_AT_byte_size).value_or(0) : 0;
  if (!std::has_single_bit(size) || size > 8) return "";
  constexpr std::string_view kIntegers[] = {"char", "short", "int", "long"};
  constexpr std::string_view kReals[] = {"uchar", "half", "float", "double"};
  const uint64_t encoding = number_in(*type, DW_AT_encoding).value_or(0);
  const bool is_real = encoding == DW_ATE_float && name_in(*type) != "__bf16";
  const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  return fmt::format("{}{}{}", is_real || is_signed ? "" : "u",
                     (is_real ? kReals : kIntegers)[std::countr_zero(size)], is_pointer ? "*" : "");
}

bool has_lds_location(Dwarf_Die variable) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  return dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &attribute), &operations, &count) == 0 &&
         count == 4 && operations[1].atom == DW_OP_lit2 && operations[3].atom == DW_OP_xderef;
}

// By alignment and then by size, the greatest first. Nothing unless they fill `bytes` with no gap, which LLVM
// would try to fill in other ways.
std::optional<std::vector<SharedVariable>> lay_out(SharedCandidates variables, uint64_t bytes) {
  const auto shape = [](const SharedCandidate& each) { return std::pair(each.alignment, each.size); };
  std::ranges::sort(variables, [&](const SharedCandidate& a, const SharedCandidate& b) {
    return shape(a) != shape(b) ? shape(a) > shape(b) : std::tie(a.order, a.name) < std::tie(b.order, b.name);
  });
  std::vector<SharedVariable> placed;
  uint64_t end = 0;
  for (const SharedCandidate& variable : variables) {
    if (end % variable.alignment != 0 || end + variable.size > bytes) return std::nullopt;
    std::vector<std::string_view> alike;
    bool is_order_known = true;
    for (const SharedCandidate& other : variables) {
      if (shape(other) != shape(variable)) continue;
      alike.push_back(other.name);
      is_order_known &= !other.order.empty();
    }
    placed.push_back({variable.function,
                      is_order_known ? variable.name : fmt::format("{}", fmt::join(alike, " or ")),
                      static_cast<uint32_t>(end), static_cast<uint32_t>(variable.size)});
    end += variable.size;
  }
  // Dynamic LDS begins at a multiple of its own alignment.
  const bool fills =
      end == bytes || round_up(end, 4) == bytes || round_up(end, 8) == bytes || round_up(end, 16) == bytes;
  return fills ? std::optional(placed) : std::nullopt;
}

std::vector<SharedVariable> only_layout_of(const SharedCandidates& candidates, uint64_t bytes) {
  const size_t doubtful = std::ranges::count(candidates, true, &SharedCandidate::is_doubtful);
  if (doubtful > kMostDoubtfulVariables) return {};
  std::vector<SharedVariable> found;
  for (uint32_t subset = 0; subset < 1U << doubtful; ++subset) {
    SharedCandidates chosen;
    for (uint32_t rest = subset; const SharedCandidate& each : candidates) {
      if (!each.is_doubtful || (std::exchange(rest, rest >> 1) & 1) != 0) chosen.push_back(each);
    }
    std::optional<std::vector<SharedVariable>> layout = lay_out(std::move(chosen), bytes);
    if (layout && !found.empty()) return {};
    if (layout) found = std::move(*layout);
  }
  return found;
}

class KernelSourceReader {
 public:
  KernelSourceReader(const CodeObject& object, Dwarf_Die unit, bool is_only_unit)
      : clang_(clang_version_of(unit)), is_only_unit_(is_only_unit) {
    for (const Kernel& kernel : object.kernels()) by_entry_[kernel.entry] = &kernel;
    // The device library's functions, whose names are reserved, have no `__shared__` variable.
    has_calls_ = std::ranges::any_of(object.symbols(), [&](const Symbol& symbol) {
      return symbol.kind == Symbol::Kind::function && !symbol.name.starts_with("__") &&
             !by_entry_.contains(symbol.address);
    });
    walk(unit, 0);
  }

  void add_to(std::map<std::string, KernelSource>& sources) const {
    for (const auto& [kernel, entry] : kernels_) {
      KernelSource& source = sources[kernel->name] = {.shared = shared_of(*kernel, entry)};
      for (const Dwarf_Die& child : children_of(entry)) {
        if (tag_of(child) == DW_TAG_formal_parameter)
          source.parameters.push_back({name_in(child), number_type_of(child)});
      }
    }
  }

 private:
  void walk(Dwarf_Die scope, unsigned depth) {
    if (depth > kMaxDwarfDepth) return;
    for (Dwarf_Die child : children_of(scope)) {
      if (tag_of(child) == DW_TAG_namespace) walk(child, depth + 1);
      if (tag_of(child) == DW_TAG_variable) add_candidate(child, "", others_);
      if (tag_of(child) != DW_TAG_subprogram) continue;
      Dwarf_Addr address = 0;
      if (dwarf_lowpc(&child, &address) == 0 && by_entry_.contains(address)) {
        kernels_.emplace_back(by_entry_[address], child);
      } else {
        add_statics(child, others_);
      }
    }
  }

  // A function lists them before its parameters.
  void add_statics(Dwarf_Die function, SharedCandidates& candidates) const {
    for (const Dwarf_Die& child : children_of(function)) {
      if (tag_of(child) == DW_TAG_formal_parameter) return;
      if (tag_of(child) == DW_TAG_variable) add_candidate(child, name_in(function), candidates);
    }
  }

  void add_candidate(Dwarf_Die variable, const std::string& function, SharedCandidates& candidates) const {
    const bool may_be_shared =
        clang_ >= kFirstClangWithoutLocations && dwarf_hasattr(&variable, DW_AT_location) == 0 &&
        dwarf_hasattr(&variable, DW_AT_const_value) == 0 && !name_in(variable).starts_with("__");
    std::optional<Dwarf_Die> type = entry_in(variable, DW_AT_type);
    Dwarf_Word size = 0;
    if (!(may_be_shared || has_lds_location(variable)) || !type || dwarf_aggregate_size(&*type, &size) != 0 ||
        size == 0 || size > kMaxSharedBytes)
      return;
    unsigned budget = 1000;
    // LLVM aligns each for the widest access that fits it.
    const uint64_t alignment =
        std::max(std::min<uint64_t>(std::bit_ceil(size), 16), stated_alignment(variable, budget));
    candidates.push_back({function, name_in(variable), size, alignment, true});
  }

  std::vector<SharedVariable> shared_of(const Kernel& kernel, Dwarf_Die entry) const {
    const uint32_t bytes = kernel.descriptor.get(kd::kGroupSegmentFixedSize);
    if (bytes == 0) return {};
    SharedCandidates own;
    add_statics(entry, own);
    for (size_t index = 0; index < own.size(); ++index) own[index].order = order_of(own[index].name, index);
    // A variable that a called function uses is put before all others. The optimiser may hand it any of them.
    const bool is_optimised = dwarf_hasattr(&entry, DW_AT_call_all_calls) != 0;
    if (has_calls_ && is_optimised && own.size() > 1) return {};
    if (std::optional<std::vector<SharedVariable>> layout = lay_out(own, bytes)) return std::move(*layout);
    if (has_calls_) return {};
    for (SharedCandidate& each : own) each.is_doubtful = clang_ >= kFirstClangWithoutLocations;
    std::ranges::copy_if(others_, std::back_inserter(own),
                         [&](const SharedCandidate& each) { return each.size <= bytes; });
    return only_layout_of(own, bytes);
  }

  // Clang 15 keeps the order of the source, unless units are linked. Clang 19 and 22 go by mangled names.
  std::string order_of(const std::string& name, size_t index) const {
    if (clang_ >= 19) return fmt::format("{}{}", name.size(), name);
    return clang_ == 15 && is_only_unit_ ? fmt::format("{:08}", index) : "";
  }

  std::map<uint64_t, const Kernel*> by_entry_;
  int clang_;
  bool is_only_unit_;
  bool has_calls_ = false;
  std::vector<std::pair<const Kernel*, Dwarf_Die>> kernels_;
  // Those that no kernel declares.
  SharedCandidates others_;
};

}  // namespace

std::map<std::string, KernelSource> read_kernel_sources(const CodeObject& object) {
  std::map<std::string, KernelSource> sources;
  const DwarfFile dwarf(object);
  const std::vector<Dwarf_Die> units = dwarf.units();
  for (const Dwarf_Die& unit : units) {
    if (is_in_cpp(unit)) KernelSourceReader(object, unit, units.size() == 1).add_to(sources);
  }
  return sources;
}

}  // namespace gcn::isa

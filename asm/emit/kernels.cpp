#include "asm/emit/kernels.hpp"

#include <algorithm>
#include <utility>

#include "asm/source/limits.hpp"
#include "isa/codec/registers.hpp"
#include "isa/object/code_object.hpp"

namespace gcn::as {
namespace {

using isa::KernelDescriptor;

constexpr unsigned kMostUserSgprs = 16;

// The hardware fills these before the first instruction, whether the code names them or not.
NextFree preloaded_registers(const KernelDescriptor& descriptor, const isa::Target& target) {
  using namespace isa::kd;
  NextFree preloaded{.vgpr = target.packs_work_item_ids ? 1 : descriptor.get(kWorkitemId) + 1};
  for (const isa::DescriptorField field :
       {kUserSgprCount, kWorkgroupIdX, kWorkgroupIdY, kWorkgroupIdZ, kWorkgroupInfo}) {
    preloaded.sgpr += descriptor.get(field);
  }
  if (target.scratch_abi != isa::ScratchAbi::architected)
    preloaded.sgpr += descriptor.get(kPrivateSegmentWaveOffset);
  return preloaded;
}

}  // namespace

void KernelDraft::set(const DescriptorSetting& setting, int64_t value, const isa::TargetId& id) {
  using enum DescriptorSetting::Role;
  const int64_t most = setting.role == vgprs ? id.target->vgprs_per_simd : setting.field.max();
  if (value < 0 || value > most) fail({}, "{} must be from 0 to {}, not {}", setting.name, most, value);
  switch (setting.role) {
    case field: descriptor.set(setting.field, value); break;
    case vgprs: registers.vgprs = value; break;
    case sgprs: registers.sgprs = value; break;
    case accum_offset:
      if (value == 0 || value > isa::kVgprCount || value % KernelDescriptor::kAccumOffsetStep != 0) {
        fail({}, "this is where the AGPRs start, after the VGPRs: a multiple of 4 from 4 to 256, or 'auto'");
      }
      registers.accum_offset = value;
      break;
    case reserve_vcc: registers.reserve_vcc = value; break;
    case reserve_flat_scratch: registers.reserve_flat_scratch = value; break;
    case reserve_xnack_mask:
      if (value == id.may_use_xnack()) break;
      if (!id.target->has(isa::Feature::xnack))
        fail({}, "this must be 0, as {} has no xnack", id.target->name);
      fail({},
           "this must be {:d} for {}; to change that, name the target {}:xnack{} in --mcpu or "
           "'.amdgcn_target'",
           id.may_use_xnack(), id.name(), id.target->name, value != 0 ? '+' : '-');
  }
}

std::optional<Location>* KernelDraft::statement_of(const DescriptorSetting& setting) {
  if (setting.role == DescriptorSetting::Role::vgprs) return &vgprs_stated;
  if (setting.role == DescriptorSetting::Role::sgprs) return &sgprs_stated;
  if (setting.role == DescriptorSetting::Role::accum_offset) return &accum_offset_stated;
  if (setting.field == isa::kd::kUserSgprCount) return &user_sgprs_stated;
  return setting.field == isa::kd::kGroupSegmentFixedSize ? &lds_stated : nullptr;
}

uint32_t Kernels::add_lds_variable(std::string_view name, uint32_t size, uint32_t alignment,
                                   const Location& location, const isa::Target& target) {
  if (lds_variables_.size() == kMaxKernels) give_up("there are more than {} '.lds' variables", kMaxKernels);
  const uint64_t offset = round_up(lds_size_, alignment);
  if (offset + size > target.lds_per_unit) {
    fail(name, "'{}' would end at byte {}, and LDS has {}", name, offset + size, target.lds_per_unit);
  }
  lds_variables_.push_back({std::string(name), {}, static_cast<uint32_t>(offset), size});
  lds_size_ = offset + size;
  last_variable_ = location;
  return offset;
}

void Kernels::add(KernelDraft draft) {
  if (drafts_.size() == kMaxKernels) give_up("there are more than {} kernels", kMaxKernels);
  draft.lds_variables_size = std::exchange(lds_size_, 0);
  for (; claimed_variables_ < lds_variables_.size(); ++claimed_variables_) {
    lds_variables_[claimed_variables_].kernel = draft.code->name;
  }
  const std::string name = std::string(draft.code->name).append(isa::kDescriptorSuffix);
  if (symbols_.is_defined(name)) fail({}, "the kernel '{}' has a descriptor already", draft.code->name);
  const Position start = sections_.here();
  draft.descriptor_symbol = &symbols_.define_label(name, start);
  sections_.grow(KernelDescriptor::kSize);

  const Term entry = symbols_.combine(Operator::subtract, SymbolTable::term(*draft.code),
                                      SymbolTable::term(*draft.descriptor_symbol));
  fixups_.add({&symbols_.tree(entry),
               {start.section, start.offset + KernelDescriptor::kEntryOffsetByte},
               draft.location,
               Fixup::Kind::data,
               sizeof(int64_t)});
  drafts_.push_back(std::move(draft));
}

void Kernels::settle_lds(KernelDraft& draft) {
  const uint32_t stated = draft.descriptor.get(isa::kd::kGroupSegmentFixedSize);
  if (!draft.lds_stated) {
    draft.descriptor.set(isa::kd::kGroupSegmentFixedSize, draft.lds_variables_size);
  } else if (stated < draft.lds_variables_size) {
    reporter_.error(*draft.lds_stated, fmt::format("the '.lds' variables need {} bytes; write 'auto' here",
                                                   draft.lds_variables_size));
  }
}

void Kernels::settle_user_sgprs(KernelDraft& draft) {
  const unsigned enabled = draft.descriptor.enabled_user_sgprs();
  const unsigned stated = draft.descriptor.get(isa::kd::kUserSgprCount);
  const unsigned preloaded = draft.descriptor.get(isa::kd::kPreloadLength);
  const unsigned preload_end = 4 * (draft.descriptor.get(isa::kd::kPreloadOffset) + preloaded);
  const unsigned kernarg_size = draft.descriptor.get(isa::kd::kKernargSize);
  if (preloaded != 0 && kernarg_size != 0 && preload_end > kernarg_size) {
    reporter_.error(draft.location,
                    fmt::format("the preloaded arguments end at byte {}, past the .amdhsa_kernarg_size of {}",
                                preload_end, kernarg_size));
  }
  if (enabled > kMostUserSgprs) {
    reporter_.error(
        draft.location,
        fmt::format("with the preloaded arguments the user SGPRs take {} registers; the limit is {}", enabled,
                    kMostUserSgprs));
  } else if (!draft.user_sgprs_stated) {
    draft.descriptor.set(isa::kd::kUserSgprCount, enabled);
  } else if (stated < enabled) {
    reporter_.error(
        *draft.user_sgprs_stated,
        fmt::format("the enabled user SGPRs take {} registers, which is more than this", enabled));
  } else if (stated > kMostUserSgprs) {
    reporter_.warning(*draft.user_sgprs_stated,
                      fmt::format("the hardware loads at most {} user SGPRs", kMostUserSgprs));
  }
}

// `needed` adds to what the kernel itself names the functions that it may call, and the work-item ids.
void Kernels::settle_vector_registers(KernelDraft& draft, const NextFree& named, const NextFree& needed,
                                      const isa::Target& target) {
  constexpr unsigned kStep = KernelDescriptor::kAccumOffsetStep;
  RegisterRequest& request = draft.registers;
  const bool is_unified = target.agprs == isa::AgprFile::unified;
  if (!draft.accum_offset_stated) {
    const bool may_take_all = draft.vgprs_stated && needed.agpr == 0;
    request.accum_offset =
        round_up(std::clamp(may_take_all ? request.vgprs : needed.vgpr, 1u, isa::kVgprCount), kStep);
  }
  const auto total_of = [&](const NextFree& use) {
    return is_unified && use.agpr != 0
               ? request.accum_offset + use.agpr
               : std::max(use.vgpr, target.agprs == isa::AgprFile::none ? 0 : use.agpr);
  };
  if (!draft.vgprs_stated)
    request.vgprs = std::max(total_of(needed), draft.accum_offset_stated ? request.accum_offset : 0);
  if (draft.vgprs_stated && total_of(named) > round_up(std::max(request.vgprs, 1u), target.vgpr_granule)) {
    const bool is_vgpr = total_of(named) == named.vgpr;
    reporter_.warning(
        *draft.vgprs_stated,
        fmt::format("the kernel names {}{}, which this does not allocate; write {} or 'auto'",
                    is_vgpr ? 'v' : 'a', (is_vgpr ? named.vgpr : named.agpr) - 1, total_of(named)));
  }
  if (!is_unified) return;
  const Location where = draft.accum_offset_stated.value_or(draft.location);
  if (request.accum_offset > round_up(std::max(request.vgprs, 1u), kStep)) {
    reporter_.error(where, fmt::format("the AGPRs would start at {}, past the {} registers of "
                                       ".amdhsa_next_free_vgpr, which counts both kinds",
                                       request.accum_offset, request.vgprs));
  } else if (draft.accum_offset_stated && named.vgpr > request.accum_offset) {
    reporter_.warning(where,
                      fmt::format("the kernel names v{}, and this leaves it {} VGPRs; write {} or 'auto'",
                                  named.vgpr - 1, request.accum_offset, round_up(named.vgpr, kStep)));
  }
}

void Kernels::settle_registers(KernelDraft& draft, NextFree own, const NextFree& shared,
                               const isa::TargetId& id) {
  RegisterRequest& request = draft.registers;
  const NextFree named = own;
  const unsigned extras = request.extra_sgprs(id);
  if (draft.sgprs_stated && !id.target->has(isa::Feature::sgpr_init_bug) &&
      own.sgpr + extras > round_up(std::max(request.sgprs + extras, 1u), KernelDescriptor::kSgprsPerBlock)) {
    reporter_.warning(*draft.sgprs_stated,
                      fmt::format("the kernel names s{}, which this does not allocate; write {} or 'auto'",
                                  own.sgpr - 1, own.sgpr));
  }
  own.include(shared);
  own.include(preloaded_registers(draft.descriptor, *id.target));
  settle_vector_registers(draft, named, own, *id.target);
  if (!draft.sgprs_stated) request.sgprs = own.sgpr;
  if (request.sgprs > request.sgpr_limit(id)) {
    reporter_.error(
        draft.sgprs_stated.value_or(draft.location),
        fmt::format("{} SGPRs are too many: {} allows {} beside the {} for VCC and the other extras",
                    request.sgprs, id.target->name, request.sgpr_limit(id), request.extra_sgprs(id)));
  }
  request.write_to(draft.descriptor, id);
}

void Kernels::check_placement(const KernelDraft& draft) {
  if (draft.descriptor_symbol->value % KernelDescriptor::kSize != 0) {
    reporter_.warning(draft.location, "a GPU needs this on a 64-byte boundary; put '.p2align 6' before it");
  }
  if (draft.code->is_label() && draft.code->value % KernelDescriptor::kEntryAlignment != 0) {
    reporter_.warning(
        draft.location,
        fmt::format("a GPU needs '{}' on a 256-byte boundary; put '.p2align 8' before the label",
                    draft.code->name));
  }
}

void Kernels::finish(KernelDraft& draft, NextFree own, const NextFree& shared, const isa::TargetId& id) {
  for (const KernelDraft::Pending& pending : draft.pending) {
    reporter_.attempt(pending.location,
                      [&] { draft.set(*pending.setting, symbols_.number(pending.value), id); });
  }
  draft.named = own;
  settle_lds(draft);
  settle_user_sgprs(draft);
  settle_registers(draft, own, shared, id);
  check_placement(draft);

  Symbol &code = *draft.code, &descriptor = *draft.descriptor_symbol;
  store_bytes(&sections_[descriptor.section].bytes[descriptor.value], draft.descriptor);
  if (descriptor.binding == Symbol::Binding::unstated) {
    descriptor.binding = code.is_defined() || code.binding != Symbol::Binding::unstated
                             ? code.binding
                             : Symbol::Binding::global;
  }
  descriptor.visibility = code.visibility;
  descriptor.type = STT_OBJECT;
  descriptor.size = KernelDescriptor::kSize;
  // So that the linker can resolve the entry offset.
  if (code.visibility == STV_DEFAULT) code.visibility = STV_PROTECTED;
}

void Kernels::finish(const RegisterTally& tally, const isa::TargetId& id) {
  if (!empty() && claimed_variables_ < lds_variables_.size()) {
    reporter_.error(last_variable_,
                    "this belongs to no kernel; put it before or in an '.amdhsa_kernel' block");
  }
  std::unordered_set<const Symbol*> entries;
  for (const KernelDraft& draft : drafts_) entries.insert(draft.code);
  std::unordered_map<const Symbol*, NextFree> counts = tally.by_kernel(entries);
  const NextFree shared = counts[nullptr];
  for (KernelDraft& draft : drafts_) finish(draft, counts[draft.code], shared, id);
}

}  // namespace gcn::as

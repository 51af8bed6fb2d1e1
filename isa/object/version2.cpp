#include "isa/object/version2.hpp"

#include <algorithm>

#include "isa/support/text.hpp"

namespace gcn::isa::v2 {
namespace {

constexpr HeaderField kHeaderFields[] = {
    {"amd_code_version_major", "kernel_code_version_major", 0, 0, 32},
    {"amd_code_version_minor", "kernel_code_version_minor", 4, 0, 32},
    {"amd_machine_kind", "machine_kind", 8, 0, 16},
    {"amd_machine_version_major", "machine_version_major", 10, 0, 16},
    {"amd_machine_version_minor", "machine_version_minor", 12, 0, 16},
    {"amd_machine_version_stepping", "machine_version_stepping", 14, 0, 16},
    {"kernel_code_entry_byte_offset", "", 16, 0, 64, true},
    {"kernel_code_prefetch_byte_size", "", 32, 0, 64},
    {"granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs", 48, 0, 6},
    {"granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs", 48, 6, 4},
    {"priority", "compute_pgm_rsrc1_priority", 48, 10, 2},
    {"float_mode", "compute_pgm_rsrc1_float_mode", 48, 12, 8},
    {"priv", "compute_pgm_rsrc1_priv", 48, 20, 1},
    {"enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp", 48, 21, 1},
    {"debug_mode", "compute_pgm_rsrc1_debug_mode", 48, 22, 1},
    {"enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode", 48, 23, 1},
    {"enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode", 48, 29, 1},
    {"enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered", 48, 30, 1},
    {"enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress", 48, 31, 1},
    {"enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en", 52, 0, 1},
    {"user_sgpr_count", "compute_pgm_rsrc2_user_sgpr", 52, 1, 5},
    {"enable_trap_handler", "compute_pgm_rsrc2_trap_handler", 52, 6, 1},
    {"enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en", 52, 7, 1},
    {"enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en", 52, 8, 1},
    {"enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en", 52, 9, 1},
    {"enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en", 52, 10, 1},
    {"enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt", 52, 11, 2},
    {"enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb", 52, 13, 2},
    {"granulated_lds_size", "compute_pgm_rsrc2_lds_size", 52, 15, 9},
    {"enable_exception", "compute_pgm_rsrc2_excp_en", 52, 24, 7},
    {"enable_sgpr_private_segment_buffer", "", 56, 0, 1},
    {"enable_sgpr_dispatch_ptr", "", 56, 1, 1},
    {"enable_sgpr_queue_ptr", "", 56, 2, 1},
    {"enable_sgpr_kernarg_segment_ptr", "", 56, 3, 1},
    {"enable_sgpr_dispatch_id", "", 56, 4, 1},
    {"enable_sgpr_flat_scratch_init", "", 56, 5, 1},
    {"enable_sgpr_private_segment_size", "", 56, 6, 1},
    {"enable_sgpr_grid_workgroup_count_x", "", 56, 7, 1},
    {"enable_sgpr_grid_workgroup_count_y", "", 56, 8, 1},
    {"enable_sgpr_grid_workgroup_count_z", "", 56, 9, 1},
    {"enable_wavefront_size32", "", 56, 10, 1},
    {"enable_ordered_append_gds", "", 56, 16, 1},
    {"private_element_size", "", 56, 17, 2},
    {"is_ptr64", "", 56, 19, 1},
    {"is_dynamic_callstack", "", 56, 20, 1},
    {"is_debug_enabled", "", 56, 21, 1},
    {"is_xnack_enabled", "", 56, 22, 1},
    {"workitem_private_segment_byte_size", "", 60, 0, 32},
    {"workgroup_group_segment_byte_size", "", 64, 0, 32},
    {"gds_segment_byte_size", "", 68, 0, 32},
    {"kernarg_segment_byte_size", "", 72, 0, 64},
    {"workgroup_fbarrier_count", "", 80, 0, 32},
    {"wavefront_sgpr_count", "", 84, 0, 16},
    {"workitem_vgpr_count", "", 86, 0, 16},
    {"reserved_vgpr_first", "", 88, 0, 16},
    {"reserved_vgpr_count", "", 90, 0, 16},
    {"reserved_sgpr_first", "", 92, 0, 16},
    {"reserved_sgpr_count", "", 94, 0, 16},
    {"debug_wavefront_private_segment_offset_sgpr", "", 96, 0, 16},
    {"debug_private_segment_buffer_sgpr", "", 98, 0, 16},
    {"kernarg_segment_alignment", "", 100, 0, 8},
    {"group_segment_alignment", "", 101, 0, 8},
    {"private_segment_alignment", "", 102, 0, 8},
    {"wavefront_size", "", 103, 0, 8},
    {"call_convention", "", 104, 0, 32, true},
    {"runtime_loader_kernel_symbol", "", 120, 0, 64},
};

// Both forms keep these at the same place: the entry offset, then COMPUTE_PGM_RSRC1 and 2.
constexpr std::array<size_t, 2> kSharedQuadwords = {KernelDescriptor::kEntryOffsetByte, kd::kVgprBlocks.byte};
// From the private segment buffer to the grid's counts.
constexpr DescriptorField kUserSgprEnables{56, 0, 10};

struct IsaNoteHead {
  uint16_t vendor_size;
  uint16_t architecture_size;
  IsaVersion version;
};

}  // namespace

std::span<const HeaderField> header_fields() { return kHeaderFields; }

const HeaderField* find_header_field(std::string_view name) {
  const HeaderField* found = std::ranges::find_if(kHeaderFields, [&](const HeaderField& field) {
    return equals_ignoring_case(field.name, name) || equals_ignoring_case(field.other_name, name);
  });
  return found == std::end(kHeaderFields) || name.empty() ? nullptr : found;
}

KernelHeader KernelHeader::defaults(const IsaVersion& machine) {
  // Alignments and the size of a wave are powers of two.
  const std::pair<std::string_view, int64_t> values[] = {
      {"amd_code_version_major", 1},
      {"amd_code_version_minor", 2},
      {"amd_machine_kind", 1},
      {"amd_machine_version_major", machine.major_number},
      {"amd_machine_version_minor", machine.minor_number},
      {"amd_machine_version_stepping", machine.stepping},
      {"kernel_code_entry_byte_offset", kSize},
      {"kernarg_segment_alignment", 4},
      {"group_segment_alignment", 4},
      {"private_segment_alignment", 4},
      {"wavefront_size", 6},
      {"call_convention", -1},
  };
  KernelHeader header;
  for (const auto& [name, value] : values) header.set(*find_header_field(name), value);
  return header;
}

int64_t KernelHeader::get(const HeaderField& field) const {
  const uint64_t bits = load_bytes<uint64_t>(&bytes[field.byte]) >> field.shift & field.mask();
  const unsigned unused = field.is_signed ? 64 - field.width : 0;
  return static_cast<int64_t>(bits << unused) >> unused;
}

void KernelHeader::set(const HeaderField& field, int64_t value) {
  const uint64_t others = load_bytes<uint64_t>(&bytes[field.byte]) & ~(field.mask() << field.shift);
  store_bytes(&bytes[field.byte], others | (value & field.mask()) << field.shift);
}

KernelDescriptor KernelHeader::descriptor() const {
  KernelDescriptor later;
  for (const size_t byte : kSharedQuadwords) std::copy_n(&bytes[byte], sizeof(uint64_t), &later.bytes[byte]);
  later.set(kUserSgprEnables, load_bytes<uint32_t>(&bytes[kUserSgprEnables.byte]));
  const auto carry_over = [&](std::string_view name, DescriptorField field) {
    later.set(field, std::min<uint64_t>(get(*find_header_field(name)), field.max()));
  };
  carry_over("workgroup_group_segment_byte_size", kd::kGroupSegmentFixedSize);
  carry_over("workitem_private_segment_byte_size", kd::kPrivateSegmentFixedSize);
  carry_over("kernarg_segment_byte_size", kd::kKernargSize);
  carry_over("is_dynamic_callstack", kd::kUsesDynamicStack);
  return later;
}

std::optional<IsaNote> IsaNote::decode(std::span<const uint8_t> content) {
  if (content.size() < sizeof(IsaNoteHead)) return std::nullopt;
  const auto head = load_bytes<IsaNoteHead>(content.data());
  const std::string names(content.begin() + sizeof head, content.end());
  if (head.vendor_size > names.size()) return std::nullopt;
  const auto name_at = [&](size_t start) { return names.substr(start, names.find('\0', start) - start); };
  return IsaNote{head.version, name_at(0), name_at(head.vendor_size)};
}

std::string IsaNote::encode() const {
  std::string content(sizeof(IsaNoteHead), '\0');
  store_bytes(content.data(), IsaNoteHead{static_cast<uint16_t>(vendor.size() + 1),
                                          static_cast<uint16_t>(architecture.size() + 1), version});
  return content + vendor + '\0' + architecture + '\0';
}

}  // namespace gcn::isa::v2

#include "isa/codec/names.hpp"

#include "isa/codec/modifier.hpp"

namespace gcn::isa {
namespace {

constexpr Name kHardwareRegisters[] = {
    {"HW_REG_MODE", 1},
    {"HW_REG_STATUS", 2},
    {"HW_REG_TRAPSTS", 3},
    {"HW_REG_HW_ID", 4},
    {"HW_REG_GPR_ALLOC", 5},
    {"HW_REG_LDS_ALLOC", 6},
    {"HW_REG_IB_STS", 7},
    {"HW_REG_SH_MEM_BASES", 15, Generation::gfx9},
    {"HW_REG_TBA_LO", 16, Generation::gfx9},
    {"HW_REG_TBA_HI", 17, Generation::gfx9},
    {"HW_REG_TMA_LO", 18, Generation::gfx9},
    {"HW_REG_TMA_HI", 19, Generation::gfx9},
    {"HW_REG_XCC_ID", 20, Generation::gfx942},
    {"HW_REG_SQ_PERF_SNAPSHOT_DATA", 21, Generation::gfx942},
    {"HW_REG_SQ_PERF_SNAPSHOT_DATA1", 22, Generation::gfx942},
    {"HW_REG_SQ_PERF_SNAPSHOT_PC_LO", 23, Generation::gfx942},
    {"HW_REG_SQ_PERF_SNAPSHOT_PC_HI", 24, Generation::gfx942},
};

constexpr Name kMessages[] = {
    {"MSG_INTERRUPT", 1},
    {"MSG_GS", Message::kGeometry},
    {"MSG_GS_DONE", Message::kGeometryDone},
    {"MSG_SAVEWAVE", 4, Generation::gfx8},
    {"MSG_STALL_WAVE_GEN", 5, Generation::gfx9},
    {"MSG_HALT_WAVES", 6, Generation::gfx9},
    {"MSG_ORDERED_PS_DONE", 7, Generation::gfx9},
    {"MSG_EARLY_PRIM_DEALLOC", 8, Generation::gfx9},
    {"MSG_GS_ALLOC_REQ", 9, Generation::gfx9},
    {"MSG_GET_DOORBELL", 10, Generation::gfx9},
    {"MSG_SYSMSG", Message::kSystem},
};

constexpr Name kGeometryOperations[] = {
    {"GS_OP_NOP", 0}, {"GS_OP_CUT", 1}, {"GS_OP_EMIT", 2}, {"GS_OP_EMIT_CUT", 3}};

constexpr Name kSystemOperations[] = {
    {"SYSMSG_OP_ECC_ERR_INTERRUPT", 1},
    {"SYSMSG_OP_REG_RD", 2},
    {"SYSMSG_OP_HOST_TRAP_ACK", 3, Generation::gfx6, Generation::gfx8},
    {"SYSMSG_OP_TTRACE_PC", 4},
};

constexpr Name kDataFormatWords[] = {
    {"BUF_DATA_FORMAT_INVALID", 0},      {"BUF_DATA_FORMAT_8", 1},
    {"BUF_DATA_FORMAT_16", 2},           {"BUF_DATA_FORMAT_8_8", 3},
    {"BUF_DATA_FORMAT_32", 4},           {"BUF_DATA_FORMAT_16_16", 5},
    {"BUF_DATA_FORMAT_10_11_11", 6},     {"BUF_DATA_FORMAT_11_11_10", 7},
    {"BUF_DATA_FORMAT_10_10_10_2", 8},   {"BUF_DATA_FORMAT_2_10_10_10", 9},
    {"BUF_DATA_FORMAT_8_8_8_8", 10},     {"BUF_DATA_FORMAT_32_32", 11},
    {"BUF_DATA_FORMAT_16_16_16_16", 12}, {"BUF_DATA_FORMAT_32_32_32", 13},
    {"BUF_DATA_FORMAT_32_32_32_32", 14}, {"BUF_DATA_FORMAT_RESERVED_15", 15},
};

constexpr Name kNumberFormatWords[] = {
    {"BUF_NUM_FORMAT_UNORM", 0},
    {"BUF_NUM_FORMAT_SNORM", 1},
    {"BUF_NUM_FORMAT_USCALED", 2},
    {"BUF_NUM_FORMAT_SSCALED", 3},
    {"BUF_NUM_FORMAT_UINT", 4},
    {"BUF_NUM_FORMAT_SINT", 5},
    {"BUF_NUM_FORMAT_SNORM_OGL", 6, Generation::gfx6, Generation::gfx7},
    {"BUF_NUM_FORMAT_RESERVED_6", 6, Generation::gfx8},
    {"BUF_NUM_FORMAT_FLOAT", 7},
};

constexpr Name kSelects[] = {{"BYTE_0", 0}, {"BYTE_1", 1}, {"BYTE_2", 2}, {"BYTE_3", 3},
                             {"WORD_0", 4}, {"WORD_1", 5}, {"DWORD", 6}};
constexpr Name kUnusedModes[] = {{"UNUSED_PAD", 0}, {"UNUSED_SEXT", 1}, {"UNUSED_PRESERVE", 2}};
constexpr Name kIndexModes[] = {{"SRC0", 1}, {"SRC1", 2}, {"SRC2", 4}, {"DST", 8}};
constexpr Name kInterpolants[] = {{"p10", 0}, {"p20", 1}, {"p0", 2}};

constexpr std::array<std::string_view, kModifierCount> kModifierNames = {
    "format",   "idxen",     "offen",      "addr64",  "offset",     "offset0",  "offset1",  "gds",
    "dmask",    "unorm",     "glc",        "sc0",     "slc",        "nt",       "scc",      "sc1",
    "lds",      "r128",      "a16",        "tfe",     "lwe",        "da",       "d16",      "high",
    "bitop3",   "op_sel",    "op_sel_hi",  "neg_lo",  "neg_hi",     "clamp",    "mul",      "cbsz",
    "abid",     "blgp",      "neg",        "dst_sel", "dst_unused", "src0_sel", "src1_sel", "quad_perm",
    "row_mask", "bank_mask", "bound_ctrl", "fi",      "done",       "compr",    "vm"};

}  // namespace

constinit const Names kHardwareRegisterNames = kHardwareRegisters;
constinit const Names kMessageNames = kMessages;
constinit const Names kDataFormatNames = kDataFormatWords;
constinit const Names kNumberFormatNames = kNumberFormatWords;
constinit const Names kSelectNames = kSelects;
constinit const Names kUnusedNames = kUnusedModes;
constinit const Names kIndexModeNames = kIndexModes;
constinit const Names kInterpolantNames = kInterpolants;

std::string_view name_of(Names names, const Target& target, unsigned value) {
  for (const Name& name : names) {
    if (name.value == value && name.exists_on(target)) return name.text;
  }
  return {};
}

std::string_view name_of(Special special) {
  switch (special) {
    case Special::shared_base: return "src_shared_base";
    case Special::shared_limit: return "src_shared_limit";
    case Special::private_base: return "src_private_base";
    case Special::private_limit: return "src_private_limit";
    case Special::pops_exiting_wave_id: return "src_pops_exiting_wave_id";
    case Special::vccz: return "src_vccz";
    case Special::execz: return "src_execz";
    case Special::scc: return "src_scc";
    default: return "src_lds_direct";
  }
}

std::string_view name_of(Modifier modifier) { return kModifierNames[static_cast<size_t>(modifier)]; }

Names Message::operation_names() const {
  if (id == kGeometry) return Names(kGeometryOperations).subspan(1);
  if (id == kGeometryDone) return kGeometryOperations;
  return id == kSystem ? kSystemOperations : Names();
}

const NameRun* find_run(std::span<const NameRun> runs, unsigned value) {
  for (const NameRun& run : runs) {
    if (run.holds(value)) return &run;
  }
  return nullptr;
}

}  // namespace gcn::isa

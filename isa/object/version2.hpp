// Code object version 2: a header before each kernel's code, and notes of its own.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "isa/codec/target_id.hpp"
#include "isa/object/descriptor.hpp"
#include "isa/object/metadata.hpp"

namespace gcn::isa::v2 {

inline constexpr unsigned kVersion = 2;
// STT_AMDGPU_HSA_KERNEL. The symbol is at the header.
inline constexpr uint8_t kKernelSymbolType = 10;

inline constexpr std::string_view kNoteOwner = "AMD";
inline constexpr uint32_t kVersionNote = 1;
inline constexpr uint32_t kIsaNote = 3;
inline constexpr uint32_t kMetadataNote = 10;
inline constexpr uint32_t kIsaNameNote = 11;

// One bit for each of X, Y and Z: the last user SGPRs, which later versions lack.
inline constexpr DescriptorField kGridWorkgroupCounts{56, 7, 3};

struct HeaderField {
  std::string_view name;
  std::string_view other_name;  // Empty if there is none.
  uint8_t byte;
  uint8_t shift;
  uint8_t width;
  bool is_signed = false;

  uint64_t mask() const { return UINT64_MAX >> (64 - width); }
};

// In the order in which LLVM prints them.
std::span<const HeaderField> header_fields();
// By either name, in either case. Null if there is none.
const HeaderField* find_header_field(std::string_view name);

// amd_kernel_code_t
struct KernelHeader {
  static constexpr unsigned kSize = 256;

  std::array<uint8_t, kSize> bytes{};

  // What `.amd_kernel_code_t` gives when nothing is set.
  static KernelHeader defaults(const IsaVersion& machine);

  int64_t get(const HeaderField& field) const;
  void set(const HeaderField& field, int64_t value);
  // The same launch in the form of later versions. Its entry offset counts from the header.
  KernelDescriptor descriptor() const;

  bool operator==(const KernelHeader&) const = default;
};

struct IsaNote {
  IsaVersion version;
  std::string vendor = "AMD";
  std::string architecture = "AMDGPU";

  // Nothing if it is damaged.
  static std::optional<IsaNote> decode(std::span<const uint8_t> content);
  std::string encode() const;
};

// The metadata note is YAML. Throws YamlError if it is damaged.
Metadata decode_metadata(std::string_view yaml);

}  // namespace gcn::isa::v2

// A file with code for several targets: an offload bundle, or a HIP program or library, which has a bundle
// for each of its translation units.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/codec/target_id.hpp"
#include "isa/object/bundle.hpp"

namespace gcn::isa {

// Every member throws InputError, naming the file, if it is damaged or lacks what is asked for.
class FatBinary {
 public:
  // These give nothing for any other kind of file. A regular one is mapped, so it may be of any size.
  static std::optional<FatBinary> open(const std::filesystem::path& path);
  // The bytes must outlive the result.
  static std::optional<FatBinary> in(std::span<const uint8_t> bytes, const std::string& name);

  size_t unit_count() const { return bundles_.size(); }
  // The file's name, and where it has several units, the unit's number.
  std::string name_of(size_t unit) const;

  // `wanted` if the file has code for it. For null, the newest chip that it has code for.
  TargetId choose_target(const Target* wanted, const TargetFeatures& features) const;
  std::optional<std::vector<uint8_t>> code_object(size_t unit, const TargetId& target) const;
  // The symbols of those that a user can launch.
  std::vector<std::string> kernels(size_t unit, const TargetId& target) const;
  // The unit that has the kernel, which is named as for choose_kernel. With no name, the only unit with any.
  size_t choose_unit(const TargetId& target, std::string_view kernel) const;

 private:
  std::string name_;
  std::shared_ptr<void> mapping_;
  std::vector<Bundle> bundles_;
};

// The index of the one of `symbols` that `typed` names (see names_symbol); if that is empty, of the only one.
// It may end in "@N", which chooses a unit of a fat binary. Throws InputError, naming the kernels of `file`.
size_t choose_kernel(std::span<const std::string> symbols, std::string_view typed, std::string_view file);

}  // namespace gcn::isa

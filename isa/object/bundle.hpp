// Clang's offload bundles, in which a HIP program carries one code object for each of its targets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/codec/target_id.hpp"

namespace gcn::isa {

// Plain or compressed.
bool looks_like_bundle(std::span<const uint8_t> bytes);

// The length of a bundle or an ELF file that a host passes with none, as hipModuleLoadData does. Its headers
// are believed. Throws InputError for anything else.
size_t image_size_at(const void* start);

// Every member throws InputError if the bundle is damaged, or has more than 256 entries, a code object above
// 1 GiB, or more than 16 GiB in all.
class Bundle {
 public:
  // Reads only the table of contents. The bytes must outlive the bundle, and may go on past its end.
  explicit Bundle(std::span<const uint8_t> bytes);

  // Such as "gfx906:xnack-", in the bundle's order. Those that we do not know are among them.
  std::vector<std::string> targets() const;
  // Code that needs XNACK comes last. Otherwise code for the chip itself is preferred to generic code.
  std::optional<std::vector<uint8_t>> code_object_for(const Target& chip,
                                                      const TargetFeatures& features = {}) const;
  bool has_code_for(const TargetId& device) const { return best_entry_for(device) != nullptr; }
  // How many of the bytes are its own.
  size_t size() const;

 private:
  struct Entry {
    std::string target;
    uint64_t offset;
    uint64_t size;
  };

  const Entry* best_entry_for(const TargetId& device) const;
  void read_table(std::span<const uint8_t> table, uint64_t plain_size);

  std::span<const uint8_t> bytes_;
  std::vector<Entry> entries_;  // Without the host's.
  uint64_t plain_end_ = 0;
};

bool some_code_runs_on(std::span<const std::string> target_ids, const Target& chip);
// The newest chip that code for one of these targets runs on. Null if we know none.
const Target* newest_target_among(std::span<const std::string> target_ids);

}  // namespace gcn::isa

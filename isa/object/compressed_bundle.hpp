// The wrapper that clang's --offload-compress puts around a bundle.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace gcn::isa {

inline constexpr uint64_t kMaxBundleSize = uint64_t{16} << 30;

// Throws InputError, saying that a bundle is damaged, and how.
void require_sound_bundle(bool condition, std::string_view damage);

// Versions 1 to 3, with zlib or zstd. Every member throws InputError if the bytes are damaged.
class CompressedBundle {
 public:
  static constexpr std::string_view kMagic = "CCOB";

  // The bytes may go on past its end.
  explicit CompressedBundle(std::span<const uint8_t> bytes);

  size_t size() const;
  uint64_t plain_size() const { return plain_size_; }
  // A part of the plain bundle. What follows it is not unpacked, and what precedes it is not kept.
  std::vector<uint8_t> unpack(uint64_t offset, uint64_t count) const;

 private:
  enum class Method : uint16_t { zlib, zstd };
  // Takes the next piece of plain bytes, and says whether it wants more.
  using Sink = std::function<bool(std::span<const uint8_t>)>;

  // Each returns the number of packed bytes that it has read.
  size_t inflate_into(const Sink& sink) const;
  size_t decompress_into(const Sink& sink) const;

  Method method_;
  bool states_its_size_;
  size_t header_size_;
  std::span<const uint8_t> packed_;
  uint64_t plain_size_;
};

}  // namespace gcn::isa

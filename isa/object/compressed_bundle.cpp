#include "isa/object/compressed_bundle.hpp"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "isa/support/error.hpp"

namespace gcn::isa {
namespace {

constexpr size_t kPieceSize = size_t{64} << 10;
constexpr int kMaxWindowLog = 30;

}  // namespace

void require_sound_bundle(bool condition, std::string_view damage) {
  if (!condition) throw InputError(fmt::format("damaged offload bundle: {}", damage));
}

CompressedBundle::CompressedBundle(std::span<const uint8_t> bytes) : header_size_(kMagic.size()) {
  const auto take = [&](size_t width) {
    require_sound_bundle(header_size_ + width <= bytes.size(), "it ends within its header");
    uint64_t field = 0;
    std::memcpy(&field, &bytes[header_size_], width);
    header_size_ += width;
    return field;
  };
  const uint64_t version = take(2);
  if (version < 1 || version > 3) {
    throw InputError(fmt::format("this compressed bundle has version {}; we read versions 1 to 3", version));
  }
  method_ = static_cast<Method>(take(2));
  require_sound_bundle(method_ <= Method::zstd, "it is compressed with neither zlib nor zstd");
  states_its_size_ = version >= 2;
  const size_t size_width = version >= 3 ? 8 : 4;
  const uint64_t total = states_its_size_ ? take(size_width) : bytes.size();
  plain_size_ = take(size_width);
  take(8);  // A hash, by which clang's tools recognise the bundle.
  require_sound_bundle(total >= header_size_ && total <= bytes.size(), "it runs past the end");
  if (plain_size_ > kMaxBundleSize)
    throw InputError(fmt::format("this bundle unpacks to {} bytes; the limit is 16 GiB", plain_size_));
  packed_ = bytes.subspan(header_size_, total - header_size_);
}

size_t CompressedBundle::size() const {
  if (states_its_size_) return header_size_ + packed_.size();
  if (method_ == Method::zstd) {
    const size_t frame = ZSTD_findFrameCompressedSize(packed_.data(), packed_.size());
    require_sound_bundle(ZSTD_isError(frame) == 0, ZSTD_getErrorName(frame));
    return header_size_ + frame;
  }
  uint64_t unpacked = 0;
  return header_size_ + inflate_into([&](std::span<const uint8_t> piece) {
           unpacked += piece.size();
           require_sound_bundle(unpacked <= plain_size_, "it unpacks to more than it says");
           return true;
         });
}

std::vector<uint8_t> CompressedBundle::unpack(uint64_t offset, uint64_t count) const {
  std::vector<uint8_t> part;
  const Sink collect = [&](std::span<const uint8_t> piece) {
    const size_t skipped = std::min<uint64_t>(offset, piece.size());
    offset -= skipped;
    const auto wanted =
        piece.subspan(skipped, std::min<uint64_t>(piece.size() - skipped, count - part.size()));
    part.insert(part.end(), wanted.begin(), wanted.end());
    return part.size() < count;
  };
  if (method_ == Method::zstd) {
    decompress_into(collect);
  } else {
    inflate_into(collect);
  }
  require_sound_bundle(part.size() == count, "it unpacks to less than it says");
  return part;
}

size_t CompressedBundle::inflate_into(const Sink& sink) const {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&stream, inflateEnd);
  stream.next_in = packed_.data();
  std::vector<uint8_t> piece(kPieceSize);
  for (;;) {
    stream.avail_in = static_cast<uInt>(
        std::min<size_t>(packed_.size() - stream.total_in, std::numeric_limits<uInt>::max()));
    stream.next_out = piece.data();
    stream.avail_out = kPieceSize;
    const int status = inflate(&stream, Z_NO_FLUSH);
    require_sound_bundle(status == Z_OK || status == Z_STREAM_END,
                         stream.msg != nullptr ? stream.msg : "its packed bytes end too soon");
    if (!sink({piece.data(), stream.next_out}) || status == Z_STREAM_END) return stream.total_in;
  }
}

size_t CompressedBundle::decompress_into(const Sink& sink) const {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  // Clang finds the likeness of the targets' objects by a window that is larger than zstd admits by default.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, kMaxWindowLog);
  ZSTD_inBuffer input{packed_.data(), packed_.size(), 0};
  std::vector<uint8_t> piece(kPieceSize);
  for (;;) {
    ZSTD_outBuffer output{piece.data(), piece.size(), 0};
    const size_t status = ZSTD_decompressStream(context.get(), &output, &input);
    require_sound_bundle(ZSTD_isError(status) == 0, ZSTD_getErrorName(status));
    if (!sink({piece.data(), output.pos}) || status == 0) return input.pos;
    require_sound_bundle(input.pos < input.size || output.pos != 0, "its packed bytes end too soon");
  }
}

}  // namespace gcn::isa

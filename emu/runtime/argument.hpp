#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "emu/runtime/buffer.hpp"

namespace gcn::emu {

enum class ElementType : uint8_t;

/// What the host gives for one parameter of a kernel.
struct Argument {
  enum class Kind : uint8_t { value, buffer, local, image, sampler };

  Kind kind = Kind::value;
  std::vector<std::byte> bytes;
  /// Of a value, for a kernel that has no metadata.
  uint32_t alignment = 1;
  /// Null for a null pointer. For an image, its pixels.
  std::shared_ptr<Buffer> buffer;
  /// Of an image or a sampler. The kernel gets this buffer's address.
  std::shared_ptr<Buffer> descriptor;
  uint64_t local_bytes = 0;
  /// What the user said that it holds. The debugger shows it so where the kernel names no type.
  std::optional<ElementType> element_type;

  static Argument of_value(std::span<const std::byte> value, uint32_t natural_alignment = 1) {
    return {.bytes = {value.begin(), value.end()}, .alignment = natural_alignment};
  }
  template <class Number>
  static Argument of_number(Number number) {
    return of_value(std::as_bytes(std::span(&number, 1)), sizeof number);
  }
  static Argument of_buffer(std::shared_ptr<Buffer> memory) {
    return {.kind = Kind::buffer, .buffer = std::move(memory)};
  }
  static Argument of_local(uint64_t size) { return {.kind = Kind::local, .local_bytes = size}; }
  static Argument of_image(std::shared_ptr<Buffer> image_descriptor, std::shared_ptr<Buffer> pixels) {
    return {.kind = Kind::image, .buffer = std::move(pixels), .descriptor = std::move(image_descriptor)};
  }
  static Argument of_sampler(std::shared_ptr<Buffer> sampler_descriptor) {
    return {.kind = Kind::sampler, .descriptor = std::move(sampler_descriptor)};
  }
};

}  // namespace gcn::emu

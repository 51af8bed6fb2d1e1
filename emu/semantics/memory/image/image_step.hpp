// What all MIMG instructions have in common. Each works on the whole wave at once.
#pragma once

#include <memory>

#include "emu/semantics/memory/components.hpp"
#include "emu/semantics/memory/image/texel_layout.hpp"

namespace gcn::emu {

/// An image as one execution finds it.
struct BoundImage {
  BoundImage(const ImageDescriptor& image, HostSimd simd)
      : descriptor(image), codec(image.format, simd), layout(image, codec.bytes(), simd) {}

  ImageDescriptor descriptor;
  ElementCodec codec;
  TexelLayout layout;
};

class ImageStep : public Step {
 public:
  ImageStep(const isa::Instruction& instruction, const StepSettings& settings);

  void run(Wave& wave, Surroundings& surroundings) const final;

 protected:
  /// Leaves in `results` what the destination should hold.
  virtual void execute(MemoryPort& port, const BoundImage& image, LaneMask lanes,
                       DataRegisters& results) const = 0;

  const isa::Instruction instruction_;
  const isa::Operation& operation_;
  const AccessShape shape_;
  const ComponentLayout components_;
  const HostSimd simd_;

 private:
  ImageDescriptor descriptor(const Wave& wave) const;

  Delivery delivery_;
  isa::Target target_;
};

/// Loads, stores and atomics, which name one texel by integers.
std::unique_ptr<Step> prepare_texel_access(const isa::Instruction& instruction, const StepSettings& settings);
/// image_sample* and image_gather4*.
std::unique_ptr<Step> prepare_image_sample(const isa::Instruction& instruction, const StepSettings& settings);

}  // namespace gcn::emu

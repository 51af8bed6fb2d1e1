#pragma once

#include <memory>

#include "emu/opencl/context.hpp"
#include "emu/runtime/buffer.hpp"
#include "emu/runtime/image.hpp"

namespace gcn::opencl {

struct Sampler : Object<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
  std::shared_ptr<Context> context;
  emu::SamplerState state;
  std::shared_ptr<emu::Buffer> descriptor;
};

}  // namespace gcn::opencl

#include "emu/opencl/sampler.hpp"

#include "emu/opencl/platform.hpp"

namespace gcn::opencl {
namespace {

cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
  const auto sampler = std::make_shared<Sampler>();
  sampler->context = Context::from(context);
  require(Platform::get().device().target().has_images, CL_INVALID_OPERATION, "this chip has no images");
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
          "{:#x} is no addressing mode", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
          "{:#x} is no filter mode", filter);
  sampler->state = {normalized != CL_FALSE, static_cast<emu::Addressing>(addressing),
                    static_cast<emu::Filter>(filter)};
  sampler->descriptor = host::Runtime::get().make_on_device([&] {
    return emu::descriptor_buffer(Platform::get().device(), emu::make_sampler_object(sampler->state),
                                  "a sampler");
  });
  return sampler->give_to_host();
}

Info sampler_info(cl_sampler handle, cl_sampler_info query) {
  const auto sampler = Sampler::from(handle);
  const emu::SamplerState& state = sampler->state;
  switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT: return sampler->references();
    case CL_SAMPLER_CONTEXT: return sampler->context->handle();
    case CL_SAMPLER_NORMALIZED_COORDS: return cl_bool{state.normalized};
    case CL_SAMPLER_ADDRESSING_MODE: return static_cast<cl_addressing_mode>(state.addressing);
    case CL_SAMPLER_FILTER_MODE: return static_cast<cl_filter_mode>(state.filter);
    default: refuse_query(query);
  }
}

}  // namespace

void add_sampler_calls(cl_icd_dispatch& table) {
  table.clCreateSampler = entry<"clCreateSampler", create_sampler>;
  table.clRetainSampler = entry<"clRetainSampler", Sampler::retain>;
  table.clReleaseSampler = entry<"clReleaseSampler", Sampler::release>;
  table.clGetSamplerInfo = entry<"clGetSamplerInfo", sampler_info>;
}

}  // namespace gcn::opencl

#include <cstring>
#include <numeric>

#include "tests/emu/opencl/host.hpp"

namespace gcn::opencl {
namespace {

using Floats = std::vector<float>;

cl_mem make_image(const Host& host, cl_image_format format, const cl_image_desc& description,
                  void* pixels = nullptr, cl_mem_flags flags = CL_MEM_COPY_HOST_PTR) {
  return clCreateImage(host.context, pixels != nullptr ? flags : 0, &format, &description, pixels,
                       Succeeds());
}

TEST_CASE_METHOD(Host, "kernels read every kind of image") {
  Floats pixels(24);
  std::iota(pixels.begin(), pixels.end(), 0);
  const cl_image_format format{CL_R, CL_FLOAT};
  cl_image_desc over_buffer{CL_MEM_OBJECT_IMAGE1D_BUFFER, 24};
  over_buffer.buffer = buffer(pixels);
  cl_kernel sample = kernel(R"(
    kernel void k(global float* out, sampler_t smooth, image1d_t a, image1d_array_t b, image2d_t c,
                  image2d_array_t d, image3d_t e, image1d_buffer_t f) {
      const sampler_t wrap = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
      out[0] = read_imagef(a, wrap, 1.3f).x;
      out[1] = read_imagef(b, (int2)(1, 2)).x;
      out[2] = read_imagef(c, smooth, (float2)(1.0f, 1.0f)).x;
      out[3] = read_imagef(d, (int4)(3, 1, 1, 0)).x;
      out[4] = read_imagef(e, smooth, (float4)(9.0f, 0.5f, 1.0f, 0)).x;
      out[5] = read_imagef(f, 23).x;
      out[6] = get_image_array_size(b) * 100 + get_image_array_size(d) * 10 + get_image_depth(e);
      out[7] = get_image_channel_order(c) == CLK_R && get_image_channel_data_type(c) == CLK_FLOAT;
    })");
  cl_mem out = buffer(Floats(8));
  set_arguments(sample, out,
                clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, Succeeds()),
                make_image(*this, format, {CL_MEM_OBJECT_IMAGE1D, 24}, pixels.data()),
                make_image(*this, format, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, 0, 0, 6}, pixels.data()),
                make_image(*this, format, {CL_MEM_OBJECT_IMAGE2D, 4, 6}, pixels.data()),
                make_image(*this, format, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 3, 0, 2}, pixels.data()),
                make_image(*this, format, {CL_MEM_OBJECT_IMAGE3D, 4, 2, 3}, pixels.data()),
                make_image(*this, format, over_buffer));
  REQUIRE(launch(sample, 1) == CL_SUCCESS);
  CHECK(read<float>(out) == Floats{7, 9, 2.5, 19, 7, 23, 623, 1});
}

TEST_CASE_METHOD(Host, "a fill and a kernel's write give the same pixel, in every format") {
  cl_kernel write = kernel(R"(
    kernel void k(write_only image2d_t image, float4 colour) {
      const int type = get_image_channel_data_type(image);
      if (type >= CLK_SIGNED_INT8 && type <= CLK_UNSIGNED_INT32) write_imagei(image, (int2)(1, 0), as_int4(colour));
      else write_imagef(image, (int2)(1, 0), colour);
    })");
  std::vector<cl_image_format> formats(256);
  cl_uint count = 0;
  clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, formats.size(), formats.data(), &count);
  formats.resize(count);
  REQUIRE(count >= 11);
  for (const cl_image_format& format : formats) {
    CAPTURE(format.image_channel_order, format.image_channel_data_type);
    const cl_channel_type type = format.image_channel_data_type;
    cl_float4 colour{{0.25F, -0.75F, 1.5F, 0.125F}};
    const cl_int4 integers{{1, 2, 100, 4}};
    if (type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32) std::memcpy(&colour, &integers, sizeof colour);
    cl_mem image = make_image(*this, format, {CL_MEM_OBJECT_IMAGE2D, 2, 1});
    const size_t first[3]{}, second[3]{1}, one[3]{1, 1, 1};
    clEnqueueFillImage(queue, image, &colour, first, one, 0, nullptr, nullptr);
    set_arguments(write, image, colour);
    REQUIRE(launch(write, 1) == CL_SUCCESS);
    Ints filled(4), written(4);
    clEnqueueReadImage(queue, image, CL_TRUE, first, one, 0, 0, filled.data(), 0, nullptr, nullptr);
    clEnqueueReadImage(queue, image, CL_TRUE, second, one, 0, 0, written.data(), 0, nullptr, nullptr);
    CHECK(filled == written);
    if (format.image_channel_order == CL_BGRA && type == CL_UNORM_INT8) CHECK(filled[0] == 0x204000ff);
  }
}

TEST_CASE_METHOD(Host, "an image over padded host memory follows maps") {
  Ints memory{1, 2, -1, 3, 4, -1};
  cl_mem image = make_image(*this, {CL_R, CL_SIGNED_INT32}, {CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 12},
                            memory.data(), CL_MEM_USE_HOST_PTR);
  const size_t zero[3]{}, second_row[3]{0, 1}, row[3]{2, 1, 1}, all[3]{2, 2, 1};
  clEnqueueCopyBufferToImage(queue, buffer(Ints{8, 9}), image, 0, second_row, row, 0, nullptr, nullptr);
  size_t pitch = 0;
  void* mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, second_row, row, &pitch, nullptr, 0,
                                   nullptr, nullptr, Succeeds());
  CHECK((mapped == &memory[3] && pitch == 12));
  CHECK(memory == Ints{1, 2, -1, 8, 9, -1});
  memory[4] = 5;
  clEnqueueUnmapMemObject(queue, image, mapped, 0, nullptr, nullptr);
  cl_mem packed = buffer(Ints(4));
  clEnqueueCopyImageToBuffer(queue, image, packed, zero, all, 0, 0, nullptr, nullptr);
  CHECK(read(packed) == Ints{1, 2, 8, 5});
}

}  // namespace
}  // namespace gcn::opencl

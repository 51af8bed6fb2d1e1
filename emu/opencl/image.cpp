// Making images, and their geometry.
#include <algorithm>

#include "emu/opencl/memory.hpp"
#include "emu/opencl/platform.hpp"

namespace gcn::opencl {

using emu::ImageKind;

Box Memory::box_of_pixels(const size_t* origin, const size_t* region) const {
  const Size3 first = read_size3(origin);
  const Size3 count = read_size3(region);
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t size = layout->extent[axis];
    require(first[axis] <= size && count[axis] <= size - first[axis], CL_INVALID_VALUE,
            "{} pixels from {} leave the image, which has {} along axis {}", count[axis], first[axis], size,
            axis);
  }
  const size_t pixel = layout->format.pixel_bytes();
  const size_t row_pitch = pixel * layout->extent[0];
  return Box::at({first[0] * pixel, first[1], first[2]}, {count[0] * pixel, count[1], count[2]}, row_pitch,
                 row_pitch * layout->extent[1]);
}

// The layers of a 1D array are rows here, but OpenCL calls their distance the slice pitch.
Box Memory::host_box_of_pixels(const Size3& origin, const Size3& extent, size_t row_pitch,
                               size_t slice_pitch) const {
  if (layout->kind == ImageKind::image1d_array && slice_pitch != 0) row_pitch = std::exchange(slice_pitch, 0);
  return Box::at({origin[0] * layout->format.pixel_bytes(), origin[1], origin[2]}, extent, row_pitch,
                 slice_pitch);
}

namespace {

bool is_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}
bool is_array(ImageKind kind) { return kind == ImageKind::image1d_array || kind == ImageKind::image2d_array; }
bool has_slices(ImageKind kind) { return is_array(kind) || kind == ImageKind::image3d; }
bool has_height(ImageKind kind) {
  return kind == ImageKind::image2d || kind == ImageKind::image2d_array || kind == ImageKind::image3d;
}

emu::PixelFormat read_pixel_format(const cl_image_format* given) {
  require(given != nullptr && given->image_channel_order >= CL_R && given->image_channel_order <= CL_ABGR &&
              given->image_channel_data_type >= CL_SNORM_INT8 &&
              given->image_channel_data_type <= CL_UNORM_INT_101010_2,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null, or has no valid order and type");
  const emu::PixelFormat format{static_cast<emu::ChannelOrder>(given->image_channel_order),
                                static_cast<emu::ChannelType>(given->image_channel_data_type)};
  require(format.is_supported(), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "clGetSupportedImageFormats does not list this format");
  return format;
}

emu::ImageLayout read_image_layout(const cl_image_format* format, const cl_image_desc* description) {
  emu::ImageLayout layout{.format = read_pixel_format(format)};
  require(description != nullptr && is_image_type(description->image_type) &&
              description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR,
          "the description is null, has no image type, or asks for mipmaps or samples");
  layout.kind = static_cast<ImageKind>(description->image_type);
  require((description->buffer != nullptr) == (layout.kind == ImageKind::image1d_buffer),
          CL_INVALID_IMAGE_DESCRIPTOR, "a 1D buffer image needs a buffer, and no other kind takes one");

  std::vector<size_t> sizes{description->image_width};
  if (has_height(layout.kind)) sizes.push_back(description->image_height);
  if (has_slices(layout.kind)) {
    sizes.push_back(is_array(layout.kind) ? description->image_array_size : description->image_depth);
  }
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    layout.extent[axis] = std::min<size_t>(sizes[axis], UINT32_MAX);
  require(layout.fits_device() && layout.bytes() <= Platform::get().max_allocation(), CL_INVALID_IMAGE_SIZE,
          "the device takes no image of {} x {} x {} pixels of this kind", layout.extent[0], layout.extent[1],
          layout.extent[2]);
  return layout;
}

void set_host_pitches(Memory& image, size_t row_pitch, size_t slice_pitch) {
  const emu::ImageLayout& layout = *image.layout;
  const size_t pixel = layout.format.pixel_bytes();
  const size_t least_row = pixel * layout.extent[0];
  image.host_row_pitch = row_pitch != 0 ? row_pitch : least_row;
  require(image.host_row_pitch >= least_row && row_pitch % pixel == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "the row pitch must be whole pixels, and at least {} bytes", least_row);
  if (!has_slices(layout.kind)) return;
  const size_t least_slice = image.host_row_pitch * (has_height(layout.kind) ? layout.extent[1] : 1);
  image.host_slice_pitch = slice_pitch != 0 ? slice_pitch : least_slice;
  require(image.host_slice_pitch >= least_slice && slice_pitch % image.host_row_pitch == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "the slice pitch must be whole rows, and at least {} bytes",
          least_slice);
}

// The device's images have no padding, so it works on a copy of host memory that has some.
void allocate_pixels(Memory& image, const void* pixels) {
  const emu::ImageLayout& layout = *image.layout;
  const Box packed = Box::at(
      {}, {size_t{layout.format.pixel_bytes()} * layout.extent[0], layout.extent[1], layout.extent[2]});
  const Box given = image.host_box_of_pixels({}, packed.extent, image.host_row_pitch, image.host_slice_pitch);
  const bool in_place = image.host_pointer != nullptr && given.end() == packed.end();
  image.allocate(layout.bytes(), in_place);
  if (pixels != nullptr && !in_place) copy_box(pixels, given, *image.storage, packed);
  if (image.host_pointer == nullptr) set_host_pitches(image, 0, 0);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* pixels) {
  auto image = Memory::make(context, flags, pixels);
  emu::Device& device = Platform::get().device();
  require(device.target().has_images, CL_INVALID_OPERATION, "{} has no images", device.target().name);
  const emu::ImageLayout layout = read_image_layout(format, description);
  require(pixels != nullptr || (description->image_row_pitch == 0 && description->image_slice_pitch == 0),
          CL_INVALID_IMAGE_DESCRIPTOR, "pitches are given without a host pointer");
  if (description->buffer != nullptr) {
    const auto buffer = Memory::from(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    require(!buffer->layout && buffer->context == image->context && layout.bytes() <= buffer->storage->size(),
            CL_INVALID_IMAGE_DESCRIPTOR, "the image needs a buffer of at least {} bytes, of the same context",
            layout.bytes());
    image = buffer->make_view(flags, 0, layout.bytes());
  }
  image->layout = layout;
  set_host_pitches(*image, description->image_row_pitch, description->image_slice_pitch);
  const auto device_lock = host::Runtime::get().lock_device();
  if (!image->storage) allocate_pixels(*image, pixels);
  const emu::ImageObject object = emu::make_image_object(layout, image->storage->address(), device.target());
  image->descriptor =
      host::Runtime::get().make_on_device([&] { return emu::descriptor_buffer(device, object, "an image"); });
  return image->give_to_host();
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* pixels) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch};
  return create_image(context, flags, format, &description, pixels);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* pixels) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch};
  return create_image(context, flags, format, &description, pixels);
}

cl_image_format to_opencl(const emu::PixelFormat& format) {
  return {static_cast<cl_channel_order>(format.order), static_cast<cl_channel_type>(format.type)};
}

void get_image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                       cl_image_format* out, cl_uint* count_out) {
  Context::from(context);
  check_memory_flags(flags);
  require(is_image_type(type) && (out == nullptr || capacity > 0), CL_INVALID_VALUE,
          "the type is no image's, or the list has no room");
  std::vector<cl_image_format> formats;
  for (const emu::PixelFormat& format : emu::supported_pixel_formats()) formats.push_back(to_opencl(format));
  give_list(formats, capacity, out, count_out);
}

Info image_info(cl_mem handle, cl_image_info query) {
  const auto image = Memory::from(handle);
  require(image->layout.has_value(), CL_INVALID_MEM_OBJECT, "it is a buffer, not an image");
  const auto& [kind, format, extent] = *image->layout;
  switch (query) {
    case CL_IMAGE_FORMAT: return to_opencl(format);
    case CL_IMAGE_ELEMENT_SIZE: return size_t{format.pixel_bytes()};
    case CL_IMAGE_ROW_PITCH: return image->host_row_pitch;
    case CL_IMAGE_SLICE_PITCH: return image->host_slice_pitch;
    case CL_IMAGE_WIDTH: return size_t{extent[0]};
    case CL_IMAGE_HEIGHT: return size_t{has_height(kind) ? extent[1] : 0};
    case CL_IMAGE_DEPTH: return size_t{kind == ImageKind::image3d ? extent[2] : 0};
    case CL_IMAGE_ARRAY_SIZE: return size_t{is_array(kind) ? extent[has_height(kind) ? 2 : 1] : 0};
    case CL_IMAGE_BUFFER: return handle_or_null(image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return cl_uint{0};
    default: refuse_query(query);
  }
}

}  // namespace

void add_image_calls(cl_icd_dispatch& table) {
  table.clCreateImage = entry<"clCreateImage", create_image>;
  table.clCreateImage2D = entry<"clCreateImage2D", create_image_2d>;
  table.clCreateImage3D = entry<"clCreateImage3D", create_image_3d>;
  table.clGetSupportedImageFormats = entry<"clGetSupportedImageFormats", get_image_formats>;
  table.clGetImageInfo = entry<"clGetImageInfo", image_info>;
}

}  // namespace gcn::opencl

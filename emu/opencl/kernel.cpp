#include "emu/opencl/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "emu/opencl/platform.hpp"
#include "isa/support/bytes.hpp"
#include "isa/support/text.hpp"

namespace gcn::opencl {
namespace {

constexpr cl_uint kMaxUndeclaredArguments = 1024;

KernelArgument value_argument(size_t size, const void* value) {
  require(value != nullptr, CL_INVALID_ARG_VALUE, "the value is null");
  const uint32_t natural_alignment = std::min<size_t>(size & -size, sizeof(cl_long16));
  return {emu::Argument::of_value({static_cast<const std::byte*>(value), size}, natural_alignment)};
}

KernelArgument local_argument(size_t size, const void* value) {
  require(value == nullptr, CL_INVALID_ARG_VALUE,
          "it is a __local pointer, which takes a size and a null value");
  require(size > 0, CL_INVALID_ARG_SIZE, "it is a __local pointer, whose size cannot be 0");
  return {emu::Argument::of_local(size)};
}

KernelArgument memory_argument(const std::shared_ptr<Memory>& memory) {
  return {memory->layout ? emu::Argument::of_image(memory->descriptor, memory->storage)
                         : emu::Argument::of_buffer(memory->storage),
          memory};
}

KernelArgument sampler_argument(const std::shared_ptr<Sampler>& sampler) {
  return {.value = emu::Argument::of_sampler(sampler->descriptor), .sampler = sampler};
}

KernelArgument buffer_argument(const void* value) {
  cl_mem handle = value != nullptr ? load_bytes<cl_mem>(value) : nullptr;
  if (handle == nullptr) return {emu::Argument::of_buffer(nullptr)};
  const auto buffer = Memory::from(handle);
  require(!buffer->layout, CL_INVALID_MEM_OBJECT, "it takes a buffer, not an image");
  return memory_argument(buffer);
}

KernelArgument image_argument(const isa::ArgumentMetadata& parameter, cl_mem handle) {
  const auto image = Memory::from(handle);
  require(image->layout.has_value(), CL_INVALID_MEM_OBJECT, "it takes an image, not a buffer");
  const cl_mem_flags forbidden = parameter.access == "read_only" ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
  require((image->flags & forbidden) == 0, CL_INVALID_ARG_VALUE, "it is {}, which the image's flags forbid",
          parameter.access);
  return memory_argument(image);
}

KernelArgument declared_argument(const isa::ArgumentMetadata& parameter, size_t size, const void* value) {
  const std::string& kind = parameter.value_kind;
  if (kind == "dynamic_shared_pointer") return local_argument(size, value);
  require(size == parameter.size, CL_INVALID_ARG_SIZE, "it takes {} bytes, not {}", parameter.size, size);
  if (kind == "global_buffer") return buffer_argument(value);
  require(value != nullptr, CL_INVALID_ARG_VALUE, "the value is null");
  if (kind == "by_value") return value_argument(size, value);
  require(size == sizeof(cl_mem) && (kind == "image" || kind == "sampler"), CL_INVALID_ARG_VALUE,
          "it is a {}, which is not supported", kind);
  return kind == "image" ? image_argument(parameter, load_bytes<cl_mem>(value))
                         : sampler_argument(Sampler::from(load_bytes<cl_sampler>(value)));
}

// For a hand-written kernel with no metadata, the value itself shows what it is.
KernelArgument undeclared_argument(size_t size, const void* value) {
  if (value == nullptr) return local_argument(size, value);
  require(size > 0, CL_INVALID_ARG_SIZE, "the size is 0");
  if (size == sizeof(cl_mem)) {
    if (const auto memory = Memory::find(load_bytes<cl_mem>(value))) return memory_argument(memory);
    if (const auto sampler = Sampler::find(load_bytes<cl_sampler>(value))) return sampler_argument(sampler);
  }
  return value_argument(size, value);
}

}  // namespace

Kernel::Kernel(std::shared_ptr<Program> program, const isa::Kernel& code)
    : program_(std::move(program)), code_(code) {
  if (code.metadata) {
    for (const isa::ArgumentMetadata& argument : code.metadata->args) {
      if (!argument.is_hidden()) parameters_.push_back(&argument);
    }
  }
  arguments_.resize(parameters_.size());
  ++program_->attached_kernels;
}

Kernel::~Kernel() { --program_->attached_kernels; }

size_t Kernel::max_group_items() const {
  const uint32_t declared = code_.metadata ? code_.metadata->max_flat_workgroup_size : 0;
  const size_t most = declared != 0 ? declared : emu::kMaxGroupItems;
  // Assembly, and a kernel that requires its size, may go beyond what the device reports.
  return program_->source && !required_group() ? std::min(most, Platform::get().max_group_items()) : most;
}

std::optional<emu::Dim3> Kernel::required_group() const {
  return code_.metadata ? code_.metadata->reqd_workgroup_size : std::nullopt;
}

uint64_t Kernel::lds_bytes() const {
  uint64_t bytes = code_.descriptor.get(isa::kd::kGroupSegmentFixedSize);
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (!arguments_[i] || arguments_[i]->without_memory.value.kind != emu::Argument::Kind::local) continue;
    const uint32_t alignment = code_.metadata ? std::max(parameters_[i]->pointee_align, 1U) : 1;
    bytes = round_up(bytes, alignment) + arguments_[i]->without_memory.value.local_bytes;
  }
  return bytes;
}

const isa::ArgumentMetadata& Kernel::parameter(cl_uint index) const {
  require(code_.metadata.has_value(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the kernel has no metadata");
  require(index < parameters_.size(), CL_INVALID_ARG_INDEX, "the kernel has {} arguments",
          parameters_.size());
  return *parameters_[index];
}

void Kernel::set_argument(cl_uint index, size_t size, const void* value) try {
  require(code_.metadata || index < kMaxUndeclaredArguments, CL_INVALID_ARG_INDEX,
          "a kernel without metadata has at most {} arguments", kMaxUndeclaredArguments);
  const KernelArgument argument =
      code_.metadata ? declared_argument(parameter(index), size, value) : undeclared_argument(size, value);
  if (index >= arguments_.size()) arguments_.resize(index + 1);
  arguments_[index] = argument.memory ? HeldArgument{.memory = argument.memory} : HeldArgument{argument};
} catch (Error& error) {
  error.reason = fmt::format("{}: {}", describe_argument(index), error.reason);
  throw;
}

std::string Kernel::describe_argument(size_t index) const {
  const bool is_named = index < parameters_.size() && !parameters_[index]->name.empty();
  return fmt::format("argument {}{} of kernel '{}'", index,
                     is_named ? " '" + parameters_[index]->name + "'" : "", code_.name);
}

std::vector<KernelArgument> Kernel::arguments() const {
  std::vector<KernelArgument> all;
  for (const auto& held : arguments_) {
    if (!held) program_->context->fail(CL_INVALID_KERNEL_ARGS, describe_argument(all.size()) + " is not set");
    const std::shared_ptr<Memory> memory = held->memory ? held->memory->lock() : nullptr;
    if (held->memory && (!memory || memory->is_released())) {
      const std::string reason =
          describe_argument(all.size()) + " has been released; a kernel does not keep its arguments alive";
      program_->context->notify(reason);
      throw Error{CL_INVALID_KERNEL_ARGS, reason, true, true};
    }
    all.push_back(memory ? memory_argument(memory) : held->without_memory);
  }
  return all;
}

namespace {

cl_kernel create_kernel(cl_program handle, const char* name) {
  const auto program = Program::from(handle);
  const std::vector<const isa::Kernel*> kernels = program->kernels();
  require(name != nullptr, CL_INVALID_VALUE, "the name is null");
  std::vector<std::string_view> names;
  for (const isa::Kernel* code : kernels) {
    if (code->name == name) return std::make_shared<Kernel>(program, *code)->give_to_host();
    names.push_back(code->name);
  }
  throw Error{CL_INVALID_KERNEL_NAME,
              fmt::format("the program has no kernel '{}'{}", name, did_you_mean(name, names))};
}

void create_all_kernels(cl_program handle, cl_uint capacity, cl_kernel* out, cl_uint* count_out) {
  const auto program = Program::from(handle);
  const std::vector<const isa::Kernel*> kernels = program->kernels();
  if (out != nullptr) {
    require(capacity >= kernels.size(), CL_INVALID_VALUE, "the list has room for {} of {} kernels", capacity,
            kernels.size());
    for (const isa::Kernel* code : kernels) *out++ = std::make_shared<Kernel>(program, *code)->give_to_host();
  }
  if (count_out != nullptr) *count_out = kernels.size();
}

void set_kernel_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  Kernel::from(kernel)->set_argument(index, size, value);
}

std::string kernel_attributes(const isa::Kernel& code) {
  if (!code.metadata) return "";
  std::vector<std::string> attributes;
  if (const auto& size = code.metadata->reqd_workgroup_size) {
    attributes.push_back(fmt::format("reqd_work_group_size({})", fmt::join(*size, ",")));
  }
  if (const auto& size = code.metadata->workgroup_size_hint) {
    attributes.push_back(fmt::format("work_group_size_hint({})", fmt::join(*size, ",")));
  }
  if (const auto& type = code.metadata->vec_type_hint; !type.empty()) {
    attributes.push_back(fmt::format("vec_type_hint({})", type));
  }
  return fmt::format("{}", fmt::join(attributes, " "));
}

Info kernel_info(cl_kernel handle, cl_kernel_info query) {
  const auto kernel = Kernel::from(handle);
  switch (query) {
    case CL_KERNEL_FUNCTION_NAME: return kernel->code().name;
    case CL_KERNEL_NUM_ARGS: return static_cast<cl_uint>(kernel->argument_count());
    case CL_KERNEL_REFERENCE_COUNT: return kernel->references();
    case CL_KERNEL_CONTEXT: return kernel->program().context->handle();
    case CL_KERNEL_PROGRAM: return kernel->program().handle();
    case CL_KERNEL_ATTRIBUTES: return kernel_attributes(kernel->code());
    default: refuse_query(query);
  }
}

Info kernel_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info query) {
  const auto kernel = Kernel::from(handle);
  if (device != nullptr) Platform::check(device);
  const emu::Dim3 required = kernel->required_group().value_or(emu::Dim3{});
  switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE: return kernel->max_group_items();
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return Size3{required[0], required[1], required[2]};
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return size_t{emu::kWaveSize};
    case CL_KERNEL_LOCAL_MEM_SIZE: return cl_ulong{kernel->lds_bytes()};
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return cl_ulong{kernel->code().descriptor.get(isa::kd::kPrivateSegmentFixedSize)};
    default: refuse_query(query);
  }
}

cl_kernel_arg_address_qualifier address_qualifier(const isa::ArgumentMetadata& parameter) {
  if (parameter.value_kind == "dynamic_shared_pointer") return CL_KERNEL_ARG_ADDRESS_LOCAL;
  if (parameter.value_kind == "image") return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  if (parameter.value_kind != "global_buffer") return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  return parameter.address_space == "constant" ? CL_KERNEL_ARG_ADDRESS_CONSTANT
                                               : CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

cl_kernel_arg_access_qualifier access_qualifier(const isa::ArgumentMetadata& parameter) {
  if (parameter.access == "read_only") return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (parameter.access == "write_only") return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  return parameter.access == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

cl_kernel_arg_type_qualifier type_qualifier(const isa::ArgumentMetadata& parameter) {
  return (parameter.is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (parameter.is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (parameter.is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

Info kernel_argument_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info query) {
  const auto kernel = Kernel::from(handle);
  const isa::ArgumentMetadata& parameter = kernel->parameter(index);
  const Program& program = kernel->program();
  require(!program.source || program.options.find("-cl-kernel-arg-info") != std::string::npos,
          CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info");
  switch (query) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return address_qualifier(parameter);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return access_qualifier(parameter);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return type_qualifier(parameter);
    case CL_KERNEL_ARG_TYPE_NAME: return parameter.type_name;
    case CL_KERNEL_ARG_NAME: return parameter.name;
    default: refuse_query(query);
  }
}

}  // namespace

void add_kernel_calls(cl_icd_dispatch& table) {
  table.clCreateKernel = entry<"clCreateKernel", create_kernel>;
  table.clCreateKernelsInProgram = entry<"clCreateKernelsInProgram", create_all_kernels>;
  table.clRetainKernel = entry<"clRetainKernel", Kernel::retain>;
  table.clReleaseKernel = entry<"clReleaseKernel", Kernel::release>;
  table.clSetKernelArg = entry<"clSetKernelArg", set_kernel_argument>;
  table.clGetKernelInfo = entry<"clGetKernelInfo", kernel_info>;
  table.clGetKernelWorkGroupInfo = entry<"clGetKernelWorkGroupInfo", kernel_group_info>;
  table.clGetKernelArgInfo = entry<"clGetKernelArgInfo", kernel_argument_info>;
}

}  // namespace gcn::opencl

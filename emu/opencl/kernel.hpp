#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "emu/opencl/memory.hpp"
#include "emu/opencl/program.hpp"
#include "emu/opencl/sampler.hpp"
#include "emu/runtime/argument.hpp"

namespace gcn::opencl {

/// What clSetKernelArg gave, with the object that it came from.
struct KernelArgument {
  emu::Argument value;
  std::shared_ptr<Memory> memory;
  std::shared_ptr<Sampler> sampler;
};

class Kernel : public Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
 public:
  Kernel(std::shared_ptr<Program> program, const isa::Kernel& code);
  ~Kernel();

  Program& program() const { return *program_; }
  const isa::Kernel& code() const { return code_; }
  size_t max_group_items() const;
  std::optional<emu::Dim3> required_group() const;
  uint64_t lds_bytes() const;

  /// Without metadata, a kernel has as many as the host has set.
  size_t argument_count() const { return arguments_.size(); }
  const isa::ArgumentMetadata& parameter(cl_uint index) const;
  void set_argument(cl_uint index, size_t size, const void* value);
  /// Throws unless all are set and still exist.
  std::vector<KernelArgument> arguments() const;

 private:
  /// The specification forbids a kernel to keep a memory object alive.
  struct HeldArgument {
    KernelArgument without_memory;
    std::optional<std::weak_ptr<Memory>> memory;
  };

  std::string describe_argument(size_t index) const;

  std::shared_ptr<Program> program_;
  const isa::Kernel& code_;
  std::vector<const isa::ArgumentMetadata*> parameters_;
  std::vector<std::optional<HeldArgument>> arguments_;
};

}  // namespace gcn::opencl

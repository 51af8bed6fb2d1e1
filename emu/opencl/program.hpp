#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emu/opencl/context.hpp"
#include "emu/runtime/module.hpp"

namespace gcn::opencl {

struct Program : Object<Program, cl_program, CL_INVALID_PROGRAM> {
  /// Throws CL_INVALID_PROGRAM_EXECUTABLE unless it has been built.
  std::vector<const isa::Kernel*> kernels() const;

  std::shared_ptr<Context> context;
  std::optional<std::string> source;

  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  cl_program_binary_type binary_type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::vector<uint8_t> binary;
  /// Of an executable.
  std::shared_ptr<emu::Module> module;
  /// The kernel objects made from it, which keep it from being built again.
  size_t attached_kernels = 0;
};

}  // namespace gcn::opencl

// What only DWARF says of a HIP kernel: its parameters, and its `__shared__` variables.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gcn::isa {

class CodeObject;

struct SharedVariable {
  // The one that declares it. Empty if none does, or DWARF does not say.
  std::string function;
  // "a or b", if each of them has one of two places.
  std::string name;
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct SourceParameter {
  std::string name;
  // Of a number or a pointer to one, as the metadata of OpenCL C spells it: "uint", "float*". Else empty.
  std::string type;
};

struct KernelSource {
  std::vector<SourceParameter> parameters;
  // By offset. Empty unless their places are certain.
  std::vector<SharedVariable> shared;
};

// By the kernel's symbol, for the kernels that were written in C++ and built with -g.
std::map<std::string, KernelSource> read_kernel_sources(const CodeObject& object);

}  // namespace gcn::isa

// Code objects: those in the program's fat binaries, and those that it loads itself.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emu/hip/abi.hpp"
#include "emu/runtime/module.hpp"

namespace gcn::hip {

class Module;

/// A hipFunction_t.
struct Function {
  /// The first call loads its module.
  const isa::Kernel& kernel();

  Module& module;
  std::string name;
  const isa::Kernel* found = nullptr;
  /// What hipFuncSetAttribute has set. As on AMD's chips, they change nothing.
  int most_dynamic_lds = -1;
  int preferred_carveout = -1;
};

struct Variable {
  void* pointer;
  size_t size;
};

class Module {
 public:
  /// A fat binary, which is not read until it is needed.
  explicit Module(const void* image) : image_(image) {}
  /// A bundle or a code object, which is loaded now.
  Module(std::span<const uint8_t> image, std::string name);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// Throws if it has no code for the device.
  const std::shared_ptr<emu::Module>& loaded();
  /// Its variables go back to their first values.
  void unload();
  std::vector<std::string> targets() const;

  /// `host_address` is that of the function or the variable that stands for it in the host's code, if any.
  Function& add_function(std::string name, const void* host_address = nullptr);
  void add_variable(std::string name, const void* host_address);
  /// The host's code uses it at once, before the chip is chosen. Gives its memory.
  void* add_managed_variable(std::string name, std::span<const std::byte> first_value, size_t alignment);

  /// Throw NotFound.
  Function& function_named(const std::string& name);
  Variable variable_named(const std::string& name);

 private:
  friend void map_managed_variables();

  struct ManagedVariable {
    std::string name;
    std::shared_ptr<std::byte> memory;
    size_t size;
    bool is_mapped = false;
  };

  std::span<const uint8_t> image() const;
  void load(std::span<const uint8_t> image, std::string name);
  void link_managed_variables();

  /// Null unless it is a fat binary.
  const void* image_ = nullptr;
  std::shared_ptr<emu::Module> loaded_;
  std::map<std::string, Function> functions_;
  std::vector<const void*> host_addresses_;
  std::vector<ManagedVariable> managed_;
};

/// The newest chip that the most of them have code for.
const isa::Target& target_for_fat_binaries();
/// Makes the `__managed__` variables allocations, unless they are already.
void map_managed_variables();

/// From a kernel's address in the host's code, or from a hipFunction_t.
Function& function_for(const void* handle);
/// From its address in the host's code.
Variable variable_for(const void* symbol);

}  // namespace gcn::hip

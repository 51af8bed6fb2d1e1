// Fat binaries, modules, and what their kernels and variables are like.
#include <algorithm>

#include "emu/exec/occupancy.hpp"
#include "emu/hip/device.hpp"
#include "emu/hip/module.hpp"
#include "emu/profile/occupancy_analysis.hpp"
#include "isa/codec/target_id.hpp"
#include "isa/object/bundle.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::hip {
namespace {

struct FatBinaryWrapper {
  uint32_t magic;
  uint32_t version;
  const void* image;
};

Module& module_from(const Module* handle, Status invalid = Status::InvalidHandle) {
  return *Handles<Module>::get(handle, invalid, "module");
}

void load_image(Module** module, const void* image) try {
  given(module);
  const std::span bytes(&given(static_cast<const uint8_t*>(image), "the image"), isa::image_size_at(image));
  const size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  *module = Handles<Module>::add(
      std::make_shared<Module>(bytes, fmt::format("module-{:08x}", static_cast<uint32_t>(hash))));
} catch (const InputError& error) {
  throw Error{Status::InvalidImage, error.what()};
}

int most_threads_of(const isa::Kernel& kernel) {
  const uint32_t bound = kernel.metadata ? kernel.metadata->max_flat_workgroup_size : 0;
  return static_cast<int>(bound != 0 ? bound : emu::kMaxGroupItems);
}

FunctionAttributes attributes_of(Function& function) {
  const isa::Kernel& kernel = function.kernel();
  const uint32_t lds = kernel.descriptor.get(isa::kd::kGroupSegmentFixedSize);
  const isa::IsaVersion version = isa::TargetId(device().target()).version();
  return {.binary_version = static_cast<int>(version.major_number * 10 + version.minor_number),
          .private_bytes = kernel.descriptor.get(isa::kd::kPrivateSegmentFixedSize),
          .most_dynamic_lds = function.most_dynamic_lds >= 0
                                  ? function.most_dynamic_lds
                                  : static_cast<int>(device().max_group_lds() - lds),
          .most_threads = most_threads_of(kernel),
          .registers = static_cast<int>(profile::demand_of(device().target(), kernel, 1, lds).vgprs),
          .preferred_carveout = std::max(function.preferred_carveout, 0),
          .lds_bytes = lds};
}

int blocks_per_unit(const isa::Kernel& kernel, int threads, size_t dynamic_lds) {
  const uint64_t lds =
      kernel.descriptor.get(isa::kd::kGroupSegmentFixedSize) + std::min<uint64_t>(dynamic_lds, UINT32_MAX);
  if (threads > most_threads_of(kernel) || lds > device().max_group_lds()) return 0;
  return static_cast<int>(
      emu::occupancy_of(device().target(), profile::demand_of(device().target(), kernel, threads, lds))
          .workgroups_per_unit);
}

Status give_occupancy(const char* name, int* blocks, const void* function, int threads, size_t dynamic_lds,
                      unsigned flags) {
  return call(name, [&] {
    given(blocks);
    require_flags(flags, 1);
    const isa::Kernel& kernel = function_for(function).kernel();
    require(threads > 0, Status::InvalidValue, "a block has at least one thread");
    *blocks = blocks_per_unit(kernel, threads, dynamic_lds);
  });
}

/// The largest block with which a unit holds the most threads, and the grid that then fills the device.
Status give_best_block(const char* name, int* grid, int* block, const void* function, size_t dynamic_lds,
                       int limit, unsigned flags) {
  return call(name, [&] {
    given(grid) = given(block) = 0;
    require_flags(flags, 1);
    const isa::Kernel& kernel = function_for(function).kernel();
    constexpr int kWave = emu::kWaveSize;
    const int largest = limit > 0 ? std::min(limit, most_threads_of(kernel)) : most_threads_of(kernel);
    int best_blocks = 0;
    for (int threads = largest; threads > 0; threads = (threads - 1) / kWave * kWave) {
      const int blocks = blocks_per_unit(kernel, threads, dynamic_lds);
      if (blocks * threads > best_blocks * *block) std::tie(best_blocks, *block) = std::pair(blocks, threads);
    }
    *grid = best_blocks * static_cast<int>(device().compute_units());
  });
}

}  // namespace

// A program's constructors call these, perhaps for thousands of kernels. They only take notes.
GCN_HIP_EXPORT Module* __hipRegisterFatBinary(const FatBinaryWrapper* wrapper) {
  const host::ApiCall locked;
  return Handles<Module>::add(std::make_shared<Module>(wrapper->image));
}

GCN_HIP_EXPORT void __hipUnregisterFatBinary(Module* module) {
  // A signal handler may call exit in the middle of a call.
  if (host::ApiCall::is_in_progress()) return;
  const host::ApiCall locked;
  Handles<Module>::remove(module);
}

GCN_HIP_EXPORT void __hipRegisterFunction(Module* module, const void* host_function, const char* /*unused*/,
                                          const char* name) {
  const host::ApiCall locked;
  module->add_function(name, host_function);
}

GCN_HIP_EXPORT void __hipRegisterVar(Module* module, const void* host_variable, const char* /*unused*/,
                                     const char* name) {
  const host::ApiCall locked;
  module->add_variable(name, host_variable);
}

GCN_HIP_EXPORT void __hipRegisterManagedVar(Module* module, void** pointer, const std::byte* first_value,
                                            const char* name, size_t size, unsigned alignment) {
  const host::ApiCall locked;
  *pointer = module->add_managed_variable(name, {first_value, size}, alignment);
}

GCN_HIP_CALL hipModuleLoadData(Module** module, const void* image) {
  return call(__func__, [&] { load_image(module, image); });
}
GCN_HIP_SYNONYM(hipModuleLoadFatBinary, hipModuleLoadData);

// The options are for a compiler, and the image is machine code already.
GCN_HIP_CALL hipModuleLoadDataEx(Module** module, const void* image, unsigned /*count*/, int* /*options*/,
                                 void** /*values*/) {
  return call(__func__, [&] { load_image(module, image); });
}

GCN_HIP_CALL hipModuleLoad(Module** module, const char* path) {
  return call(__func__, [&] {
    given(module);
    require(given(path, "the path") != '\0', Status::InvalidValue, "the path is empty");
    std::vector<uint8_t> bytes;
    try {
      bytes = read_file(path);
    } catch (const InputError& error) {
      throw Error{Status::FileNotFound, error.what()};
    }
    host::Runtime::get().publisher().add_inputs({path});
    *module = Handles<Module>::add(std::make_shared<Module>(bytes, path));
  });
}

GCN_HIP_CALL hipModuleUnload(Module* module) {
  return call(__func__, [&] {
    module_from(module, module == nullptr ? Status::InvalidHandle : Status::NotFound);
    scheduler().wait_for_all();
    Handles<Module>::remove(module);
  });
}

GCN_HIP_CALL hipModuleGetFunction(Function** function, Module* module, const char* name) {
  return call(__func__, [&] {
    given(function);
    require(given(name, "the name") != '\0', Status::InvalidValue, "the name is empty");
    *function = &module_from(module).function_named(name);
  });
}

GCN_HIP_CALL hipModuleGetFunctionCount(unsigned* count, Module* module) {
  return call(__func__, [&] { given(count) = module_from(module).loaded()->program().kernels().size(); });
}

GCN_HIP_CALL hipModuleGetGlobal(void** pointer, size_t* size, Module* module, const char* name) {
  return call(__func__, [&] {
    require(given(name, "the name") != '\0', Status::InvalidValue, "the name is empty");
    const Variable variable = module_from(module).variable_named(name);
    if (pointer != nullptr) *pointer = variable.pointer;
    if (size != nullptr) *size = variable.size;
  });
}

GCN_HIP_CALL hipGetSymbolAddress(void** pointer, const void* symbol) {
  return call(__func__, [&] {
    given(pointer);
    *pointer = variable_for(symbol).pointer;
  });
}
GCN_HIP_CALL hipGetSymbolSize(size_t* size, const void* symbol) {
  return call(__func__, [&] {
    given(size);
    *size = variable_for(symbol).size;
  });
}
GCN_HIP_CALL hipGetFuncBySymbol(Function** function, const void* symbol) {
  return call(__func__, [&] { given(function) = &function_for(symbol); });
}

GCN_HIP_EXPORT const char* hipKernelNameRef(const void* function) {
  const char* name = nullptr;
  call(__func__, [&] { name = function_for(function).name.c_str(); });
  return name;
}
GCN_HIP_EXPORT const char* hipKernelNameRefByPtr(const void* function, Stream* /*stream*/) {
  return hipKernelNameRef(function);
}

GCN_HIP_CALL hipFuncGetAttributes(FunctionAttributes* attributes, const void* function) {
  return call(__func__, [&] {
    given(attributes);
    *attributes = attributes_of(function_for(function));
  });
}

GCN_HIP_CALL hipFuncGetAttribute(int* value, int attribute, const void* function) {
  return call(__func__, [&] {
    given(value);
    require(function != nullptr, Status::InvalidHandle, "the function is null");
    const FunctionAttributes all = attributes_of(function_for(function));
    const std::array values{all.most_threads,
                            static_cast<int>(all.lds_bytes),
                            static_cast<int>(all.constant_bytes),
                            static_cast<int>(all.private_bytes),
                            all.registers,
                            all.ptx_version,
                            all.binary_version,
                            all.cache_mode,
                            all.most_dynamic_lds,
                            all.preferred_carveout};
    require(attribute >= 0 && attribute < std::ssize(values), Status::InvalidValue,
            "a function has no attribute {}", attribute);
    *value = values[attribute];
  });
}

GCN_HIP_CALL hipFuncSetAttribute(const void* handle, int attribute, int value) {
  return call(__func__, [&] {
    enum : int { kMostDynamicLds = 8, kCarveout };
    Function& function = function_for(handle);
    require(attribute == kMostDynamicLds || attribute == kCarveout, Status::InvalidValue,
            "attribute {} cannot be set", attribute);
    const bool is_lds = attribute == kMostDynamicLds;
    const int most =
        is_lds ? static_cast<int>(device().max_group_lds() - attributes_of(function).lds_bytes) : 100;
    require(value >= (is_lds ? 0 : -1) && value <= most, Status::InvalidValue,
            "the value is at most {}, not {}", most, value);
    (is_lds ? function.most_dynamic_lds : function.preferred_carveout) = value;
  });
}

// On AMD's chips LDS and the cache share nothing, and a bank has four bytes.
GCN_HIP_CALL hipFuncSetCacheConfig(const void* function, int choice) {
  return call(__func__, [&] {
    function_for(function);
    require(choice >= 0 && choice <= 3, Status::InvalidValue, "{} is no such choice", choice);
  });
}
GCN_HIP_SYNONYM(hipFuncSetSharedMemConfig, hipFuncSetCacheConfig);

GCN_HIP_CALL hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t lds) {
  return give_occupancy(__func__, blocks, function, threads, lds, 0);
}
GCN_HIP_CALL hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t lds, unsigned flags) {
  return give_occupancy(__func__, blocks, function, threads, lds, flags);
}
GCN_HIP_CALL hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function, size_t lds,
                                               int limit) {
  return give_best_block(__func__, grid, block, function, lds, limit, 0);
}
GCN_HIP_CALL hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, const void* function,
                                                              size_t lds, int limit, unsigned flags) {
  return give_best_block(__func__, grid, block, function, lds, limit, flags);
}
GCN_HIP_SYNONYM(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
                hipOccupancyMaxActiveBlocksPerMultiprocessor);
GCN_HIP_SYNONYM(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
GCN_HIP_SYNONYM(hipModuleOccupancyMaxPotentialBlockSize, hipOccupancyMaxPotentialBlockSize);

}  // namespace gcn::hip

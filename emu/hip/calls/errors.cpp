// Errors, versions, and the small helpers that programs link with.
#include <dlfcn.h>

#include <string>
#include <utility>

#include "emu/hip/abi.hpp"
#include "emu/hip/call.hpp"
#include "isa/support/half.hpp"

namespace gcn::hip {
namespace {

Status give_words(const char* name, Status status, const char** out, const char* StatusWords::* which) {
  return call(name, [&] {
    const std::optional<StatusWords> words = words_for(status);
    require(words.has_value(), Status::InvalidValue, "{} is no error", static_cast<int>(status));
    given(out) = (*words).*which;
  });
}

void* own_function(const std::string& name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_function), &self);
  return name.starts_with("hip") || name.starts_with("__hip")
             ? dlsym(dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name.c_str())
             : nullptr;
}

void find_function(const char* symbol, void** function, bool has_new_properties, uint64_t flags,
                   int* outcome) {
  constexpr uint64_t kPerThreadDefaultStream = 2;
  std::string name = &given(symbol, "the name");
  require(!name.empty() && flags <= kPerThreadDefaultStream, Status::InvalidValue,
          "the name is empty, or the flags are unknown");
  if (has_new_properties && (name == "hipGetDeviceProperties" || name == "hipChooseDevice")) name += "R0600";
  given(function) = flags == kPerThreadDefaultStream ? own_function(name + "_spt") : nullptr;
  if (*function == nullptr) *function = own_function(name);
  if (outcome != nullptr) *outcome = *function == nullptr ? 1 : 0;
  if (*function == nullptr) throw Error{Status::InvalidValue};
}

}  // namespace

GCN_HIP_CALL hipGetLastError() { return std::exchange(last_error(), Status::Success); }
GCN_HIP_SYNONYM(hipExtGetLastError, hipGetLastError);
GCN_HIP_CALL hipPeekAtLastError() { return last_error(); }

GCN_HIP_EXPORT const char* hipGetErrorName(Status status) {
  return words_for(status).value_or(*words_for(Status::Unknown)).name;
}
GCN_HIP_EXPORT const char* hipGetErrorString(Status status) {
  return words_for(status).value_or(*words_for(Status::Unknown)).text;
}
GCN_HIP_CALL hipDrvGetErrorName(Status status, const char** name) {
  return give_words(__func__, status, name, &StatusWords::name);
}
GCN_HIP_CALL hipDrvGetErrorString(Status status, const char** text) {
  return give_words(__func__, status, text, &StatusWords::text);
}

GCN_HIP_CALL hipRuntimeGetVersion(int* version) {
  // Those whose headers the structures follow: 5.2, 6.3 and 7.1.
  constexpr std::array kVersions{50'200'000, 60'300'000, 70'100'000};
  return call(__func__, [&] { given(version) = kVersions.at(major_version() - 5); });
}
GCN_HIP_SYNONYM(hipDriverGetVersion, hipRuntimeGetVersion);

GCN_HIP_CALL hipGetProcAddress(const char* symbol, void** function, int version, uint64_t flags,
                               int* outcome) {
  return call(__func__, [&] { find_function(symbol, function, version >= 600, flags, outcome); });
}

GCN_HIP_CALL hipGetDriverEntryPoint(const char* symbol, void** function, uint64_t flags, int* outcome) {
  return call(__func__, [&] { find_function(symbol, function, true, flags, outcome); });
}

// Compilers call these two for _Float16 on the host.
GCN_HIP_EXPORT float __gnu_h2f_ieee(uint16_t half) { return static_cast<float>(from_half(half)); }
GCN_HIP_EXPORT uint16_t __gnu_f2h_ieee(float value) { return to_half(value); }

/// The widths of four channels, and their kind.
struct ChannelFormat {
  std::array<int, 4> bits;
  int kind;
};

GCN_HIP_EXPORT ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {{x, y, z, w}, kind};
}

}  // namespace gcn::hip

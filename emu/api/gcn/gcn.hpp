// Assemble, load, launch, step and inspect GCN kernels from C++17. See embedding.md.
//
// Copies of a Gpu, Buffer, Program or Run share one object, which lives as long as anything needs it.
// One Gpu, with all that it made, is for one thread at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#pragma GCC visibility push(default)

namespace gcn {

/// Source that does not build, a damaged code object, or a call that makes no sense.
/// What a kernel does wrong is never thrown: it is in the Result.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine code alone, to compare with another assembler's.
std::vector<uint8_t> encode(std::string_view assembly, std::string_view target);

/// Global memory.
class Buffer {
 public:
  size_t size() const;
  uint64_t address() const;

  void read(void* to, size_t bytes, size_t offset = 0) const;
  void write(const void* from, size_t bytes, size_t offset = 0);

  template <class T>
  std::vector<T> read() const {
    std::vector<T> values(size() / sizeof(T));
    read(values.data(), values.size() * sizeof(T));
    return values;
  }

 private:
  friend class Gpu;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Code that is loaded on a Gpu.
class Program {
 public:
  /// Empty for a bare snippet.
  std::vector<std::string> kernels() const;
  /// The bytes of its ELF file.
  const std::vector<uint8_t>& code_object() const;
  /// What its build printed: warnings, mostly.
  const std::string& messages() const;

 private:
  friend class Gpu;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// The size of a `__local` argument.
struct Local {
  uint32_t bytes = 0;
};

/// A buffer, local memory, or a number or a struct by value.
class Argument {
 public:
  Argument(const Buffer& buffer) : buffer_(buffer) {}
  Argument(Local local) : local_(local) {}
  template <class T, class = std::enable_if_t<std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>>>
  Argument(const T& value) : bytes_(sizeof(T)), alignment_(alignof(T)) {
    std::memcpy(bytes_.data(), &value, sizeof(T));
  }
  /// A value whose type is not known at compile time.
  Argument(const void* value, size_t size, uint32_t alignment);

 private:
  friend class Gpu;
  std::optional<Buffer> buffer_;
  std::optional<Local> local_;
  std::vector<std::byte> bytes_;
  uint32_t alignment_ = 1;
};

/// The launch options of `gcnemu run`, with the same defaults.
struct LaunchOptions {
  std::string kernel;
  /// One to three numbers each.
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  uint32_t lds = 0;
  bool check = false;
};

/// A copy of one wave's registers, and of its workgroup's LDS.
struct WaveState {
  /// Of its next instruction: the address in the code object, the source line or 0, and the text.
  uint64_t pc = 0;
  uint32_t line = 0;
  std::string instruction;
  bool ended = false;

  std::vector<uint32_t> s;
  /// v[register][lane]
  std::vector<std::array<uint32_t, 64>> v;
  /// The AGPRs, in the same way.
  std::vector<std::array<uint32_t, 64>> a;
  uint64_t exec = 0;
  uint64_t vcc = 0;
  uint32_t m0 = 0;
  bool scc = false;
  uint32_t mode = 0;
  /// In dwords.
  std::vector<uint32_t> lds;
};

struct Result {
  struct Finding {
    /// As in the report: "lds-race".
    std::string kind;
    bool is_error = true;
    /// As gcnemu prints it, with its places.
    std::string text;
  };

  /// "ok", "findings", "fault" or "refused".
  std::string status;
  std::vector<Finding> findings;
  /// The output of printf.
  std::string printed;
  uint64_t wave_instructions = 0;
  /// The JSON of `--report`, which has each finding's places.
  std::string report;

  bool ok() const { return status == "ok"; }
};

/// One launch. It starts stopped before its first instruction.
class Run {
 public:
  /// Executes that many wave instructions, in a repeatable order. False once the launch is over.
  bool step(uint64_t count = 1);
  /// Executes about that many, on all cores. False once the launch is over.
  bool advance(uint64_t count);
  /// Runs to the end, on all cores.
  Result finish();

  /// A wave of a workgroup that is on a compute unit; workgroups are numbered X first.
  /// Wave 0 of workgroup 0 can be read after it has ended too.
  WaveState wave(uint64_t workgroup = 0, uint32_t index = 0) const;

 private:
  friend class Gpu;
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// gcnas's -D and -I.
struct AssemblyOptions {
  std::vector<std::string> definitions;
  std::vector<std::string> include_directories;
};

struct GpuOptions {
  /// 0 for the chip's own, and for one thread per core.
  uint32_t compute_units = 0;
  uint32_t max_group_lds = 0;
  uint32_t threads = 0;
  uint64_t seed = 0;
  uint64_t max_steps = UINT64_MAX;
};

/// An emulated GPU. While one of its runs is neither finished nor destroyed, it makes nothing new.
class Gpu {
 public:
  explicit Gpu(std::string_view target = "gfx701", const GpuOptions& options = {});

  /// Zeros, which count as uninitialised under `check`.
  Buffer allocate(size_t bytes);
  template <class T>
  Buffer upload(const std::vector<T>& values) {
    Buffer buffer = allocate(values.size() * sizeof(T));
    buffer.write(values.data(), buffer.size());
    return buffer;
  }

  /// Kernels, or a bare snippet.
  Program assemble(std::string_view assembly, const AssemblyOptions& options = {});
  /// Runs clang.
  Program compile(std::string_view opencl_c, const std::string& options = {});
  Program load(std::vector<uint8_t> code_object);
  /// Runs the program's fini kernels. Its init kernels run with its first launch, and after this with the
  /// next.
  Result unload(const Program& program);

  Run launch(const Program& program, const std::vector<Argument>& arguments = {},
             const LaunchOptions& options = {});

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace gcn

#pragma GCC visibility pop

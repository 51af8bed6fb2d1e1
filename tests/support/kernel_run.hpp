// Runs source text in the test's own process.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "emu/launchfile/launch_set.hpp"

namespace gcn::test {

struct KernelSetup {
  std::string target = "gfx701";
  std::string kernel;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  uint32_t lds = 0;
  /// As `--arg` takes them.
  std::vector<std::string> arguments;
  unsigned optimisation = 2;
  std::string cl_options;
  emu::DeviceSettings device;
  std::vector<emu::Tool*> tools;
};

/// One finished launch. The constructor throws std::runtime_error, with the messages, if the source
/// does not build.
class KernelRun {
 public:
  /// OpenCL C if `name` ends in `.cl`, and else assembly.
  KernelRun(std::string_view source, const std::string& name, const KernelSetup& setup);

  const emu::LaunchResult& result() const { return result_; }
  const emu::Launch& launch() const { return *launch_; }
  /// The kinds of its findings, in order.
  std::vector<std::string> kinds() const;
  /// All its findings as the user would see them: good for INFO.
  std::string messages() const;

  /// What `--print` takes: "v3", "s2", "exec", "lds", "arg0", an argument's name.
  template <class Number = uint32_t>
  std::vector<Number> values(const std::string& what) const {
    const std::vector<std::byte> bytes = launch_set_->read(what, result_).value().values.bytes;
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(Number));
    return numbers;
  }
  template <class Number = uint32_t>
  Number value(const std::string& what) const {
    return values<Number>(what).at(0);
  }

 private:
  std::unique_ptr<emu::LaunchSet> launch_set_;
  emu::Launch* launch_ = nullptr;
  emu::LaunchResult result_;
};

inline KernelRun run_assembly(std::string_view source, const KernelSetup& setup = {}) {
  return {source, "test.s", setup};
}
inline KernelRun run_opencl(std::string_view source, const KernelSetup& setup = {}) {
  return {source, "test.cl", setup};
}

}  // namespace gcn::test

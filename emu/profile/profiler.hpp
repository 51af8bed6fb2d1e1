#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "emu/profile/kernel_profile.hpp"
#include "emu/runtime/tool.hpp"

namespace gcn::profile {

class RecorderTeam;

/// Counts what launches do, kernel by kernel, and changes no result.
class Profiler final : public emu::Tool {
 public:
  static constexpr size_t kDefaultRows = 8;

  Profiler();
  ~Profiler() override;

  Needs needs() const override { return Needs::real_code; }
  emu::Observer* begin(emu::Launch& launch) override;
  std::vector<emu::Finding> end(emu::Launch& launch, emu::Execution& execution) override;
  /// Adds "profile", "occupancy" and "kernels", and keeps the report's findings for the page.
  void add_to(emu::Report& report) override;

  /// Takes in what another profiler has counted, perhaps in another process.
  void add(const KernelProfile& profile);

  /// In the order of their first launches.
  const std::deque<KernelProfile>& kernels() const { return kernels_; }
  /// False if nothing was even refused, as when the source has errors.
  bool has_results() const { return !kernels_.empty() || !findings_.empty(); }
  /// The kernels in a table, the busiest first.
  std::string ranking() const;
  /// For the terminal: the busiest kernels, each with up to `rows` source lines and as many instructions.
  std::string summary(size_t rows = kDefaultRows) const;
  /// One HTML page that needs no other file.
  std::string page() const;

 private:
  KernelProfile* find(const isa::Kernel* kernel);

  std::deque<KernelProfile> kernels_;
  std::unique_ptr<RecorderTeam> recorder_;
  std::vector<emu::Finding> findings_;
};

}  // namespace gcn::profile

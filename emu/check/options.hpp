#pragma once

#include <bitset>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "emu/report/finding.hpp"

namespace gcn::check {

/// What the user does not want to hear about. All that reads text throws InputError for a mistake in it.
class CheckOptions {
 public:
  /// Takes kinds with commas between them. They may hold wildcards, as in `*-race`.
  void switch_off(std::string_view kinds);
  /// Each line of the file is `KIND [WHERE]`; docs/checking.md has the details.
  void read_suppressions(const std::filesystem::path& path);

  bool is_on(emu::FindingKind kind) const { return !off_[static_cast<size_t>(kind)]; }
  bool suppresses(const emu::Finding& finding) const;

 private:
  using Kinds = std::bitset<emu::kFindingKindCount>;

  struct Suppression {
    Kinds kinds;
    std::string where;
  };

  static Kinds kinds_matching(std::string_view patterns);

  Kinds off_;
  std::vector<Suppression> suppressions_;
};

}  // namespace gcn::check

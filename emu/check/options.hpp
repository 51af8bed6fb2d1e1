#pragma once

#include <filesystem>
#include <string_view>

#include "emu/report/suppressions.hpp"

namespace gcn::check {

/// What the user does not want to hear about. All that reads text throws InputError for a mistake in it.
class CheckOptions {
 public:
  /// Takes what `--check-off` does.
  void switch_off(std::string_view kinds) { off_ |= emu::parse_check_kinds(kinds); }
  void read_suppressions(const std::filesystem::path& path) { suppressions_.read(path); }

  bool is_on(emu::FindingKind kind) const { return !off_[static_cast<size_t>(kind)]; }
  bool suppresses(const emu::Finding& finding) const { return suppressions_.covers(finding); }

  /// Findings are the same without it, which is what its test needs to show.
  bool uses_fast_path = true;

 private:
  emu::FindingKinds off_;
  emu::Suppressions suppressions_;
};

}  // namespace gcn::check

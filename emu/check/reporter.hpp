#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "emu/check/lane_scans.hpp"
#include "emu/check/options.hpp"
#include "emu/runtime/launch.hpp"

namespace gcn::check {

/// One occurrence of a finding. Those of one kind and severity at the same instructions are repeats.
struct Occurrence {
  emu::FindingKind kind;
  emu::Place place;
  /// The second party, such as the earlier store or the pending load.
  std::optional<emu::Place> other;
  std::string_view other_role;
  Severity severity = Severity::error;
};

/// Collects the findings of one launch.
class Reporter {
 public:
  /// `team_mutex` guards the program. It is given only to a member of a team, which gives up at any error.
  Reporter(const emu::Launch& launch, const CheckOptions& options, std::mutex* team_mutex = nullptr)
      : launch_(launch), options_(options), team_mutex_(team_mutex) {}

  /// `message` is called only for a new finding.
  template <class Message>
  [[gnu::noinline]] void report(const Occurrence& occurrence, Message message) {
    if (!options_.is_on(occurrence.kind) || count_repeat(occurrence)) return;
    const std::unique_lock lock = admit(occurrence);
    add(occurrence, message());
  }

  /// See Observer::turn_begins.
  void turn_begins(uint64_t rank) { turn_ = rank; }
  /// Takes in the notes of a team's members, as if it had met them itself.
  void add(std::span<const Reporter* const> members);

  /// Records of earlier accesses name their instruction by its number.
  void note_site(const emu::Site& site) {
    if (site.number >= pcs_.size()) pcs_.resize(site.number + 1);
    pcs_[site.number] = site.pc;
  }
  uint64_t pc_of(uint32_t site_number) const { return pcs_[site_number]; }

  const emu::Launch& launch() const { return launch_; }
  /// Without those that only follow from another.
  std::vector<emu::Finding> findings() const;

 private:
  using Key = std::tuple<emu::FindingKind, Severity, uint64_t, uint64_t>;
  static constexpr size_t kSuppressed = SIZE_MAX;

  static Key key_of(const Occurrence& occurrence);
  bool count_repeat(const Occurrence& occurrence);
  std::unique_lock<std::mutex> admit(const Occurrence& occurrence) const;
  void add(const Occurrence& occurrence, std::string message);
  /// Gives its index.
  size_t merge(emu::Finding finding);
  emu::SourcePlace locate(const emu::Place& place, std::string_view role) const;

  const emu::Launch& launch_;
  const CheckOptions& options_;
  std::mutex* team_mutex_;
  uint64_t turn_ = 0;
  std::vector<uint64_t> pcs_;
  std::map<Key, size_t> numbers_;
  std::vector<emu::Finding> findings_;
  /// The turn in which each of those was first met.
  std::vector<uint64_t> first_turns_;
  /// Kept, since what follows from them is left out too.
  std::vector<emu::Finding> suppressed_;
};

}  // namespace gcn::check

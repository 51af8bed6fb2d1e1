#include "emu/profile/recorder_team.hpp"

#include <algorithm>

namespace gcn::profile {

/// It comes before the Recorder that counts in it.
struct OwnProfile {
  KernelProfile counted;
};

class RecorderTeam::Member final : private OwnProfile, public Recorder {
 public:
  explicit Member(RecorderTeam& team)
      : OwnProfile{{team.watched_.module().shared_program(), &team.watched_.kernel(),
                    describe_launch(team.watched_)}},
        Recorder(team.watched_, counted),
        team_(team),
        undo_guard_(team.watched_),
        stores_(team.log_->stores().add_writer()) {}

  emu::Interest subscribe(const emu::Site& site) override {
    emu::UndoGuard::before_site(site);
    const std::lock_guard lock(team_.program_mutex_);
    return Recorder::subscribe(site);
  }

  void on_access(const emu::Running& now, const emu::Site& site, const emu::Access& access) override {
    if (access.space == emu::Space::global) note(access);
    Recorder::on_access(now, site, access);
  }

  emu::Territory territory;

 private:
  static constexpr uint64_t kLineBytes = emu::StoreLog::kLineBytes;

  void note(const emu::Access& access) {
    // What these give depends on the order of the turns, and a wave may be waiting for it.
    if (access.destination && (access.kind == emu::AccessKind::atomic || access.coherent))
      throw emu::Team::GivesUp();
    if (access.pattern == emu::AddressPattern::consecutive && access.performed() == emu::kAllLanes)
      return note(access.kind, access.address.front(), access.address.back() + access.bytes);
    uint64_t begin = 0;
    uint64_t end = 0;
    emu::for_each_lane(access.performed(), [&](unsigned lane) {
      const uint64_t address = access.address[lane];
      if (address < begin || address > end) {
        note(access.kind, begin, end);
        begin = end = address;
      }
      end = std::max(end, address + access.bytes);
    });
    note(access.kind, begin, end);
  }

  void note(emu::AccessKind kind, uint64_t begin, uint64_t end) {
    while (begin < end) {
      // Two buffers of the host's own memory can lie side by side.
      const emu::Region* region = team_.watched_.device().memory().region_at(begin);
      if (region == nullptr) return;
      if (is_input(*region)) {
        if (kind != emu::AccessKind::load) throw emu::Team::GivesUp();
        begin = region->end();
        continue;
      }
      const uint64_t rest = std::min(end, region->end()) - begin;
      const bool is_whole = begin % 4 == 0 && rest >= 4;
      const uint64_t bytes =
          is_whole ? std::min(kLineBytes - begin % kLineBytes, rest / 4 * 4) : std::min(4 - begin % 4, rest);
      const uint64_t dwords = emu::first_lanes((bytes + 3) / 4) << (begin % kLineBytes / 4);
      const auto in_dword = static_cast<uint8_t>(is_whole ? 0xf : emu::first_lanes(bytes) << (begin % 4));
      territory.add(begin / kLineBytes, kind, dwords, in_dword);
      if (kind != emu::AccessKind::load) {
        undo_guard_.before_store(*region);
        stores_.keep(*region, begin / kLineBytes, dwords, in_dword);
      }
      begin += bytes;
    }
  }

  bool is_input(const emu::Region& region) {
    return inputs_.of(region, [&](bool& is_only_read) {
      const emu::Launch& launch = team_.watched_;
      bool is_given = false;
      bool may_be_written = false;
      for (const emu::PlacedArgument& placed : launch.arguments()) {
        if (!placed.argument.buffer || placed.argument.buffer->whole().address() != region.address) continue;
        const isa::ArgumentMetadata* argument = metadata_of(launch, placed);
        is_given = true;
        may_be_written |= argument == nullptr || !emu::is_declared_input(*argument);
      }
      is_only_read = region.writable_begin >= region.size || (is_given && !may_be_written);
    });
  }

  RecorderTeam& team_;
  emu::RegionTable<bool> inputs_;
  emu::UndoGuard undo_guard_;
  emu::StoreLog::Writer& stores_;
};

RecorderTeam::RecorderTeam(const emu::Launch& launch, KernelProfile& profile)
    : Recorder(launch, profile), watched_(launch) {}

RecorderTeam::~RecorderTeam() = default;

emu::Team* RecorderTeam::form_team() {
  log_ = std::make_unique<emu::TeamLog>(watched_);
  return this;
}

emu::Observer& RecorderTeam::add_member() {
  const std::lock_guard lock(program_mutex_);
  return *members_.emplace_back(std::make_unique<Member>(*this));
}

bool RecorderTeam::succeeded() {
  emu::Territory all;
  return std::ranges::all_of(members_, [&all](const auto& member) { return all.annex(member->territory); });
}

void RecorderTeam::undo() {
  log_->stores().undo();
  members_.clear();
}

void RecorderTeam::add_members_counts() {
  std::vector<const Recorder*> recorders;
  for (const std::unique_ptr<Member>& member : members_) {
    member->end_groups();
    recorders.push_back(member.get());
  }
  add(recorders);
  members_.clear();
  log_.reset();
}

}  // namespace gcn::profile

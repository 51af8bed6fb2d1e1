#include "emu/check/races/ordering.hpp"

#include <bit>

namespace gcn::check {

void Noticeboard::reset() {
  used_ = scattered_channels_ = 0;
  scattered_ = {};
}

void Noticeboard::post(Channels channels, const Knowledge& knowledge) {
  constexpr int kFew = 4;
  if (std::popcount(channels) > kFew) {
    scattered_channels_ |= channels;
    scattered_.join(knowledge);
    return;
  }
  emu::for_each_lane(channels, [&](unsigned channel) {
    if (!emu::has_lane(used_, channel)) by_channel_[channel] = {};
    by_channel_[channel].join(knowledge);
  });
  used_ |= channels;
}

Knowledge Noticeboard::read(Channels channels) const {
  Knowledge knowledge = (channels & scattered_channels_) != 0 ? scattered_ : Knowledge{};
  emu::for_each_lane(channels & used_, [&](unsigned channel) { knowledge.join(by_channel_[channel]); });
  return knowledge;
}

Channels channels_of(const Footprint& footprint) {
  Channels channels = 0;
  for (const Piece& piece : footprint.pieces) {
    channels |= std::rotl(piece.dwords, static_cast<int>(piece.line * 0x9e3779b97f4a7c15U >> 58));
  }
  return channels;
}

void Ordering::begin(GroupClock& clock, const emu::Workgroup& group) {
  clock.waves.assign(group.waves.size(), {});
  for (uint32_t index = 0; index < clock.waves.size(); ++index) {
    clock.waves[index].id = {static_cast<uint32_t>(group.residency.number), index};
  }
  clock.lds_board.reset();
  clock.left_traces = false;
  pass_barrier(clock);
  clock.began = clock.last_barrier;
}

void Ordering::pass_barrier(GroupClock& group) {
  Knowledge shared;
  for (const WaveClock& wave : group.waves) shared.join(wave.knowledge);
  group.last_barrier = ++clock_;
  for (WaveClock& wave : group.waves) {
    wave.now = wave.since_barrier = ++clock_;
    wave.knowledge = shared;
  }
}

void Ordering::end(const GroupClock& group) {
  if (!group.left_traces) publications_.erase(group.waves.front().id.group);
}

void Ordering::acquire(GroupClock& group, WaveClock& wave, Channels channels, bool device_wide) {
  wave.knowledge.join((device_wide ? device_board_ : group.lds_board).read(channels));
}

void Ordering::release(GroupClock& group, WaveClock& wave, Channels channels, bool device_wide) {
  const Time now = ++clock_;
  const Channels known = wave.knowledge.channels | channels;
  if (device_wide) {
    device_board_.post(channels, {0, now, known});
  } else {
    group.lds_board.post(channels, {now, wave.knowledge.of_device, known});
  }
  wave.now = ++clock_;

  std::vector<Publication>& publications = publications_[wave.id.group];
  publications.resize(group.waves.size() + 1);
  const auto extend = [&](Publication& publication, Time covers) {
    publication = {publication.first != 0 ? publication.first : now, covers, publication.channels | channels};
  };
  extend(publications[wave.id.wave], now);
  extend(publications.back(), group.last_barrier);
}

bool Ordering::was_handed_over(WaveId who, Time time, const WaveClock& wave) const {
  const Knowledge& knowledge = wave.knowledge;
  const Time heard = std::max(knowledge.of_device, who.group == wave.id.group ? knowledge.of_group : 0);
  const auto found = publications_.find(who.group);
  if (time >= heard || found == publications_.end()) return false;
  const auto hands_over = [&](const Publication& publication) {
    return time < publication.covers && publication.first <= heard &&
           (publication.channels & knowledge.channels) != 0;
  };
  return hands_over(found->second[who.wave]) || hands_over(found->second.back());
}

}  // namespace gcn::check

#include "emu/jit/opt/prefetch.hpp"

#include <bit>

namespace gcn::emu::jit {
namespace {

constexpr uint64_t kSmallestStream = 1 << 20;
/// A larger number of requests would only wait for each other.
constexpr size_t kMostPrefetches = 16;
constexpr uint32_t kWavesAhead = 8;
constexpr int32_t kCacheLine = 64;

}  // namespace

void CacheLines::add(const Pattern& pattern, int64_t offset) {
  for (unsigned lane = 0; lane < kWaveSize && offsets_.size() <= kMostPrefetches; ++lane)
    offsets_.insert(offsets_.end(), (offset + pattern[lane]) & -int64_t{kCacheLine});
}

bool is_worth_prefetching(const Job& job, uint64_t address) {
  const emu::Region* buffer = job.sample.surroundings.memory->region_at(address);
  return buffer != nullptr && buffer->size >= kSmallestStream;
}

void prefetch_stream(Builder& ir, const Job& job, Value pointer, const CacheLines& lines, int64_t begin,
                     int64_t end) {
  const std::set<int64_t>& offsets = lines.offsets();
  if (offsets.size() > kMostPrefetches) return;
  // Where wave follows wave through memory, the host's own prefetcher does better, unless it sees too few
  // lines.
  const bool sweeps = job.context.sweep != nullptr,
             is_dense = end - begin <= std::ssize(offsets) * kCacheLine;
  if (sweeps && is_dense && offsets.size() > 2) return;
  Stream stream{.lead =
                    static_cast<uint8_t>(std::bit_width(kWavesAhead / 2 / job.sample.wave.waves_in_group))};
  for (const int64_t line : offsets) stream.lines.push_back(static_cast<int32_t>(line - begin));
  const Value wave = sweeps ? ir.make(Op::read_sgpr, Type::dword, {}, Sweep::kIndexSgpr)
                            : ir.make(Op::wave_index, Type::dword, {});
  ir.make(Op::prefetch, Type::none, {pointer, wave}, keep(job.details.streams, stream));
}

// The host's prefetcher cannot follow 64 walks. While the lanes cross a cache line, each of them in turn asks
// for one: that of the next wave's lane, or if the stretches are long, a later one of its own.
void prefetch_walk(Builder& ir, const Job& job, Value pointer, const Pattern& pattern, int32_t step) {
  constexpr int32_t kLongestShort = 1024;
  const int32_t stretch = pattern[1];
  if (stretch <= 0 || !pattern.steps_by(stretch, kWaveSize)) return;
  const int32_t ahead = stretch <= kLongestShort ? int32_t{kWaveSize} * stretch : 4 * kCacheLine;
  Stream stream;
  for (int32_t lane = 0; lane < step; ++lane) stream.lines.push_back(ahead + lane * stretch);
  const Value first_lane = ir.masked(pointer, kCacheLine - step);
  const Value first = ir.add(pointer, ir.make(Op::multiply, Type::qword, {first_lane, ir.qword(stretch)}));
  ir.make(Op::prefetch, Type::none, {first}, keep(job.details.streams, stream));
}

}  // namespace gcn::emu::jit

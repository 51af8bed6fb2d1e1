// An access takes one of two ways. If its lanes lie at known distances from a scalar, one scalar test holds
// them all in range, and the accesses near it too. Else the active lanes are tested, as clamped_indices.hpp
// says or by a helper. How their data then moves is in moves.cpp.
#include <algorithm>
#include <list>

#include "emu/jit/helpers/helpers.hpp"
#include "emu/jit/opt/clamped_indices.hpp"
#include "emu/jit/opt/moves.hpp"
#include "emu/jit/opt/passes.hpp"
#include "emu/jit/opt/prefetch.hpp"

namespace gcn::emu::jit {
namespace {

/// These keep every displacement within 32 bits.
constexpr int64_t kFarthestOffset = 1 << 24;
constexpr uint32_t kLongestSpan = 1 << 29;
/// An index that is masked to less than this is most likely in range whatever its value.
constexpr uint64_t kLargestTable = 1 << 16;

/// More tests that ranges are apart would cost more than a second loop.
constexpr size_t kMostApart = 3;
/// Or more than a second region.
constexpr size_t kMostPassings = 48;

class AccessLowering {
 public:
  AccessLowering(const Region& old, const Job& job)
      : old_(old),
        job_(job),
        rewriter_(old),
        ir_(rewriter_.ir()),
        sample_(ir_.region(), job.sample),
        clamped_(ir_, job, sample_) {}

  Region run() {
    for (Value value = 0; value < old_.size(); ++value) {
      if (old_[value].op == Op::load || old_[value].op == Op::store) add_to_range(value);
    }
    const auto may_change = [](const Node& node) {
      return node.op == Op::load || node.op == Op::store || node.op == Op::guard || node.op == Op::exit;
    };
    return rewriter_.run(may_change, [this](const Node& node, Value old) {
      if (node.op == Op::load || node.op == Op::store) return lower(node, old);
      if (node.op == Op::join) return joined(node);
      // Before a guard that would take the blame for what a stray lane has loaded.
      if (node.op == Op::exit || (node.op == Op::guard && Guess(node.detail) == Guess::shortcut))
        clamped_.guard();
      if (node.op == Op::exit) guard_passed_stores();
      const auto loaded = node.op == Op::part ? parts_.find(old_[old].operands[0]) : parts_.end();
      return loaded != parts_.end() ? loaded->second[node.detail] : ir_.add_node(node);
    });
  }

 private:
  /// The bytes around one scalar that some accesses reach.
  struct Range {
    int64_t begin = INT64_MAX;
    int64_t end = INT64_MIN;
    bool stores = false;
    bool reorders_stores = false;
    CacheLines cache_lines;
    /// The guest's and the host's address of `begin`, from the first of them on.
    Value start = 0;
    std::optional<Value> pointer;
  };

  static Guess guess_of(const MemoryAccess& access) {
    return access.is_scalar ? Guess::scalar_in_range : Guess::all_in_range;
  }

  void add_to_range(Value value) {
    const Node& node = old_[value];
    const auto& access = node.pointee<MemoryAccess>();
    const std::optional<Sum> address = as_sum(old_, node.operands[0]);
    if (!address || !job_.distrust.allows({guess_of(access), node.instruction})) return;
    const Pattern* pattern = address->pattern;
    if (pattern != nullptr && (pattern->span() > kLongestSpan || (pattern->bits & access.misalignment) != 0))
      return;
    if (access.space == Space::scratch && (pattern != nullptr || (access.bytes | address->offset) % 4 != 0))
      return;

    // Once a shared test has failed, each access has its own, which shows the one that is to blame.
    const bool is_near = address->offset > -kFarthestOffset && address->offset < kFarthestOffset &&
                         !job_.distrust.has(guess_of(access));
    const int64_t anchor = is_near ? 0 : address->offset;
    Range& range = ranges_[{access.space, address->root, node.operands[2], access.is_scalar, anchor,
                            is_near ? 0 : value}];
    const int64_t offset = address->offset - anchor;
    const Footprint footprint = footprint_of(access, pattern);
    range.begin = std::min(range.begin, offset + footprint.begin);
    range.end = std::max(range.end, offset + footprint.end);
    range.stores |= access.stores();
    range.reorders_stores |= access.stores() && access.is_widened;
    strided_[value] = {&range, offset};
    if (pattern != nullptr && access.space == Space::global) range.cache_lines.add(*pattern, offset);
  }

  Value call(const HelperCall& helper, Type type, std::span<const Value> arguments) {
    return ir_.call(job_.details.calls.emplace_back(helper), type, arguments);
  }
  Value unless_null(Guess guess, Value pointer) {
    return ir_.guarded(guess, ir_.bit_not(ir_.is_zero(pointer)), pointer);
  }

  /// The host's address of the range's start, once all its bytes are known to be there.
  Value open(const Node& node, const Range& range) {
    const Value start = range.start;
    const auto extent = static_cast<uint32_t>(range.end - range.begin);
    const auto& access = node.pointee<MemoryAccess>();
    const Guess guess = guess_of(access);
    const Node limit = ir_[node.operands[2]];
    if (access.space == Space::scratch) {
      return unless_null(guess,
                         call(open_private_call(access, extent), Type::qword,
                              std::array{limit.operands[0], limit.operands[1], limit.operands[2], start}));
    }
    const Value first = ir_.as_type(start, Type::qword);
    if (!ir_.is_all_ones(node.operands[2])) {
      if (ir_.type_of(start) == Type::qword) ir_.guard(guess, ir_.less(first, node.operands[2]));
      const Value fits = ir_.at_most(ir_.add_constant(first, extent), node.operands[2]);
      if (access.space == Space::lds)
        return ir_.guarded(guess, fits, ir_.add(ir_.make(Op::lds_start, Type::qword, {}), first));
      ir_.guard(guess, fits);
    }
    return ir_.make(Op::locate, Type::qword, {first},
                    keep(job_.details.buffers, {.extent = extent,
                                                .stores = range.stores,
                                                .reorders_stores = range.reorders_stores,
                                                .guess = guess}));
  }

  void guard_alignment(const MemoryAccess& access, Value address) {
    const Sum sum = *as_sum(ir_.region(), address);
    const Value low_bits =
        ir_.add_constant(sum.root.value_or(ir_.like(address, 0)), sum.offset & access.misalignment);
    ir_.guard(guess_of(access), ir_.is_zero(ir_.masked(low_bits, access.misalignment)));
  }

  bool is_stream(const Range& range) {
    return !range.cache_lines.empty() && is_worth_prefetching(job_, sample_.of(range.start).value_or(0));
  }

  /// For two ranges that begin at these addresses.
  Value are_apart(const Range& one, Value first, const Range& other, Value second) {
    const int64_t size = one.end - one.begin;
    return ir_.at_most(ir_.qword(size + other.end - other.begin - 1),
                       ir_.add_constant(ir_.subtract(first, second), size - 1));
  }
  /// By the host's addresses, since two buffers may share their bytes.
  Value are_apart(const Range& one, const Range& other) {
    return are_apart(one, *one.pointer, other, *other.pointer);
  }
  bool are_apart_in_sample(const Range& one, const Range& other) {
    return sample_.of(are_apart(one, one.start, other, other.start)) == 1U;
  }

  /// A store that is apart from the loads can be in their loop.
  bool guard_apart(const Range& stored) {
    if (stored.cache_lines.empty() || job_.distrust.has(Guess::apart)) return false;
    List<const Range*> others;
    for (const auto& [key, range] : ranges_) {
      if (&range == &stored || !range.pointer || range.cache_lines.empty()) continue;
      if (others.size() == kMostApart || !are_apart_in_sample(stored, range)) return false;
      others.push_back(&range);
    }
    for (const Range* other : others) ir_.guard(Guess::apart, are_apart(stored, *other));
    return true;
  }

  /// See MemoryAccess::stores_before. The guard always fails if that is not to be had by scalars.
  void guard_passed_stores() {
    size_t count = 0;
    for (const auto& [loaded, stores_before] : passing_) {
      for (const auto& [stored, number] : passed_) {
        if (number >= stores_before) continue;
        const bool may_hold = ++count <= kMostPassings && loaded != nullptr && stored != nullptr &&
                              are_apart_in_sample(*stored, *loaded);
        ir_.guard(Guess::apart, may_hold ? are_apart(*stored, *loaded) : ir_.boolean(false));
      }
    }
  }

  Located locate_by_strides(const Node& node, Range& range, int64_t offset) {
    const auto& access = node.pointee<MemoryAccess>();
    const Value address = node.operands[0];
    const Sum sum = *as_sum(ir_.region(), address);
    const bool is_private = access.space == Space::scratch;
    if (!is_private) guard_alignment(access, address);
    if (!range.pointer) {
      range.start = ir_.add(sum.root.value_or(ir_.like(address, 0)),
                            ir_.like(address, uint64_t(sum.offset) - offset + range.begin));
      range.pointer = open(node, range);
      if (is_stream(range))
        prefetch_stream(ir_, job_, *range.pointer, range.cache_lines, range.begin, range.end);
    }
    const auto displacement = static_cast<uint32_t>(offset - range.begin);
    if (!is_private) {
      // In a loop, each lane then goes on to the bytes behind these.
      if (access.is_widened && job_.unrolling.iterations > 1 && is_stream(range))
        prefetch_walk(ir_, job_, ir_.add_constant(*range.pointer, displacement), *sum.pattern, access.bytes);
      const bool may_be_in_loop =
          !access.shape.coherent &&
          is_written_in_loop(job_, access, sum.pattern, ir_.is_all_ones(node.operands[1]));
      return {.pointer = *range.pointer,
              .displacement = static_cast<int32_t>(displacement),
              .pattern = sum.pattern,
              .is_apart = may_be_in_loop && guard_apart(range)};
    }
    return {*range.pointer, static_cast<int32_t>(Scratch::position_of<uint32_t>(displacement, 0)),
            &private_pattern(job_.details.patterns)};
  }

  /// For an index into a small table, whose bits alone show that it is aligned and in range.
  std::optional<Located> locate_in_table(const Node& node, Indexed indexed, const Range*& table) {
    const auto& access = node.pointee<MemoryAccess>();
    if (indexed.high || !job_.distrust.allows({Guess::all_in_range, node.instruction})) return std::nullopt;
    if (const Node sum = ir_[indexed.index]; sum.is_on_integers(Op::add) && !ir_.varies(sum.operands[1]) &&
                                             ir_.type_of(node.operands[0]) == Type::dword)
      indexed = {sum.operands[1], sum.operands[0]};
    const uint64_t highest = ir_.possible_bits(indexed.index) << indexed.shift;
    if (highest >= kLargestTable || (highest & access.misalignment) != 0) return std::nullopt;
    const auto extent = static_cast<uint32_t>(highest + access.bytes);
    const std::optional<uint64_t> start = sample_.of(indexed.origin), end = sample_.of(node.operands[2]);
    if (!start || !end || *start + extent > *end) return std::nullopt;
    if (access.space == Space::global && job_.sample.surroundings.memory->find(*start, extent) == nullptr)
      return std::nullopt;
    guard_alignment(access, indexed.origin);
    Range& range = tables_.emplace_back(
        Range{.begin = 0, .end = extent, .stores = access.stores(), .start = indexed.origin});
    range.pointer = open(node, range);
    table = &range;
    return Located{.pointer = *range.pointer, .indices = indexed.index, .index_shift = indexed.shift};
  }

  /// Sets the `table` if they lie in one.
  Located locate_each_lane(const Node& node, const Range*& table) {
    const auto& access = node.pointee<MemoryAccess>();
    const Value exec = node.operands[1];
    Value found = 0;
    if (access.space == Space::scratch) {
      const Node frame = ir_[node.operands[2]];
      clamped_.guard();
      found = call(locate_private_call(access), Type::qword,
                   std::array{frame.operands[0], frame.operands[1], frame.operands[2],
                              ir_.spread(node.operands[0]), exec});
    } else {
      const Indexed indexed = Indexed::of(ir_, node.operands[0]);
      if (const std::optional<Located> in_table = locate_in_table(node, indexed, table)) return *in_table;
      if (const std::optional<Located> clamped = clamped_.locate(node, indexed)) return *clamped;
      clamped_.guard();
      const std::array arguments = {indexed.origin, ir_.spread(indexed.index), exec, node.operands[2],
                                    ir_.spread(indexed.high.value_or(indexed.index))};
      found = call(locate_call(access, indexed.high.has_value(), indexed.shift, indexed.is_signed),
                   Type::qword, arguments);
    }
    return {.pointer = unless_null(Guess::active_in_range, found),
            .indices = ir_.part(found, 0),
            .may_be_consecutive = true};
  }

  /// For one private address that is not known to be a whole dword's.
  Value lower_private_bytes(const Node& node, Value old) {
    const auto& access = node.pointee<MemoryAccess>();
    const Node frame = ir_[node.operands[2]];
    const Value address = node.operands[0], exec = node.operands[1];
    clamped_.guard();
    const std::array arguments = {frame.operands[0], frame.operands[1], frame.operands[2], address, exec};
    const Value pointer =
        unless_null(Guess::active_in_range, call(open_private_bytes_call(access), Type::qword, arguments));
    parts_[old] = move_private_bytes(ir_, job_, access, pointer, address, exec, node.used().subspan(3));
    return pointer;
  }

  Value lower(const Node& node, Value old) {
    const auto strided = strided_.find(old);
    const bool is_strided = strided != strided_.end();
    MemoryAccess access = node.pointee<MemoryAccess>();
    if (!is_strided && access.space == Space::scratch && !ir_.varies(node.operands[0]))
      return lower_private_bytes(node, old);
    const Range* range = is_strided ? strided->second.first : nullptr;
    Located place = is_strided ? locate_by_strides(node, *strided->second.first, strided->second.second)
                               : locate_each_lane(node, range);
    if (access.space == Space::global && access.stores()) passed_.emplace_back(range, access.stores_before);
    if (access.stores_before != 0 && !access.stores()) passing_.emplace_back(range, access.stores_before);
    // Only the test of a range keeps it from memory that the host program watches.
    if (access.stores() && access.is_widened && !is_strided)
      ir_.guard(Guess::all_in_range, ir_.boolean(false));
    const std::span<const Value> data = node.used().subspan(3);
    List<Value>& parts = parts_[old];
    if (access.space != Space::scratch || access.bytes <= 4) {
      parts = move_lanes(ir_, job_, access, place, node.operands[1], data);
      return place.pointer;
    }
    const unsigned dwords = access.dwords();
    access.bytes = 4;
    for (unsigned k = 0; k < dwords; ++k, place.displacement += kNextPrivateDword) {
      const List<Value> loaded =
          move_lanes(ir_, job_, access, place, node.operands[1], data.empty() ? data : data.subspan(k, 1));
      parts.insert(parts.end(), loaded.begin(), loaded.end());
    }
    return place.pointer;
  }

  /// Two neighbouring dwords of a scalar load are read as one.
  Value joined(const Node& node) {
    const Node low = ir_[node.operands[0]], high = ir_[node.operands[1]];
    if (low.op != Op::read_memory || high.op != Op::read_memory || low.varies || high.varies ||
        low.operands != high.operands)
      return ir_.add_node(node);
    MemoryPlace place = low.pointee<MemoryPlace>();
    const auto& next = high.pointee<MemoryPlace>();
    if (place.bytes != 4 || next.bytes != 4 || next.displacement != place.displacement + 4)
      return ir_.add_node(node);
    place.bytes = 8;
    return ir_.make(Op::read_memory, Type::qword, {low.operands[0]}, keep(job_.details.places, place));
  }

  const Region& old_;
  const Job& job_;
  Rewriter rewriter_;
  Builder& ir_;
  SampleValues sample_;
  ClampedIndices clamped_;
  Map<std::tuple<Space, std::optional<Value>, Value, bool, int64_t, Value>, Range> ranges_;
  std::list<Range, Arena::Allocator<Range>> tables_;
  /// These two are by the old number of an access. The first has its offset in the terms of its range.
  Map<Value, std::pair<Range*, int64_t>> strided_;
  Map<Value, List<Value>> parts_;
  /// The range, or null, and the `stores_before` of each store to a buffer, and of each load that passes
  /// some.
  List<std::pair<const Range*, uint8_t>> passed_;
  List<std::pair<const Range*, uint8_t>> passing_;
};

}  // namespace

Region lower_accesses(const Region& region, const Job& job) { return AccessLowering(region, job).run(); }

}  // namespace gcn::emu::jit

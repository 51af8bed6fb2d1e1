// How "a scalar base plus a fixed pattern" passes through each integer primitive, and under which guards.
#pragma once

#include <initializer_list>
#include <optional>

#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/ir/builder.hpp"

namespace gcn::emu::jit {

/// What a value leads to. Only for these is a guard worth its cost and its risk.
enum class Use : uint8_t { other, compare, address };

struct Strided {
  Value base;
  /// Null for a scalar.
  const Pattern* pattern;

  int64_t at(unsigned lane) const { return pattern != nullptr ? (*pattern)[lane] : 0; }
  int64_t lowest() const { return pattern != nullptr ? pattern->lowest : 0; }
  uint32_t span() const { return pattern != nullptr ? pattern->span() : 0; }
};

class StrideRules {
 public:
  StrideRules(Builder& ir, const Job& job) : ir_(ir), job_(job), sample_(ir.region(), job.sample) {}

  std::optional<Strided> strided(Value value);
  /// What a scalar is in the sample wave, under a guard.
  std::optional<uint64_t> guess_value(Value scalar);
  /// A simpler value for a node that varies, if its operands allow one.
  std::optional<Value> apply(const Node& node, Use use, bool is_carry);

 private:
  using Result = std::optional<Value>;

  /// Nothing if, for a qword, a distance does not fit a Pattern.
  template <class DistanceOf>
  Result with_distances(Value base, DistanceOf distance_of);
  /// Guards the conditions, unless the sample wave fails one or the guess is distrusted.
  bool expect(Guess guess, std::initializer_list<Value> conditions);
  Value lowest_lane(Strided a) { return ir_.add_constant(a.base, a.lowest()); }
  Value does_not_wrap(Strided a, bool is_signed);
  Value stays_in_block(Strided a, unsigned bits);

  Result fold_constants(const Node& node);
  Result sum(Strided a, Strided b, bool subtracts);
  Result scaled(Strided a, uint64_t factor);
  Result extended(Strided a, bool is_signed);
  Result product(const Node& node, Strided a, Strided b);
  Result bitwise(Op op, Strided a, Strided b);
  Result shifted_right(Strided a, unsigned bits, bool is_signed);
  Result unclamped(const Node& node, Strided a, Value border);
  Result order(Strided a, Strided b, bool is_signed, bool must_agree);
  Result equality(Strided a, Strided b);
  Value looked_up_mask(const Pattern& pattern, bool of_all_below, Value entry);
  Result guessing(const Node& node, Strided a, std::optional<Strided> b, Use use, bool is_carry);

  Builder& ir_;
  const Job& job_;
  SampleValues sample_;
};

}  // namespace gcn::emu::jit

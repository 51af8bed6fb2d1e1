#pragma once

#include <tuple>

#include "emu/check/bounds/memory_range.hpp"
#include "emu/check/bounds/register_range.hpp"
#include "emu/check/source/store_keeper.hpp"
#include "emu/check/source/value_marks.hpp"
#include "emu/check/state.hpp"

namespace gcn::check {

/// The only way to the checks, so that none can be called for watched code and forgotten by the fast path.
template <class... Checks>
class CheckList {
 public:
  explicit CheckList(Common& common) : checks_(once_for<Checks>(common)...) {}

  template <class Call>
  void each(Call call) {
    (call(std::get<Checks>(checks_)), ...);
  }
  template <class Ask>
  bool all(Ask ask) {
    return (ask(std::get<Checks>(checks_)) && ...);
  }
  template <class One>
  One& get() {
    return std::get<One>(checks_);
  }
  template <class One>
  const One& get() const {
    return std::get<One>(checks_);
  }

 private:
  template <class>
  static Common& once_for(Common& common) {
    return common;
  }

  std::tuple<Checks...> checks_;
};

/// In the order in which they are called: see AccessEvent.
using AllChecks = CheckList<RegisterRangeCheck, HazardCheck, WaitCheck, UndefinedCheck, MemoryRangeCheck,
                            AlignmentCheck, PendingStoreCheck, RaceCheck, LaneRaceCheck, BarrierCheck,
                            ValueMarkCheck, CollectiveCheck, AsyncCopyCheck, StoreKeeper>;

}  // namespace gcn::check

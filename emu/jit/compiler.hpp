// Takes one link from guest code to host code: front end, passes, schedule and back end.
#pragma once

#include <deque>

#include "emu/jit/back_end.hpp"
#include "emu/jit/frontend/frontend.hpp"
#include "emu/jit/links.hpp"

namespace gcn::emu::jit {

class Compiler {
 public:
  /// A loop is unrolled after `hot_iterations`. `is_always_compiling` holds in tests, where time is no
  /// object.
  Compiler(const StepSettings& settings, GuestCode& code, Links& links, BackEnd& back_end,
           int64_t hot_iterations, bool is_always_compiling)
      : settings_(settings),
        code_(code),
        links_(links),
        back_end_(back_end),
        liveness_(settings, code),
        hot_iterations_(hot_iterations),
        is_always_compiling_(is_always_compiling) {}

  /// The link is then compiled or refused. All lanes must be stored of those VGPRs of the wave that the
  /// link's context does not have as strided.
  void compile(Link& link, const Wave& wave);

  /// For a link with a `loop`, and the same wave. False if that stays as it is.
  bool unroll(Link& when_hot, const Wave& wave);

  Liveness& liveness() { return liveness_; }
  Way way_from(const WaveStart& start);
  /// For workgroups like this one, which has just begun.
  Link& sweep_from(const WaveStart& start, const Workgroup& group);

  /// Call it when a buffer has gone.
  void forget_buffers();

 private:
  Way way_to(uint64_t pc, Context context, bool is_full, bool may_be_full);
  Job job_for(const Link& link, const Wave& wave);
  bool wire(Region& region, Wiring& wiring);
  /// Null if the back end has no room. The remark is for the log.
  const void* emit(const Region& region, const Schedule& order, const Wiring& wiring,
                   std::string_view remark);
  void cool_down(const Region& region);

  const StepSettings& settings_;
  GuestCode& code_;
  Links& links_;
  BackEnd& back_end_;
  Liveness liveness_;
  int64_t hot_iterations_;
  bool is_always_compiling_;
  Details details_;
  std::deque<StepCall> steps_;
  bool has_irregular_ids_ = false;
};

}  // namespace gcn::emu::jit

#pragma once

#include <cstdint>
#include <memory>

#include "emu/jit/jit.hpp"

namespace gcn::emu {

/// A Jit that is made when code first grows hot. Most small launches never need one.
class LazyJit {
 public:
  LazyJit(const StepSettings& settings, jit::GuestCode& code, Surroundings& surroundings)
      : settings_(settings), code_(code), surroundings_(surroundings) {}

  /// See Dispatch::compile_after and Jit::set_eager.
  void begin_launch(uint32_t compile_after, bool is_eager) {
    compile_after_ = compile_after;
    is_eager_ = is_eager;
    if (jit_) jit_->set_eager(is_eager);
  }
  void set_only_thread(bool is_only) {
    is_only_thread_ = is_only;
    if (jit_) jit_->set_only_thread(is_only);
  }

  uint32_t compile_after() const { return compile_after_; }
  bool is_eager() const { return is_eager_; }
  /// False if the launch or the host rules compiling out.
  bool may_compile() const { return compile_after_ != UINT32_MAX; }

  /// False if there can be none.
  bool make() {
    if (jit_ || !may_compile()) return jit_ != nullptr;
    jit_ = jit::make_jit(settings_, code_, surroundings_, compile_after_);
    begin_launch(jit_ ? compile_after_ : UINT32_MAX, is_eager_);
    set_only_thread(is_only_thread_);
    return jit_ != nullptr;
  }
  explicit operator bool() const { return jit_ != nullptr; }
  jit::Jit* operator->() const { return jit_.get(); }

  /// Counts a visit of the interpreter. Gives whether the point has gained code for the wave.
  bool compile_if_hot(jit::EntryPoint& point, const Wave& wave) {
    if (point.heat++ < compile_after_ || !may_compile()) [[likely]] {
      return false;
    }
    point.heat = 0;
    return make() && jit_->compile(point, wave);
  }

 private:
  const StepSettings& settings_;
  jit::GuestCode& code_;
  Surroundings& surroundings_;
  std::unique_ptr<jit::Jit> jit_;
  uint32_t compile_after_ = 0;
  bool is_eager_ = false;
  bool is_only_thread_ = false;
};

}  // namespace gcn::emu

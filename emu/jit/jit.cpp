// Enters compiled code, and decides what happens when it comes to a link that has none.
#include "emu/jit/jit.hpp"

#include <algorithm>
#include <utility>

#include "emu/jit/compiler.hpp"
#include "emu/jit/frontend/recipes.hpp"

namespace gcn::emu::jit {
namespace {

constexpr uint64_t kForgotten = UINT64_MAX;
constexpr uint32_t kWarmest = 20;
/// A sweep waits for so many times more waves than a link does. It saves each only some 20 ns.
constexpr int64_t kSweepPatience = 100;
/// The same for a loop to be unrolled, which saves each iteration only a few.
constexpr int64_t kUnrollingPatience = 2000;

class Dispatcher final : public Jit {
 public:
  Dispatcher(const StepSettings& settings, GuestCode& code, Surroundings& surroundings,
             uint32_t compile_after, std::unique_ptr<BackEnd> back_end)
      : code_(code),
        back_end_(std::move(back_end)),
        runtime_(back_end_->runtime()),
        enter_(back_end_->enter()),
        links_(code, back_end_->leave()),
        warm_(std::min(compile_after / 2, kWarmest)),
        compiler_(settings, code, links_, *back_end_, kUnrollingPatience * warm_, warm_ == 0),
        stop_{.code = back_end_->leave()} {
    runtime_.surroundings = &surroundings;
    runtime_.links = &links_;
    runtime_.stop = &stop_;
    never_runs_.status = WaveStatus::ended;
    executed_when_left_.fill(kForgotten);
  }

  bool compile(EntryPoint& point, const Wave& wave) override {
    Link& link = links_.entry(point, wave);
    if (link.is_refused || (link.is_compiled && point.code != nullptr)) return false;
    if (!link.is_compiled) compile(link, wave);
    if (link.is_compiled) point.code = link.code;
    return link.is_compiled;
  }

  EntryPoint& run(EntryPoint& point, Wave& wave) override {
    runtime_.group = nullptr;
    Seat& seat = runtime_.seats[0] = {&wave, wave.vgpr.data(), &links_.entry(point, wave)};
    runtime_.seats[1].wave = &never_runs_;
    run_from(seat);
    stand_up(seat);
    return *seat.resume->point;
  }

  EntryPoint& run(EntryPoint& point, Workgroup& group) override {
    runtime_.group = &group;
    for (Wave& wave : group.waves) {
      if (!remembers(wave)) runtime_.seats[wave.index] = plain_seat(wave, point);
    }
    runtime_.seats[group.waves.size()].wave = &never_runs_;
    run_from(runtime_.seats[group.current_wave]);
    return leave(group);
  }

  bool remembers(const Wave& wave) const override { return wave.executed == executed_when_left_[wave.index]; }
  void forget_waves() override { executed_when_left_.fill(kForgotten); }

  Liveness& liveness() override { return compiler_.liveness(); }
  void expect_waves(const WaveStart& start) override {
    start_ = start;
    first_way_ = compiler_.way_from(start);
    sweep_ = nullptr;
  }

  EntryPoint* run_from_start(Workgroup& group) override {
    runtime_.group = &group;
    Seat* seat = runtime_.seats.data();
    for (Wave& wave : group.waves) *seat++ = {&wave, wave.vgpr.data(), first_way_[wave.exec() == kAllLanes]};
    seat->wave = &never_runs_;
    Seat& first = runtime_.seats[group.current_wave];
    waves_started_ += runtime_.waves_alive = seat - &first;
    run_from(first);
    return std::exchange(runtime_.waves_alive, -1) == 0 ? nullptr : &leave(group);
  }

  bool may_sweep() const override {
    return start_.group_x_sgpr && !start_.id_distances.empty() && (sweep_ == nullptr || !sweep_->is_refused);
  }

  Swept sweep(Workgroup& first, uint32_t groups) override {
    if (waves_started_ < kSweepPatience * warm_) return {};
    if (sweep_ == nullptr) sweep_ = &compiler_.sweep_from(start_, first);
    Wave& wave = first.waves.front();
    wave.sgpr[Sweep::kIndexSgpr] = 0;
    wave.sgpr[Sweep::kEndSgpr] = first.id[0] + groups;
    if (!sweep_->is_compiled && !sweep_->is_refused) compile(*sweep_, wave);
    prepare_runtime(runtime_.seats[0] = {&wave, wave.vgpr.data(), sweep_});
    // Flat accesses must find no LDS, since the workgroups would share it.
    runtime_.lds_size = 0;
    Link& exit = *enter_(sweep_, &runtime_);
    if (exit.failed_version != nullptr && exit.failed.guess != Guess::usual_way && !exit.is_refused &&
        ++exit.hits > warm_)
      compile(exit, wave);
    const auto waves = static_cast<uint32_t>(
        (wave.sgpr[*start_.group_x_sgpr] - first.id[0]) * first.waves.size() + wave.sgpr[Sweep::kIndexSgpr]);
    if (waves == 0) return {};
    return {waves, static_cast<uint32_t>(wave.executed / waves), Workgroup::cost_of_turn(wave) / waves};
  }

  void set_eager(bool is_eager) override { is_eager_ = is_eager; }
  void set_only_thread(bool is_only) override { runtime_.is_only_thread = is_only; }
  void restore_float_mode() override { runtime_.restore_float_mode(); }
  uint64_t steps_called() const override { return runtime_.steps_called; }
  uint64_t loops_unrolled() const override { return loops_unrolled_; }

 private:
  Seat plain_seat(Wave& wave, EntryPoint& likely) {
    return {&wave, wave.vgpr.data(),
            &links_.entry(wave.pc == likely.pc ? likely : code_.entry_point(wave.pc), wave)};
  }

  /// Leaves the wave as the interpreter would have.
  static void stand_up(const Seat& seat) {
    seat.wave->pc = seat.resume->pc;
    if (!seat.resume->context.strided.empty()) store_strided_vgprs(seat.resume->context, *seat.wave);
  }

  EntryPoint& leave(Workgroup& group) {
    for (const Seat& seat : std::span(runtime_.seats).first(group.waves.size())) {
      stand_up(seat);
      executed_when_left_[seat.wave->index] = seat.wave->executed;
    }
    group.current_wave = runtime_.seat->wave->index;
    // Its link has just proved to lead nowhere.
    if (runtime_.seat->wave->status == WaveStatus::running)
      executed_when_left_[group.current_wave] = kForgotten;
    return *runtime_.seat->resume->point;
  }

  void compile(Link& link, const Wave& wave) {
    restore_float_mode();
    compiler_.compile(link, wave);
  }

  [[gnu::always_inline]] void prepare_runtime(Seat& first) {
    const Surroundings& surroundings = *runtime_.surroundings;
    runtime_.lds_start = surroundings.lds.data();
    runtime_.lds_size = surroundings.lds.size();
    if (memory_version_ != surroundings.memory->version()) [[unlikely]] {
      memory_version_ = surroundings.memory->version();
      compiler_.forget_buffers();
      runtime_.unshared = nullptr;
    }
    runtime_.seat = &first;
    runtime_.recent_frame.seat = nullptr;
  }

  [[gnu::always_inline]] void run_from(Seat& first) {
    prepare_runtime(first);
    for (Link* link = first.resume; link != nullptr; link = way_on(*link)) {
      link = enter_(link, &runtime_);
      if (link == &stop_) break;
      runtime_.seat->resume = link;
      if (link->is_refused) return;
    }
    if (runtime_.exception) std::rethrow_exception(std::exchange(runtime_.exception, nullptr));
  }

  /// How many waves the interpreter takes from a link before that is compiled.
  uint32_t patience_with(const Link& link) const {
    if (!is_eager_) return warm_;
    if (link.failed_version == nullptr) return 0;
    // Only a costly guess needs many failures, to judge whether it is worth testing at all.
    return is_costly_to_test(link.failed.guess) ? warm_ : warm_ / 8;
  }

  /// For a link without code. Null if the interpreter is to go on.
  [[gnu::noinline]] Link* way_on(Link& link) {
    Wave& wave = *runtime_.seat->wave;
    if (link.failed_version != nullptr && std::exchange(runtime_.has_moved_memory, false))
      return link.failed_version;
    store_strided_vgprs(link.context, wave);
    if (link.loop != nullptr) {
      restore_float_mode();
      if (compiler_.unroll(link, wave)) ++loops_unrolled_;
      return link.loop;
    }
    // The interpreter's visits count towards compiling the first region at an address, but no later one.
    const bool is_first = link.failed_version == nullptr && Links::compiled_at(*link.point) == 0;
    if (++link.hits + (is_first ? uint64_t{link.point->heat} : 0) > patience_with(link)) compile(link, wave);
    Link* const plain = link.failed_version != nullptr ? nullptr : &links_.entry(*link.point, wave);
    if (plain == &link && link.is_compiled) link.point->code = link.code;
    return link.is_compiled ? &link : plain != nullptr && plain->is_compiled ? plain : nullptr;
  }

  GuestCode& code_;
  std::unique_ptr<BackEnd> back_end_;
  Runtime& runtime_;
  BackEnd::Enter enter_;
  Links links_;
  uint32_t warm_;
  Compiler compiler_;
  uint64_t loops_unrolled_ = 0;
  bool is_eager_ = false;
  WaveStart start_;
  Way first_way_{};
  Link* sweep_ = nullptr;
  int64_t waves_started_ = 0;
  std::array<uint64_t, kMostWavesInGroup> executed_when_left_{};
  Link stop_;
  Wave never_runs_;
  uint64_t memory_version_ = 0;
};

}  // namespace

void make_tables() { recipe_of(isa::Op::s_nop); }

std::unique_ptr<Jit> make_jit(const StepSettings& settings, GuestCode& code, Surroundings& surroundings,
                              uint32_t compile_after) {
  std::unique_ptr<BackEnd> back_end = make_back_end(settings.simd);
  if (!back_end) return nullptr;
  return std::make_unique<Dispatcher>(settings, code, surroundings, compile_after, std::move(back_end));
}

}  // namespace gcn::emu::jit

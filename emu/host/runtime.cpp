#include "emu/host/runtime.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <cstdlib>

#include "emu/host/outputs.hpp"
#include "emu/host/threads.hpp"
#include "emu/profile/text_table.hpp"
#include "isa/support/log.hpp"

// With `--wrap=__cxa_atexit`, the library's statics are never destroyed. The device thread still needs them
// while the process ends, and the order of their destruction is that of their first use.
extern "C" int __wrap___cxa_atexit(void (* /*destroy*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}

namespace gcn::host {
namespace {

thread_local bool is_inside_call = false;

}  // namespace

ApiCall::ApiCall() {
  api_mutex().lock();
  is_inside_call = true;
}

ApiCall::~ApiCall() {
  is_inside_call = false;
  api_mutex().unlock();
}

bool ApiCall::is_in_progress() { return is_inside_call; }

Runtime& Runtime::get() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

Runtime::Runtime()
    : settings_(Settings::from_environment()),
      publisher_(settings_),
      scheduler_(scheduler_surroundings()),
      launcher_(settings_, publisher_, device_mutex_) {
  log_info("a driver starts in {}", program_invocation_name);
  pthread_atfork([] { get().prepare_fork(); },
                 [] {
                   get().device_mutex_.unlock();
                   api_mutex().unlock();
                 },
                 [] { get().restart_after_fork(); });
  on_exit([](int status, void* /*unused*/) { get().finish_at_exit(status); }, nullptr);
}

Scheduler::Surroundings Runtime::scheduler_surroundings() {
  using enum Scheduler::Pace;
  Scheduler::Surroundings surroundings{
      .pace = settings_.debug          ? at_once
              : settings_.common.check ? late
                                       : soon,
      .device_mutex = device_mutex_,
      .callbacks = callbacks_,
      .target = [this] { return device_ ? &device_->target() : nullptr; },
      .memory = [this]() -> const emu::AddressSpace& { return device().memory(); },
      .report_error = [this](const std::exception& error) { publisher_.add_lost_output(error.what()); }};
  if (settings_.common.check) {
    surroundings.report_findings = [this](std::vector<emu::Finding> found) {
      publisher_.add_findings(std::move(found));
    };
  }
  return surroundings;
}

emu::Device& Runtime::device(const isa::Target& fallback) {
  if (!device_) device_.emplace(settings_.target(fallback), settings_.common.device);
  return *device_;
}

std::shared_ptr<emu::Module> Runtime::load(std::shared_ptr<const emu::Program> program) {
  return make_on_device([&] {
    const std::shared_ptr<emu::Module> module(new emu::Module(device(), std::move(program)),
                                              [this](emu::Module* loaded) {
                                                run_fini_kernels(*loaded);
                                                modules_.erase(loaded);
                                                delete loaded;
                                              });
    modules_.insert(module.get());
    return module;
  });
}

void Runtime::run_fini_kernels(const emu::Module& module) {
  publisher_.attempt([&] {
    const emu::LaunchResult result = unload(module);
    if (!result.printed.empty() || !result.findings.empty()) publisher_.add_launch(result);
  });
}

// What is pending would otherwise run in both processes.
void Runtime::prepare_fork() {
  api_mutex().lock();
  scheduler_.wait_unless_held_back(scheduler_.unfinished());
  device_mutex_.lock();
}

void Runtime::restart_after_fork() {
  std::construct_at(&device_mutex_);
  publisher_.restart_after_fork();
  callbacks_.restart_after_fork();
  scheduler_.restart_after_fork();
  api_mutex().unlock();
}

void Runtime::finish_at_exit(int status) {
  constexpr std::chrono::seconds kLongestCall{10};
  callbacks_.stop();
  if (!is_inside_call && api_mutex().try_lock_for(kLongestCall)) {
    const std::lock_guard lock(api_mutex(), std::adopt_lock);
    if (const size_t left = scheduler_.finish_at_exit(status == 0)) {
      print_note(fmt::format("the program ended without waiting for {}, which did not run to the end",
                             profile::counted(left, "launch")));
    }
    const auto device_lock = lock_device();
    for (const emu::Module* module : modules_) run_fini_kernels(*module);
  }
  publisher_.finish();
}

}  // namespace gcn::host

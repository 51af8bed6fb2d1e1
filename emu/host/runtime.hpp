// What the OpenCL driver and the HIP library stand on: one device for the process, with its commands and
// tools.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "emu/host/launcher.hpp"
#include "emu/host/publisher.hpp"
#include "emu/host/scheduler.hpp"
#include "emu/host/settings.hpp"
#include "emu/runtime/device.hpp"

namespace gcn::host {

/// Held for the length of each call that the host makes.
class ApiCall {
 public:
  ApiCall();
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  ~ApiCall();

  /// In this thread. A signal handler or the debugger may end the process from inside a call.
  static bool is_in_progress();
};

/// It is never destroyed, since hosts call their API from their own static destructors. A library that holds
/// it must be linked with gcn_driver_options, which keeps its other statics alive too.
///
/// There are two locks. The API's guards the scheduler and the API's objects. The device's guards the device,
/// its buffers and its modules, and is held for each time slice. Who needs both takes the API's first.
class Runtime {
 public:
  /// Needs the API's lock. The first call reads the settings, and throws InputError for a bad one.
  static Runtime& get();

  const Settings& settings() const { return settings_; }
  Scheduler& scheduler() { return scheduler_; }
  CallbackThread& callbacks() { return callbacks_; }
  Publisher& publisher() { return publisher_; }
  Launcher& launcher() { return launcher_; }

  /// The first call makes the device: the chip of --mcpu, or else `fallback`.
  emu::Device& device(const isa::Target& fallback = isa::default_target());
  /// It may wait for the end of a time slice.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock_device() {
    return std::unique_lock(device_mutex_);
  }

  /// `make` gives a shared_ptr to something in the device's memory, such as a Buffer. The device is locked
  /// both while that is made and while it is destroyed.
  template <class Make>
  auto make_on_device(Make make) {
    const auto lock = lock_device();
    auto made = make();
    auto* const object = made.get();
    return decltype(made)(object, [this, owner = std::move(made)](auto* /*object*/) mutable {
      const auto destroying = lock_device();
      owner.reset();
    });
  }
  /// Its fini kernels run when it is destroyed, or when the process ends.
  std::shared_ptr<emu::Module> load(std::shared_ptr<const emu::Program> program);

 private:
  Runtime();
  Scheduler::Surroundings scheduler_surroundings();
  void run_fini_kernels(const emu::Module& module);
  void prepare_fork();
  void restart_after_fork();
  void finish_at_exit(int status);

  Settings settings_;
  Publisher publisher_;
  std::recursive_mutex device_mutex_;
  std::optional<emu::Device> device_;
  std::set<const emu::Module*> modules_;
  CallbackThread callbacks_;
  Scheduler scheduler_;
  Launcher launcher_;
};

}  // namespace gcn::host

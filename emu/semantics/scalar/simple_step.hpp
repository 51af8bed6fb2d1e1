// Steps that are too small for a class of their own.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

/// `action` takes the wave, and its surroundings if it needs them.
template <class Action>
std::unique_ptr<Step> make_step(Action action) {
  class SimpleStep final : public Step {
   public:
    explicit SimpleStep(Action given) : action_(std::move(given)) {}

    void run(Wave& wave, Surroundings& surroundings) const override {
      if constexpr (std::is_invocable_v<const Action&, Wave&>) {
        action_(wave);
      } else {
        action_(wave, surroundings);
      }
    }

   private:
    Action action_;
  };
  return std::make_unique<SimpleStep>(std::move(action));
}

inline std::unique_ptr<Step> make_idle_step() {
  return make_step([](Wave&) {});
}

inline std::unique_ptr<Step> make_faulting_step(FaultKind kind, std::string message) {
  return make_step([kind, text = std::move(message)](Wave& wave, Surroundings& surroundings) {
    surroundings.raise(wave, kind, text, wave.exec());
  });
}

}  // namespace gcn::emu

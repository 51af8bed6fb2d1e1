// What a host needs in order to run regions. x86/ is the one there is.
#pragma once

#include <memory>

#include "emu/jit/helpers/runtime.hpp"
#include "emu/jit/opt/schedule.hpp"

namespace gcn::emu::jit {

/// Where a region goes from its guards and its exit.
struct Wiring {
  Link* own = nullptr;
  Link* fallback = nullptr;
  Way next{};
  Way target{};
  StepCall* step = nullptr;
  /// See Link::loop.
  Link* when_hot = nullptr;
};

struct HostCode {
  /// Null if the system gives no more executable memory.
  const void* start = nullptr;
  size_t bytes = 0;
};

class BackEnd {
 public:
  virtual ~BackEnd() = default;

  virtual Runtime& runtime() = 0;
  /// The code that makes `enter` return.
  virtual const void* leave() const = 0;
  /// Whether a `write_memory` leaves the bytes of idle lanes alone. If not, it takes only dwords with a mask,
  /// and writes theirs back as they were.
  virtual bool can_mask_stores() const = 0;
  virtual HostCode emit(const Region& region, const Schedule& schedule, const Wiring& wiring,
                        Patterns& patterns) = 0;

  /// Runs the wave of the runtime's seat from a link, and gives the link that has led to `leave`.
  using Enter = Link* (*)(Link* link, Runtime* runtime);
  virtual Enter enter() const = 0;
};

/// Null for an instruction set that it has no code for, or where the system gives no executable memory.
std::unique_ptr<BackEnd> make_back_end(HostSimd simd);

}  // namespace gcn::emu::jit

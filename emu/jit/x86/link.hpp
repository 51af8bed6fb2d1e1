#pragma once

#include <cstdint>
#include <deque>

#include "emu/jit/jit.hpp"

namespace gcn::emu::jit {

/// What compiled code needs of an EntryPoint. Links lie close together, and so stay in the host's cache.
struct Link {
  /// The point's compiled code, or else the way to the interpreter. It is entered with the link in rax.
  const void* code;
  uint64_t pc;
  EntryPoint* point;
};

class Links {
 public:
  void set_way_to_interpreter(const void* leave) { leave_ = leave; }

  Link& of(EntryPoint& point) {
    if (point.link == nullptr) point.link = &links_.emplace_back(Link{leave_, point.pc, &point});
    return *point.link;
  }

  void set_code(EntryPoint& point, const void* code) { point.code = of(point).code = code; }

  /// The block is compiled anew when a wave next comes by. Its old code stays good for a wave that is in it.
  void discard_code(EntryPoint& point) {
    of(point).code = leave_;
    point.code = nullptr;
    point.modes_tried.clear();
    point.heat = UINT32_MAX - 1;
  }

 private:
  const void* leave_ = nullptr;
  std::deque<Link> links_;
};

}  // namespace gcn::emu::jit

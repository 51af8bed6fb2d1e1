// The host's half of a kernel's printf: the kernel stores its arguments, and the host formats them.
#pragma once

#include <cstddef>
#include <memory>

#include "emu/runtime/buffer.hpp"
#include "emu/runtime/module.hpp"
#include "emu/runtime/printf_text.hpp"

namespace gcn::emu {

/// For each launch. Only what is used takes memory.
inline constexpr size_t kPrintfBufferBytes = size_t{2} << 30;

/// The memory behind `hidden_printf_buffer`.
class PrintfBuffer {
 public:
  /// Throws InputError if the host has no addresses left.
  explicit PrintfBuffer(const Module& module);

  uint64_t address() const { return buffer_.address(); }
  /// Whether records say which workgroup stored them. If not, only one host thread keeps them in a fixed
  /// order.
  bool names_workgroups() const { return names_workgroups_; }
  /// Workgroup by workgroup, if it names them.
  Printed read() const;

 private:
  const Module& module_;
  bool names_workgroups_;
  std::shared_ptr<std::byte> pages_;
  Buffer buffer_;
};

}  // namespace gcn::emu

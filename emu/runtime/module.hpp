#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emu/exec/code_cache.hpp"
#include "emu/runtime/device.hpp"
#include "emu/runtime/program.hpp"
#include "emu/runtime/services/host_use.hpp"
#include "isa/codec/instruction.hpp"

namespace gcn::emu {

/// A program in the memory of a device. Its global variables last from launch to launch.
class Module {
 public:
  /// Throws InputError if the program is for another target, or needs a symbol that it lacks.
  /// `address` is for one that must lie where it did in another run.
  Module(Device& device, std::shared_ptr<const Program> program,
         std::optional<uint64_t> address = std::nullopt);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  Device& device() const { return device_; }
  const Program& program() const { return *program_; }
  const std::shared_ptr<const Program>& shared_program() const { return program_; }
  const std::shared_ptr<CodeCache>& code_cache() const { return code_cache_; }

  /// Waves hold guest addresses. Symbols, line tables and all that users see hold the object's own.
  uint64_t to_guest(uint64_t object_address) const { return base_ + object_address; }
  uint64_t to_object(uint64_t guest_address) const { return guest_address - base_; }
  bool holds(uint64_t guest_address) const { return to_object(guest_address) < image_.size(); }

  /// The kernels that the loader has to run now, each given once: those of kind "init" before the first
  /// launch, and those of kind "fini" after the last, if there was one.
  std::vector<const isa::Kernel*> take_init_kernels() const;
  std::vector<const isa::Kernel*> take_fini_kernels() const;
  bool is_initialised() const { return is_initialised_; }
  /// Its memory: code, constants and variables.
  std::span<std::byte> image() const;

  HostUse host_use_of(const isa::Kernel& kernel) const;

  /// That of Program::twin, loaded at the first call. Null if there is none.
  const Module* twin() const;
  /// Gives its variables the values of their namesakes.
  void copy_variables_from(const Module& other) const;

  /// See LineTable::users_row_at.
  const isa::LineRow* line_at(uint64_t guest_address) const;
  isa::Authorship authorship_at(uint64_t guest_address) const;
  std::optional<isa::Instruction> instruction_at(uint64_t guest_address) const;
  /// With the label that a branch goes to; as `.long` if it is no instruction; empty outside the module.
  std::string disassemble(uint64_t guest_address) const;

 private:
  Device& device_;
  std::shared_ptr<const Program> program_;
  std::vector<uint8_t> image_;
  uint64_t base_ = 0;
  mutable bool is_initialised_ = false;
  /// By the kernel's entry.
  mutable std::map<uint64_t, HostUse> host_uses_;
  mutable std::unique_ptr<Module> twin_;
  std::shared_ptr<CodeCache> code_cache_ = std::make_shared<CodeCache>();
};

}  // namespace gcn::emu

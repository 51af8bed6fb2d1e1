#include "emu/runtime/twin_code.hpp"

#include <algorithm>

#include "isa/support/bytes.hpp"

namespace gcn::emu {
namespace {

/// Empty if its size is not known.
std::span<const std::byte> code_of(const Module& module, const isa::Kernel& kernel) {
  const isa::Symbol* function = module.program().object().function_at(kernel.entry);
  if (function == nullptr || function->address != kernel.entry ||
      function->size > module.image().size() - kernel.entry)
    return {};
  return module.image().subspan(kernel.entry, function->size);
}

/// Only through its own address can a kernel reach the functions and variables of its module.
bool reads_its_address(const Module& module, const isa::Kernel& kernel, uint64_t bytes) {
  for (uint64_t pc = kernel.entry; pc < kernel.entry + bytes;) {
    const std::optional<isa::Instruction> instruction = module.instruction_at(module.to_guest(pc));
    if (!instruction || instruction->op == isa::Op::s_getpc_b64 || instruction->op == isa::Op::s_call_b64)
      return true;
    pc += instruction->size;
  }
  return false;
}

auto settings_of(const isa::Kernel& kernel) {
  auto bytes = kernel.descriptor.bytes;
  store_bytes(&bytes[isa::KernelDescriptor::kEntryOffsetByte], int64_t{0});
  return bytes;
}

}  // namespace

bool has_same_code(const Module& real, const Module& twin, const std::string& kernel_name) {
  const isa::Kernel& real_kernel = real.program().kernel(kernel_name);
  const isa::Kernel& twin_kernel = twin.program().kernel(kernel_name);
  const std::span<const std::byte> code = code_of(real, real_kernel);
  return !code.empty() && settings_of(real_kernel) == settings_of(twin_kernel) &&
         std::ranges::equal(code, code_of(twin, twin_kernel)) &&
         !reads_its_address(real, real_kernel, code.size());
}

uint64_t instruction_meant_at(const Module& module, uint64_t pc) {
  constexpr unsigned kFarthest = 48;
  const auto is_mark = [&module](uint64_t address) {
    return module.program().facts().mark_at(module.to_object(address)) != nullptr;
  };
  if (!is_mark(pc)) return pc;
  const isa::LineRow* own = module.line_at(pc);
  std::optional<uint64_t> first;
  std::optional<uint64_t> first_on_line;
  uint64_t next = pc;
  for (unsigned count = 0; count < kFarthest; ++count) {
    const std::optional<isa::Instruction> instruction = module.instruction_at(next);
    if (!instruction) break;
    const isa::LineRow* row = module.line_at(next);
    if (!is_mark(next) && instruction->op != isa::Op::s_waitcnt) {
      if (!first) first = next;
      if (own != nullptr && row != nullptr && row->file == own->file && row->line == own->line) {
        if (instruction->op == isa::Op::s_barrier ||
            isa::operation(instruction->op).memory.action != isa::Action::none)
          return next;
        if (!first_on_line) first_on_line = next;
      }
    }
    if (instruction->op == isa::Op::s_endpgm) break;
    next += instruction->size;
  }
  return first_on_line.value_or(first.value_or(pc));
}

}  // namespace gcn::emu

// MUBUF and MTBUF instructions.
#include <optional>

#include "emu/semantics/memory/buffer_addressing.hpp"
#include "emu/semantics/memory/components.hpp"
#include "emu/semantics/memory/families.hpp"
#include "emu/semantics/memory/format.hpp"

namespace gcn::emu {
namespace {

class BufferStep : public Step {
 public:
  BufferStep(const isa::Instruction& instruction, const StepSettings& settings)
      : shape_(shape_of(instruction, settings)),
        through_lds_(instruction.lds || instruction.op == isa::Op::buffer_store_lds_dword),
        delivery_(instruction, settings),
        transfer_(instruction, settings),
        operands_(instruction, settings),
        dynamic_stack_(settings.dynamic_stack) {}

  void run(Wave& wave, Surroundings& surroundings) const final {
    if (wave.exec() == 0) return;
    DataRegisters results;
    MemoryPort port(wave, surroundings, delivery_.registers_in(results), dynamic_stack_);
    Access whole(shape_, wave.exec());
    attach_sources(whole, wave);
    make_accesses(port, BufferAddressing(operands_, wave), whole);
  }

 protected:
  virtual void make_accesses(MemoryPort& port, const BufferAddressing& addressing, Access& whole) const = 0;

  AccessShape shape_;
  bool through_lds_;
  Delivery delivery_;
  LdsTransfer transfer_;

 private:
  BufferOperands operands_;
  bool dynamic_stack_;
};

class UntypedBufferStep final : public BufferStep {
 public:
  using BufferStep::BufferStep;

 private:
  void make_accesses(MemoryPort& port, const BufferAddressing& addressing, Access& whole) const override {
    if (through_lds_ && whole.writes()) {
      transfer_.load(port, whole.lanes);
      whole.values = port.results();
    }
    addressing.access(port, whole);
    if (!through_lds_ || whole.writes()) return delivery_.deliver(port, whole.lanes);
    delivery_.extend(port.results()[0]);
    transfer_.store(port, port.results(), whole.lanes);
  }
};

class FormatBufferStep final : public BufferStep {
 public:
  FormatBufferStep(const isa::Instruction& instruction, const StepSettings& settings)
      : BufferStep(instruction, settings), components_(instruction, settings), simd_(settings.simd) {
    if (isa::operation(instruction.op).family != isa::Encoding::mtbuf) return;
    own_format_ = ElementCodec::unselected(static_cast<DataFormat>(instruction.data_format),
                                           static_cast<NumberFormat>(instruction.number_format));
  }

 private:
  void make_accesses(MemoryPort& port, const BufferAddressing& addressing, Access& whole) const override {
    const Format& format = own_format_ ? *own_format_ : addressing.descriptor().format;
    // An unbound descriptor drops every lane, whatever size the record has.
    const bool unbound = !own_format_ && format.data == DataFormat::invalid;
    const ElementCodec codec(unbound ? Format{DataFormat::bits_32, format.number, format.selectors} : format,
                             simd_);
    if (!codec.is_supported()) return port.refuse(codec.why_unsupported());
    whole.bytes = codec.bytes();
    whole.value_offset = 0;
    Colors colors;
    if (whole.writes()) {
      DataRegisters elements;
      components_.read(whole.values, format.number, colors);
      codec.encode(colors, elements.data());
      whole.values = elements.data();
      return addressing.access(port, whole);
    }
    addressing.access(port, whole);
    if (port.faulted()) return;
    codec.decode(port.results(), colors);
    paint(colors, addressing.out_of_range(whole.lanes, 0, whole.bytes), codec.blank());
    components_.pack(colors, format.number);
    through_lds_ ? transfer_.store(port, colors.data(), whole.lanes)
                 : delivery_.deliver(port.wave(), colors.data(), whole.lanes);
  }

  ComponentLayout components_;
  HostSimd simd_;
  std::optional<Format> own_format_;
};

}  // namespace

std::unique_ptr<Step> prepare_buffer(const isa::Instruction& instruction, const StepSettings& settings) {
  if (isa::operation(instruction.op).memory.components != 0) {
    return std::make_unique<FormatBufferStep>(instruction, settings);
  }
  return std::make_unique<UntypedBufferStep>(instruction, settings);
}

}  // namespace gcn::emu

// Runs the scalar ALU's operations.
#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "emu/semantics/scalar/operand.hpp"
#include "emu/semantics/scalar/operations.hpp"
#include "emu/semantics/scalar/simple_step.hpp"
#include "emu/semantics/scalar/steps.hpp"

namespace gcn::emu {
namespace {

using lane::Arithmetic;
using lane::Flagged;

using ScalarFunction = Flagged<uint64_t> (*)(uint64_t, uint64_t, uint64_t);

template <class T>
Flagged<uint64_t> widened(Flagged<T> result) {
  return {static_cast<uint64_t>(result.value), result.flag};
}
Flagged<uint64_t> widened(bool condition) { return {0, condition}; }
template <class T>
Flagged<uint64_t> widened(T value) {
  return {static_cast<uint64_t>(value), false};
}

template <class Signature, class Function>
struct ScalarCall;

template <class Result, class... Parameters, class Function>
struct ScalarCall<Result(Parameters...), Function> {
  static Flagged<uint64_t> call(uint64_t a, uint64_t b, uint64_t c) {
    return call_with({a, b, c}, std::index_sequence_for<Parameters...>{});
  }

  template <size_t... Index>
  static Flagged<uint64_t> call_with(std::array<uint64_t, 3> values, std::index_sequence<Index...>) {
    const Arithmetic m(Mode{}, isa::AluFacts{});  // Integers depend on neither.
    const auto result = Function{}(m, static_cast<Parameters>(values[Index])...);
    static_assert(std::is_same_v<decltype(result), const Result>);
    return widened(result);
  }
};

/// One bit for each group of four.
constexpr auto kQuadMask = [](auto& m, auto a) {
  const auto any = lane::any_in_quads(m, a);
  decltype(a) mask = 0;
  for (unsigned quad = 0; quad < 2 * sizeof a; ++quad) mask |= (any >> 4 * quad & 1) << quad;
  return mask;
};

constexpr auto kDoubleEachBit = [](auto&, uint32_t a) {
  uint64_t doubled = 0;
  for_each_lane(a, [&](unsigned bit) { doubled |= uint64_t{3} << 2 * bit; });
  return doubled;
};

class ScalarFunctions {
 public:
  ScalarFunctions() {
    lane::bind_scalar_operations(*this);
    lane::bind_exec_operations(*this);
    bind<Flagged<uint32_t>(uint32_t)>(isa::Op::s_quadmask_b32, lane::flagging_nonzero(kQuadMask));
    bind<Flagged<uint64_t>(uint64_t)>(isa::Op::s_quadmask_b64, lane::flagging_nonzero(kQuadMask));
    bind<uint64_t(uint32_t)>(isa::Op::s_bitreplicate_b64_b32, kDoubleEachBit);
  }

  template <class Signature, class Function>
  void bind(isa::Op op, Function) {
    functions_[static_cast<size_t>(op)] = ScalarCall<Signature, Function>::call;
  }

  ScalarFunction operator[](isa::Op op) const { return functions_[static_cast<size_t>(op)]; }

 private:
  std::array<ScalarFunction, isa::kOpCount> functions_{};
};

/// The register that M0 selects, counting from the one named. Past the end of the file it is out of range.
isa::Operand moved_by_m0(isa::Operand operand, const Wave& wave, const StepSettings& settings) {
  if (!operand.is_scalar()) return operand;
  const uint64_t index = (uint64_t{operand.index} + wave.m0()) & ~uint64_t{operand.dwords - 1U};
  const uint32_t end =
      operand.index < isa::kSgprCount ? std::min(settings.sgprs, isa::kSgprCount) : isa::kExec + 2;
  if (index + operand.dwords > end) return {};
  operand.index = static_cast<uint16_t>(index);
  return operand;
}

std::unique_ptr<Step> prepare_relative_read(const isa::Instruction& instruction,
                                            const StepSettings& settings) {
  const auto destination = ScalarDestination::of(instruction.dst, settings);
  return make_step([destination, source = instruction.src[0], settings](Wave& wave) {
    const isa::Operand moved = moved_by_m0(source, wave, settings);
    destination.write(wave, moved ? ScalarSource::of(moved, settings).read(wave) : wave.sgpr_pair(0));
  });
}

std::unique_ptr<Step> prepare_relative_write(const isa::Instruction& instruction,
                                             const StepSettings& settings) {
  const auto source = ScalarSource::of(instruction.src[0], settings);
  return make_step([source, destination = instruction.dst, settings](Wave& wave) {
    ScalarDestination::of(moved_by_m0(destination, wave, settings), settings).write(wave, source.read(wave));
  });
}

std::unique_ptr<Step> prepare_function(ScalarFunction function, const isa::Instruction& instruction,
                                       const StepSettings& settings) {
  const isa::Implicit writes = isa::operation(instruction.op).writes;
  const auto destination = ScalarDestination::of(instruction.dst, settings);
  const auto compute = [function, parameters = scalar_parameters(instruction, settings)](const Wave& wave) {
    return function(parameters[0].read(wave), parameters[1].read(wave), parameters[2].read(wave));
  };
  if (writes.exec) {
    return make_step([=, saves_new = lane::saves_new_exec(instruction.op)](Wave& wave) {
      const auto [exec, any] = compute(wave);
      destination.write(wave, saves_new ? exec : wave.exec());
      wave.set_sgpr_pair(isa::kExec, exec);
      wave.scc = any;
    });
  }
  return make_step([=](Wave& wave) {
    const auto [value, flag] = compute(wave);
    destination.write(wave, value);
    if (writes.scc) wave.scc = flag;
  });
}

}  // namespace

std::unique_ptr<Step> prepare_scalar_alu(const isa::Instruction& instruction, const StepSettings& settings) {
  static const ScalarFunctions functions;
  if (const ScalarFunction function = functions[instruction.op]) {
    return prepare_function(function, instruction, settings);
  }
  switch (instruction.op) {
    case isa::Op::s_movrels_b32:
    case isa::Op::s_movrels_b64: return prepare_relative_read(instruction, settings);
    case isa::Op::s_movreld_b32:
    case isa::Op::s_movreld_b64: return prepare_relative_write(instruction, settings);
    default: return nullptr;
  }
}

}  // namespace gcn::emu

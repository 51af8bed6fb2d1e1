#include "emu/jit/frontend/recipes.hpp"

#include <utility>

#include "emu/semantics/scalar/operations.hpp"
#include "emu/semantics/vector/cdna_operations.hpp"
#include "emu/semantics/vector/compare_operations.hpp"
#include "emu/semantics/vector/float_operations.hpp"
#include "emu/semantics/vector/half_operations.hpp"
#include "emu/semantics/vector/narrow_operations.hpp"

namespace gcn::emu::jit {
namespace {

Results results_of(Recorded<bool> flag) { return {.flag = flag.value}; }
template <class T>
Results results_of(Recorded<T> result) {
  return {result.value};
}
template <class T>
Results results_of(lane::Flagged<Recorded<T>, Recorded<bool>> result) {
  return {result.value.value, result.flag.value};
}

template <class T>
constexpr bool kIsFloatResult = std::is_floating_point_v<T>;
template <class T>
constexpr bool kIsFloatResult<lane::Flagged<T>> = std::is_floating_point_v<T>;

template <class Function, class Signature>
struct RecipeOf;
template <class Function, class Result, class... Parameters>
struct RecipeOf<Function, Result(Parameters...)> {
  static constexpr bool kGivesFloat = kIsFloatResult<Result>;

  static Results follow(Recorder& m, std::span<const Value> values) {
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return results_of(Function{}(
          m, Recorded<Parameters>{&m.ir(), m.ir().as_type(values[Index], kTypeOf<Parameters>)}...));
    }(std::index_sequence_for<Parameters...>());
  }
};

struct RecipeBook {
  std::array<Recipe, isa::kOpCount> recipes{};

  template <class Signature, class Function>
  void bind(isa::Op op, Function /*function*/) {
    using Bound = RecipeOf<Function, Signature>;
    recipes[static_cast<size_t>(op)] = {Bound::follow, Bound::kGivesFloat};
  }
};

template <class F>
Value modified(Recorder& m, Recorded<F> result, const isa::Instruction& instruction) {
  constexpr std::array<F, 4> kFactors = {1, 2, 4, 0.5};
  if (instruction.omod != isa::OutputModifier::none)
    result = lane::kScaleOutput(m, result, kFactors[static_cast<size_t>(instruction.omod)]);
  return (instruction.clamp ? lane::kClampOutput(m, result) : result).value;
}

}  // namespace

const Recipe& recipe_of(isa::Op op) {
  static const RecipeBook kBook = [] {
    RecipeBook book;
    lane::bind_exec_operations(book);
    lane::bind_scalar_operations(book);
    lane::bind_integer_operations(book);
    lane::bind_compare_operations(book);
    lane::bind_single_operations(book);
    lane::bind_double_operations(book);
    lane::bind_half_operations(book);
    lane::bind_dot_products(book);
    lane::bind_cdna_operations(book);
    return book;
  }();
  return kBook.recipes[static_cast<size_t>(op)];
}

const Recipe& saturating_recipe_of(isa::Op op) {
  static const RecipeBook kBook = [] {
    RecipeBook book;
    lane::bind_saturated_sums(book);
    return book;
  }();
  return kBook.recipes[static_cast<size_t>(op)];
}

Value with_output_modifiers(Recorder& m, Value value, const isa::Instruction& instruction) {
  return m.ir().type_of(value) == Type::dword ? modified<float>(m, {&m.ir(), value}, instruction)
                                              : modified<double>(m, {&m.ir(), value}, instruction);
}

Value widened_half(Recorder& m, Value half) {
  return lane::widen_half(m, Recorded<uint32_t>{&m.ir(), half}).value;
}

bool saves_new_exec(isa::Op op) { return lane::saves_new_exec(op); }

}  // namespace gcn::emu::jit

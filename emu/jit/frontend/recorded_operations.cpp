#include "emu/jit/frontend/recorded_operations.hpp"

#include <tuple>
#include <vector>

#include "emu/semantics/scalar/operations.hpp"
#include "emu/semantics/vector/cdna_operations.hpp"
#include "emu/semantics/vector/compare_operations.hpp"
#include "emu/semantics/vector/float_operations.hpp"
#include "emu/semantics/vector/integer_operations.hpp"

namespace gcn::emu::jit {
namespace {

using Recipe = void (*)(Recording&, Recorder&);

void keep_result(Recording& recording, Recorded<bool> flag) { recording.flag = flag.term; }
template <class T>
void keep_result(Recording& recording, Recorded<T> value) {
  recording.value = value.term;
}
template <class T>
void keep_result(Recording& recording, lane::Flagged<Recorded<T>, Recorded<bool>> result) {
  recording.value = result.value.term;
  recording.flag = result.flag.term;
}

template <class Function, class Signature>
struct RecipeOf;
template <class Function, class Result, class... Parameters>
struct RecipeOf<Function, Result(Parameters...)> {
  static void follow(Recording& recording, Recorder& recorder) {
    // Braces, since the parameters must be recorded in order.
    const std::tuple<Recorded<Parameters>...> parameters{
        record<Parameters>(recording, Primitive::parameter)...};
    recording.parameter_count = sizeof...(Parameters);
    keep_result(recording,
                std::apply([&](auto... values) { return Function{}(recorder, values...); }, parameters));
  }
};

struct RecipeBook {
  std::vector<Recipe> recipes = std::vector<Recipe>(isa::all_operations().size());

  template <class Signature, class Function>
  void bind(isa::Op op, Function /*function*/) {
    recipes[static_cast<size_t>(op)] = RecipeOf<Function, Signature>::follow;
  }
  Recipe operator[](isa::Op op) const { return recipes[static_cast<size_t>(op)]; }
};

const RecipeBook& exec_recipes() {
  static const RecipeBook kBook = [] {
    RecipeBook book;
    lane::bind_exec_operations(book);
    return book;
  }();
  return kBook;
}

const RecipeBook& all_recipes() {
  static const RecipeBook kBook = [] {
    RecipeBook book = exec_recipes();
    lane::bind_scalar_operations(book);
    lane::bind_integer_operations(book);
    lane::bind_compare_operations(book);
    lane::bind_single_operations(book);
    lane::bind_double_operations(book);
    lane::bind_half_operations(book);
    lane::bind_cdna_operations(book);
    return book;
  }();
  return kBook;
}

template <class F>
void modify_output(Recording& recording, Recorder& recorder, const isa::Instruction& instruction) {
  constexpr std::array<F, 4> kFactors = {1, 2, 4, 0.5};
  Recorded<F> value{&recording, *recording.value};
  if (instruction.omod != isa::OutputModifier::none) {
    value = lane::kScaleOutput(recorder, value, kFactors[static_cast<size_t>(instruction.omod)]);
  }
  if (instruction.clamp) value = lane::kClampOutput(recorder, value);
  recording.value = value.term;
}

}  // namespace

uint16_t Recording::append(const Term& term) {
  terms.push_back(term);
  return static_cast<uint16_t>(terms.size() - 1);
}

std::optional<Recording> record_operation(const isa::Instruction& instruction, Mode mode,
                                          const isa::Target& target) {
  const Recipe recipe = all_recipes()[instruction.op];
  if (recipe == nullptr) return std::nullopt;
  Recording recording;
  Recorder recorder(recording, mode, target.alu);
  recipe(recording, recorder);
  if (!instruction.clamp && instruction.omod == isa::OutputModifier::none) return recording;

  if (!recording.value || !is_floating(recording.kind_of(*recording.value))) return std::nullopt;
  if (recording.kind_of(*recording.value) == Kind::f32) {
    modify_output<float>(recording, recorder, instruction);
  } else {
    modify_output<double>(recording, recorder, instruction);
  }
  return recording;
}

bool is_exec_operation(isa::Op op) { return exec_recipes()[op] != nullptr; }
bool saves_new_exec(isa::Op op) { return lane::saves_new_exec(op); }

}  // namespace gcn::emu::jit

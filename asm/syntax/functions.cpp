#include "asm/syntax/functions.hpp"

#include <algorithm>

#include "asm/source/source_error.hpp"

namespace gcn::as {
namespace {

class FunctionCall {
 public:
  FunctionCall(std::span<const Term> arguments, SymbolTable& symbols, const FunctionFacts& facts)
      : arguments_(arguments), symbols_(symbols), facts_(facts) {}

  template <Operator Op>
  Term fold() {
    Term result = arguments_[0];
    for (const Term& next : arguments_.subspan(1)) result = of(Op, result, next);
    return result;
  }

  // (AGPRs, VGPRs)
  Term total_vgprs() {
    const Term agprs = arguments_[0], vgprs = arguments_[1];
    if (!facts_.agprs_follow_vgprs) return greater_of(agprs, vgprs);
    return choose(is_set(agprs), of(Operator::add, of(Operator::align_to, vgprs, constant_term(4)), agprs),
                  vgprs);
  }

  // (uses VCC, uses FLAT_SCRATCH, uses XNACK_MASK)
  Term extra_sgprs() {
    const auto if_used = [&](size_t index, unsigned count) {
      return of(Operator::bit_and, is_set(arguments_[index]), constant_term(count));
    };
    return greater_of(greater_of(if_used(0, 2), if_used(1, facts_.sgprs_with_flat_scratch)),
                      if_used(2, facts_.sgprs_with_xnack));
  }

  // (most waves, VGPR granule, VGPRs per SIMD, LLVM's number of the generation, waves so far, SGPRs, VGPRs)
  Term occupancy() {
    constexpr int64_t kGfx8 = 7;
    const Term most = arguments_[0], granule = arguments_[1], sgprs = arguments_[5], vgprs = arguments_[6];
    const Term by_sgprs =
        choose(of(Operator::less, arguments_[3], constant_term(kGfx8)),
               ten_less_steps(sgprs, {48, 56, 64, 72, 80}), ten_less_steps(sgprs, {80, 88, 100}));
    const Term rounded = of(Operator::align_to, greater_of(vgprs, granule), granule);
    const Term fitting = greater_of(of(Operator::divide, arguments_[2], rounded), constant_term(1));
    const Term by_vgprs = choose(of(Operator::less, vgprs, granule), most, lesser_of(fitting, most));
    Term waves = arguments_[4];
    waves = choose(is_set(sgprs), lesser_of(waves, by_sgprs), waves);
    return choose(is_set(vgprs), lesser_of(waves, by_vgprs), waves);
  }

 private:
  Term of(Operator op, const Term& left, const Term& right) { return symbols_.combine(op, left, right); }
  // A true comparison is all ones, and so a mask.
  Term is_set(const Term& value) { return of(Operator::not_equal, value, constant_term(0)); }
  Term choose(const Term& mask, const Term& if_true, const Term& if_false) {
    return of(Operator::bit_xor, if_false,
              of(Operator::bit_and, mask, of(Operator::bit_xor, if_true, if_false)));
  }
  Term greater_of(const Term& a, const Term& b) { return of(Operator::maximum, a, b); }
  Term negative(const Term& value) { return of(Operator::subtract, constant_term(0), value); }
  Term lesser_of(const Term& a, const Term& b) { return negative(greater_of(negative(a), negative(b))); }

  Term ten_less_steps(const Term& count, std::initializer_list<int64_t> steps) {
    Term waves = constant_term(10);
    for (const int64_t step : steps)
      waves = of(Operator::add, waves, of(Operator::greater, count, constant_term(step)));
    return waves;
  }

  std::span<const Term> arguments_;
  SymbolTable& symbols_;
  const FunctionFacts& facts_;
};

struct Function {
  std::string_view name;
  size_t arguments;  // 0: any number.
  Term (FunctionCall::*build)();
};

constexpr Function kFunctions[] = {
    {"max", 0, &FunctionCall::fold<Operator::maximum>},      {"or", 0, &FunctionCall::fold<Operator::bit_or>},
    {"alignto", 2, &FunctionCall::fold<Operator::align_to>}, {"totalnumvgprs", 2, &FunctionCall::total_vgprs},
    {"extrasgprs", 3, &FunctionCall::extra_sgprs},           {"occupancy", 7, &FunctionCall::occupancy},
};

}  // namespace

bool is_function(std::string_view name) { return std::ranges::count(kFunctions, name, &Function::name) != 0; }

Term call_function(std::string_view name, std::span<const Term> arguments, SymbolTable& symbols,
                   const FunctionFacts& facts) {
  const Function& function = *std::ranges::find(kFunctions, name, &Function::name);
  if (function.arguments != 0 && arguments.size() != function.arguments)
    fail(name, "{}() takes {} arguments, not {}", name, function.arguments, arguments.size());
  FunctionCall call(arguments, symbols, facts);
  return (call.*function.build)();
}

}  // namespace gcn::as

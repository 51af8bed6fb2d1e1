// The kernels come from a grammar. In its rules:
//
//   @      an expression of the current type     #      a variable of it that may be assigned
//   `      an expression of any scalar type      $c     a condition
//   $T $U  the type, and its unsigned twin       $W     an unsigned type in which it cannot overflow
//   $s     a statement                           $n     a small number
//   $X     any integer type                      $d     a divisor: neither 0 nor -1 in any type
#include "tests/emu/semantics/proof/random_kernels.hpp"

#include <fmt/format.h>

#include <array>
#include <random>
#include <vector>

namespace gcn::test {
namespace {

using Rules = std::vector<std::string_view>;

struct KernelType {
  std::string_view name;
  std::string_view as_unsigned;
  std::string_view wide;

  bool is_float() const { return name == "float" || name == "double"; }
  bool is_vector() const { return name.back() <= '9'; }
};

constexpr unsigned kIntegerTypeCount = 8;
constexpr unsigned kScalarTypeCount = 10;
constexpr std::array<KernelType, 13> kKernelTypes{{
    {"char", "uchar", "uint"},
    {"uchar", "uchar", "uint"},
    {"short", "ushort", "uint"},
    {"ushort", "ushort", "uint"},
    {"int", "uint", "uint"},
    {"uint", "uint", "uint"},
    {"long", "ulong", "ulong"},
    {"ulong", "ulong", "ulong"},
    {"float", "uint"},
    {"double", "ulong"},
    {"uchar4", "uchar4", "uchar4"},
    {"short2", "ushort2", "ushort2"},
    {"ushort2", "ushort2", "ushort2"},
}};

// tidy() keeps denormals away, which a device may flush, and the signs of zeros, which fmin may choose.
constexpr std::string_view kKernelPrelude = R"(
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((overloadable, always_inline))
INLINE float tidy(float x) { return fabs(x) < 0x1p-100f ? 0 : x; }
INLINE double tidy(double x) { return x == 0 ? 0 : x; }
INLINE ulong bits(float x) { return x != x ? 1 : as_uint(x); }
INLINE ulong bits(double x) { return x != x ? 1 : as_ulong(x); }
#define BITS(T, U) INLINE ulong bits(T x) { return as_##U(x); }
BITS(char, uchar) BITS(uchar, uchar) BITS(short, ushort) BITS(ushort, ushort) BITS(int, uint) BITS(uint, uint)
BITS(long, ulong) BITS(ulong, ulong) BITS(uchar4, uint) BITS(short2, uint) BITS(ushort2, uint)
#define DIVISOR(T, x) ({ const T divisor = (x); divisor == 0 || divisor == (T)-1 ? (T)7 : divisor; })
__attribute__((noinline)) ulong stir(ulong x, ulong y) { return (x ^ x >> 29) * 0x9e3779b97f4a7c15 + y; }
)";

const Rules kIntegerRules{"($T)(($W)@ + ($W)@)",
                          "($T)(($W)@ - ($W)@)",
                          "($T)(($W)@ * ($W)@)",
                          "($T)(($W)@ * ($W)@ + ($W)@)",
                          "($T)(@ & @)",
                          "($T)(@ | ~@)",
                          "($T)(@ ^ @)",
                          "($T)(($W)@ << @)",
                          "($T)(@ >> @)",
                          "($T)(@ >> $n & 0x1f)",
                          "($T)((($W)@ << $n) + ($W)@)",
                          "($T)(@ / DIVISOR($T, @))",
                          "($T)(@ % DIVISOR($T, @))",
                          "($T)(@ / ($T)(1 + $n))",
                          "($T)($c ? @ : @)",
                          "($T)($c)",
                          "min(@, @)",
                          "max(@, min(@, @))",
                          "($T)abs(($T)(@ | 1))",
                          "clz(@)",
                          "popcount(@)",
                          "rotate(@, @)",
                          "mul_hi(@, @)",
                          "hadd(@, @)",
                          "rhadd(@, @)",
                          "add_sat(@, @)",
                          "sub_sat(@, @)",
                          "bitselect(@, @, @)",
                          "($T)mad24((uint)@ & 0xffffff, (uint)@ & 0xfff, (uint)@)",
                          "($T)bits(`)",
                          "($T)(bits(`) >> 32)",
                          "($T)upsample((ushort)@, (ushort)@)",
                          "convert_$T_sat(({ const double d = `; d != d ? 0 : clamp(d, -1e9, 1e9); }))",
                          "($T)((long)(int)@ * (int)@ >> $n)"};

// What the back end narrows, widens or merges by what it knows of the bits, and so is apt to get wrong.
const Rules kNarrowingRules{
    "($T)(($X)($X)@ / ($X)$d)",
    "($T)(($X)($X)@ % ($X)$d)",
    "($T)((ulong)(uint)($X)@ / (ulong)$d)",
    "($T)(($X)@ / $d)",
    "($T)(($X)@ % $d)",
    "add_sat(@, ($T)0x$n7f$n)",
    "sub_sat(($T)0x$n7f$n, @)",
    "sub_sat(@, ($T)0x$n7f$n)",
    "mad_sat(@, @, @)",
    "convert_$T_sat(($X)@)",
    "($T)abs_diff(@, @)",
    "clamp(@, ($T)$n, ($T)(100 + $n))",
    "($T)mul24((uint)@ & 0xffffff, (uint)@ >> 8)",
    "($T)mad24((int)@ >> 8, (int)(char)@, 0)",
    "($T)clz((long)mad24((uint)@ & 0xffffff, (uint)@ & 0xff, $nu))",
    "($T)((((ulong)@ & 0xffffff) * ((ulong)@ & 0xffffff) + (ulong)@) >> $n)",
    "($T)((ulong)((long)((int)@ >> 8) * (short)@) + (ulong)@ >> 2 * $n)",
    "($T)(($c ? (ulong)@ << 32 | $n : ~(ulong)($X)@) >> 3 * $n)",
    "($T)(select((long)@, (long)-$n, (long)@) >> 3 * $n)",
    "($T)(bitselect((ulong)@ | ~((ulong)@ & 4096), (ulong)@, (ulong)($X)@) >> 3 * $n)",
    "($T)($X)(@ >> 8)",
    "($T)($X)((uint)@ >> 16)",
    "($T)($X)((int)@ >> 24)",
    "($T)($X)((uint)@ << 8)",
    "($T)((uint)(ushort)@ << 16 | (ushort)@)",
    "($T)((uint)@ & 0xff00ff | (uint)(uchar)@ << 8)",
    "($T)($X)($X)@",
    "($T)($X)bits(`)",
    "($T)bits(($X)@)"};

const Rules kDivisorRules{"(((int)@ & 63) + 1)", "(-2 - ((int)@ & 63))", "((int)@ & 0x7ffd | 4)", "(1 + $n)"};

const Rules kVectorRules{"as_$T(as_$U(@) + as_$U(@))",
                         "as_$T(as_$U(@) - as_$U(@))",
                         "as_$T(as_$U(@) * as_$U(@) + as_$U(@))",
                         "(@ ^ @)",
                         "as_$T(as_$U(@) << as_$U(@))",
                         "(@ >> @)",
                         "min(@, @)",
                         "max(@, @)",
                         "add_sat(@, @)",
                         "sub_sat(@, @)",
                         "(@ < @ ? @ : @)",
                         "as_$T((uint)bits(`))",
                         "as_$T(as_uchar4(@).wxzy)",
                         "as_$T(as_ushort2(@).yx)"};

const Rules kFloatRules{"tidy(@ + @)",
                        "tidy(@ - @)",
                        "tidy(@ * @)",
                        "tidy(@ * @ + @)",
                        "tidy(@ / @)",
                        "tidy(fma(@, -@, @))",
                        "sqrt(fabs(@))",
                        "tidy(fmin(@, @))",
                        "tidy(fmax(@, -@))",
                        "tidy(floor(@))",
                        "tidy(ceil(@))",
                        "tidy(trunc(@))",
                        "tidy(rint(@))",
                        "tidy(round(@))",
                        "tidy(@ * (($T)1 / 0x$n00001))",
                        "($c ? @ : @)",
                        "tidy(($T)`)",
                        "tidy(($T)`)",
                        "fmin(fmax(@, ($T)0), ($T)1)",
                        "tidy(as_$T(($U)bits(`)) * ($T)3)"};

const Rules kConditionRules{"@ < @",        "@ <= @",           "@ > @", "!(@ >= @)", "@ == @ || $c",
                            "@ != @ && $c", "bits(@) & 1 << $n"};

const Rules kStatementRules{
    "# = @;",
    "# = @;",
    "# = @; sum = sum * 31 + bits(#);",
    "sum = stir(sum, bits(@));",
    "own[bits(`) % 8] = bits(@); sum += own[bits(`) % 8];",
    "atomic_add(&counters[bits(`) % 2], (uint)bits(@));",
    "atomic_max(&counters[2], (uint)bits(@)); atomic_xor(&counters[3], (uint)bits(#));"};

const Rules kControlRules{"if ($c) {\n$s\n$s\n}", "if ($c) {\n$s\n} else {\n$s\n}",
                          "for (uint i = 0, end = bits(@) % 5; i < end; ++i) {\n$s\nif ($c) break;\n$s\n}",
                          "for (uint i = 0; i < 3; ++i) {\nif ($c) continue;\nsum += i;\n$s\n}",
                          "switch (bits(@) % 5) {\ncase 0: $s break;\ncase 1: $s\ncase 3: $s\n}"};

constexpr std::string_view kExchangeRule = R"(((local $T*)shared)[item] = @;
barrier(CLK_LOCAL_MEM_FENCE);
# = ((local $T*)shared)[bits(`) % 128]; sum += bits(((local $T*)shared)[(item + $n) % 128]) + counters[item % 4];
barrier(CLK_LOCAL_MEM_FENCE);)";

class KernelWriter {
 public:
  explicit KernelWriter(uint64_t seed) : seed_(seed), random_(seed) {}

  std::string kernel() {
    text_ = fmt::format(R"(
__attribute__((reqd_work_group_size({1}, 1, 1)))
kernel void random_{0}(global const ulong4* restrict inputs, global ulong* restrict results) {{
local ulong shared[{1}];
local uint counters[4];
const uint item = get_local_id(0);
const ulong4 mine = inputs[get_global_id(0)], ours = inputs[get_group_id(0)];
ulong sum = 0, own[8] = {{mine.x, mine.y, mine.z}};
if (item < 4) counters[item] = 0;
barrier(CLK_LOCAL_MEM_FENCE);
)",
                        seed_, kRandomKernelGroupSize);
    for (const KernelType& type : kKernelTypes) declare(type);
    for (unsigned round = 0; round < 2; ++round) {
      for (unsigned count = 0; count < 4; ++count) statement(2);
      // The compiler keeps what a whole workgroup shares in the scalar ALU.
      uniform_ = true;
      for (unsigned count = 0; count < 3; ++count)
        expand("# = @; sum = sum * 31 + bits(#);\n", any_type(), 2);
      uniform_ = false;
      expand(kExchangeRule, any_type(), 2);
    }
    text_ += fmt::format("\nresults += {} * get_global_id(0);\n", kRandomKernelResults);
    for (const KernelType& type : kKernelTypes)
      expand("*results++ = bits(a_$T) * 3 + bits(b_$T) + bits(u_$T);\n", type, 0);
    return text_ + "results[0] = sum; results[1] = own[item % 8]; results[2] = counters[item % 4];\n}\n";
  }

  /// A function, so that one kernel can call many, and a kernel that calls only it.
  std::string small_kernel() {
    text_ = fmt::format("SMALL void small_{}(ulong4 mine, ulong4 ours, global ulong* results) {{\n", seed_);
    for (unsigned result = 0; result < kSmallKernelResults; ++result) {
      uniform_ = below(5) == 0;
      const KernelType& type = any_type(below(6) == 0 ? kKernelTypes.size() : kIntegerTypeCount);
      expand("*results++ = bits(@);\n", type, 2 + static_cast<int>(result == 0));
    }
    return text_ + fmt::format("}}\nKERNEL_FOR({})\n", seed_);
  }

 private:
  unsigned below(size_t bound) { return random_() % bound; }
  std::string_view one_of(const Rules& rules) { return rules[below(rules.size())]; }
  const KernelType& any_type(size_t count = kKernelTypes.size()) { return kKernelTypes[below(count)]; }

  void declare(const KernelType& type) {
    const auto from = [&](std::string_view input) {
      if (type.is_vector()) return fmt::format("as_$T((uint){})", input);
      return type.is_float() ? fmt::format("($T)(int){} / 0x$n1", input) : fmt::format("($T){}", input);
    };
    expand(
        fmt::format("$T a_$T = {}, b_$T = {}, u_$T = {};\n", from("mine.x"), from("mine.y"), from("ours.z")),
        type, 0);
    expand(fmt::format("const $T k_$T = {};\n", from("ours.w")), type, 0);
  }

  void statement(int depth) {
    const bool nests = depth > 0 && below(2) == 0;
    // Not among the arguments, which compilers evaluate in different orders.
    const std::string_view rule = one_of(nests ? kControlRules : kStatementRules);
    expand(rule, any_type(), nests ? depth - 1 : 2);
    text_ += '\n';
  }

  void expression(const KernelType& type, int depth) {
    if (depth > 0) {
      const Rules& of_integers = below(2) == 0 ? kIntegerRules : kNarrowingRules;
      return expand(one_of(type.is_float()    ? kFloatRules
                           : type.is_vector() ? kVectorRules
                                              : of_integers),
                    type, depth - 1);
    }
    if (below(6) == 0 && !type.is_vector())
      return expand(one_of({"(($T)$n)", "(($T)-$n)", "(($T)0x$n7f$n)"}), type, 0);
    expand(uniform_ ? one_of({"u_$T", "k_$T"}) : one_of({"a_$T", "a_$T", "b_$T", "b_$T", "u_$T", "k_$T"}),
           type, 0);
  }

  void expand(std::string_view rule, const KernelType& type, int depth) {
    for (size_t at = 0; at < rule.size(); ++at) {
      switch (rule[at]) {
        case '@': expression(type, depth); break;
        case '`': expression(any_type(kScalarTypeCount), depth - 1); break;
        case '#': expand(uniform_ ? "u_$T" : one_of({"a_$T", "b_$T"}), type, 0); break;
        case '$': expand_named(rule[++at], type, depth); break;
        default: text_ += rule[at];
      }
    }
  }

  void expand_named(char name, const KernelType& type, int depth) {
    switch (name) {
      case 'T': text_ += type.name; break;
      case 'U': text_ += type.as_unsigned; break;
      case 'W': text_ += type.wide; break;
      case 'n': text_ += std::to_string(below(16)); break;
      case 'X': text_ += any_type(kIntegerTypeCount).name; break;
      case 'd': expand(one_of(kDivisorRules), type, depth); break;
      case 's': statement(depth); break;
      default: {
        const std::string rule = fmt::format("({})", one_of(kConditionRules));
        expand(rule, any_type(kScalarTypeCount), depth - 1);
      }
    }
  }

  uint64_t seed_;
  std::mt19937_64 random_;
  bool uniform_ = false;
  std::string text_;
};

}  // namespace

std::string random_kernels(uint64_t first_seed, unsigned count) {
  std::string source(kKernelPrelude);
  for (unsigned number = 0; number < count; ++number) source += KernelWriter(first_seed + number).kernel();
  return source;
}

std::string small_random_kernels(uint64_t first_seed, unsigned count) {
  std::string source = fmt::format(R"({}
#define CALL(seed, place) small_##seed(inputs[get_global_id(0)], inputs[get_group_id(0)], results + {} * (place));
#define ARGUMENTS global const ulong4* restrict inputs, global ulong* restrict results
#ifdef ALL_IN_ONE
#define SMALL __attribute__((noinline))
#define KERNEL_FOR(seed)
#else
#define SMALL static
#define KERNEL_FOR(seed) kernel void random_##seed(ARGUMENTS) {{ CALL(seed, get_global_id(0)) }}
#endif
)",
                                   kKernelPrelude, kSmallKernelResults);
  for (const KernelType& type : kKernelTypes) {
    for (const auto& [name, input] :
         {std::pair{'a', "mine.x"}, {'b', "mine.y"}, {'u', "ours.z"}, {'k', "ours.w"}}) {
      const std::string value = type.is_vector()  ? fmt::format("as_{}((uint){})", type.name, input)
                                : type.is_float() ? fmt::format("({})(int){} / 77", type.name, input)
                                                  : fmt::format("({}){}", type.name, input);
      source += fmt::format("#define {}_{} ({})\n", name, type.name, value);
    }
  }
  std::string calls;
  for (unsigned number = 0; number < count; ++number) {
    source += KernelWriter(first_seed + number).small_kernel();
    calls +=
        fmt::format("CALL({}, {} * get_global_size(0) + get_global_id(0))\n", first_seed + number, number);
  }
  return source + "#ifdef ALL_IN_ONE\nkernel void all_in_one(ARGUMENTS) {\n" + calls + "}\n#endif\n";
}

}  // namespace gcn::test

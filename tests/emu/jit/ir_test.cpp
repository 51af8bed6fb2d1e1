#include <catch2/catch.hpp>

#include "emu/jit/ir/builder.hpp"

namespace gcn::emu::jit {
namespace {

using Catch::Contains;

struct SumOfTwoVgprs {
  Arena arena;
  Region region;
  Builder ir{region};
  Value sum = ir.add(vgpr(0), vgpr(1));

  Value vgpr(unsigned index) { return ir.make(Op::read_vgpr, Type::dword, {}, index, true); }
  void finish() {
    ir.make(Op::write_vgpr, Type::none, {sum}, 2);
    ir.make(Op::exit, Type::none, {ir.qword(kAllLanes), ir.boolean(false)});
  }
};

TEST_CASE_METHOD(SumOfTwoVgprs, "the dump has the nodes that are needed, and no others") {
  ir.bit_xor(sum, vgpr(7));
  finish();
  CHECK_NOTHROW(verify(region, "test"));
  CHECK_THAT(to_string(region),
             Contains("%2:v32 = add %") && Contains("write_vgpr %2 v2") && !Contains("v7"));
}

TEST_CASE_METHOD(SumOfTwoVgprs, "the verifier names the pass and the node that is malformed") {
  finish();
  SECTION("a wrong type") { region.nodes[sum].type = Type::qword; }
  SECTION("an operand that comes later") { region.nodes[sum].operands[0] = sum; }
  SECTION("an exit before the end") { region.nodes[sum] = region.nodes.back(); }
  CHECK_THROWS_WITH(verify(region, "strides"), Contains("'strides'") && Contains("%2 "));
}

}  // namespace
}  // namespace gcn::emu::jit

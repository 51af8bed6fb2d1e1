// Holds each node to the operands that its Op takes.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "emu/jit/ir/region.hpp"

namespace gcn::emu::jit {
namespace {

class Signature {
 public:
  Signature(const Region& region, const Node& node) : region_(region), node_(node) {}

  bool holds() const {
    using enum Type;
    const Type own = node_.type;
    switch (node_.op) {
      case Op::shift_left:
      case Op::shift_right: return takes({own, dword});
      case Op::less:
      case Op::less_equal:
      case Op::equal:
      case Op::unordered: return own == boolean && takes({type(0), type(0)});
      case Op::select:
      case Op::shortcut: return takes({boolean, own, own});
      case Op::fma: return takes({own, own, own});
      case Op::multiply_wide:
      case Op::join: return own == qword && takes({dword, dword});
      case Op::extend: return own == qword && takes({dword});
      case Op::low:
      case Op::high: return own == dword && takes({qword});
      case Op::convert: return node_.operand_count == 1;
      case Op::spread: return takes({own}) && !varies(0);
      case Op::expand: return own == boolean && takes({qword}) && !varies(0);
      case Op::collect: return own == qword && takes({boolean}) && varies(0);
      case Op::permute: return own != qword && takes({own}) && varies(0);
      case Op::extract: return takes({dword, dword}) && varies(0) && !varies(1);
      case Op::input: return takes({dword, qword}) && region_[node_.operands[0]].op == Op::read_vgpr;
      case Op::shuffle: return takes({dword, dword});
      case Op::frame: return takes({qword, qword, dword});
      case Op::load:
      case Op::store: return node_.operand_count >= 3 && type(1) == qword && !varies(1) && !varies(2);
      case Op::locate:
      case Op::read_memory: return takes({qword}) && !varies(0);
      case Op::prefetch: return (takes({qword}) || (takes({qword, dword}) && !varies(1))) && !varies(0);
      case Op::room: return takes({qword}) && region_[node_.operands[0]].op == Op::locate;
      case Op::gather: return takes({qword, dword}) && !varies(0) && varies(1);
      case Op::write_memory:
        return (takes({qword, dword, qword}) || takes({qword, qword, qword}) ||
                takes({qword, qword, qword, qword})) &&
               !varies(0) && !varies(2);
      case Op::write_scalar: return takes({qword, type(1)}) && !varies(0) && !varies(1);
      case Op::call: return true;
      case Op::part: return node_.operand_count == 1 && has_parts(region_[node_.operands[0]]);
      case Op::guard: return (own == none ? takes({boolean}) : takes({boolean, own})) && !varies(0);
      case Op::write_sgpr: return takes({node_.detail == kScc ? boolean : type(0)}) && !varies(0);
      case Op::write_vgpr: return takes({dword});
      case Op::write_base: return takes({dword}) && !varies(0);
      case Op::exit: return takes({qword, boolean}) && !varies(0) && !varies(1);
      default: break;
    }
    if (!node_.is_primitive()) return node_.operand_count == 0;
    const bool is_unary =
        node_.op > Op::fma || node_.op == Op::population_count || node_.op == Op::leading_zeros;
    return is_unary ? takes({own}) : takes({own, own});
  }

 private:
  static bool has_parts(const Node& node) {
    return node.op == Op::load || node.op == Op::store || node.op == Op::call;
  }
  Type type(size_t operand) const { return region_[node_.operands[operand]].type; }
  bool varies(size_t operand) const { return region_[node_.operands[operand]].varies; }
  bool takes(std::initializer_list<Type> types) const {
    return std::ranges::equal(node_.used(), types, {}, [this](Value value) { return region_[value].type; });
  }

  const Region& region_;
  const Node& node_;
};

}  // namespace

void verify(const Region& region, std::string_view after_pass) {
  for (Value value = 0; value < region.size(); ++value) {
    const Node& node = region[value];
    const bool is_in_order =
        std::ranges::all_of(node.used(), [value](Value operand) { return operand < value; });
    if (is_in_order && (node.op == Op::exit) == (value == region.size() - 1) &&
        Signature(region, node).holds())
      continue;
    throw std::logic_error(fmt::format("after '{}', the JIT has left %{} malformed in the {}", after_pass,
                                       value, is_in_order ? to_string(region) : "order of a region"));
  }
}

}  // namespace gcn::emu::jit

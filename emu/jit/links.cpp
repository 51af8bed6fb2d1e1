#include "emu/jit/links.hpp"

#include <algorithm>

namespace gcn::emu::jit {

Link& Links::to(uint64_t pc, const Context& context) {
  std::vector<Link*>& known = by_pc_[pc];
  const auto found = std::ranges::find(known, context, &Link::context);
  if (found != known.end()) return **found;
  Link link{.code = leave_, .pc = pc, .point = &code_.entry_point(pc), .context = context};
  return *known.emplace_back(&links_.emplace_back(std::move(link)));
}

Link& Links::to_same_or_weaker(uint64_t pc, const Context& context) {
  Link& same = to(pc, context);
  if (same.is_compiled) return same;
  Context weaker = context;
  for (Link* known : by_pc_[pc]) {
    weaker.all_ones = context.all_ones & known->context.all_ones;
    if (known->is_compiled && known->context == weaker) return *known;
  }
  return same;
}

Way Links::plain_way(uint64_t pc, Mode mode) {
  return {&to(pc, {mode}), &to(pc, {mode, scalar_pair(isa::kExec)})};
}

Way Links::way_out(uint64_t pc) {
  Link& link = links_.emplace_back(
      Link{.code = leave_, .pc = pc, .point = &code_.entry_point(pc), .is_refused = true});
  return {&link, &link};
}

Link& Links::beside(const Link& link) {
  return links_.emplace_back(Link{.code = leave_,
                                  .pc = link.pc,
                                  .point = link.point,
                                  .context = link.context,
                                  .distrust = link.distrust});
}

Link& Links::fallback_of(Link& failed_version) {
  Link& fallback = beside(failed_version);
  fallback.failed_version = &failed_version;
  return fallback;
}

size_t Links::compiled_at(uint64_t pc) { return std::ranges::count(by_pc_[pc], true, &Link::is_compiled); }

}  // namespace gcn::emu::jit

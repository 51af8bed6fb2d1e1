#include "emu/jit/links.hpp"

namespace gcn::emu::jit {

Link& Links::to(uint64_t pc, const Context& context) {
  EntryPoint& point = code_.entry_point(pc);
  Link** place = &point.first_link;
  while (*place != nullptr && (*place)->context != context) place = &(*place)->next_at_point;
  if (*place == nullptr)
    *place = &links_.emplace_back(Link{.code = leave_, .pc = pc, .point = &point, .context = context});
  return **place;
}

Link& Links::to_same_or_weaker(uint64_t pc, const Context& context) {
  Link& same = to(pc, context);
  if (same.is_compiled) return same;
  Context weaker = context;
  for (Link* known = same.point->first_link; known != nullptr; known = known->next_at_point) {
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

size_t Links::compiled_at(const EntryPoint& point) {
  size_t count = 0;
  for (const Link* link = point.first_link; link != nullptr; link = link->next_at_point)
    count += link->is_compiled ? 1 : 0;
  return count;
}

}  // namespace gcn::emu::jit

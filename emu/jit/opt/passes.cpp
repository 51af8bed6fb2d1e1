#include "emu/jit/opt/passes.hpp"

#include <algorithm>

#include "isa/support/log.hpp"

namespace gcn::emu::jit {
namespace {

struct Pass {
  std::string_view name;
  Region (*run)(const Region&, const Job&);
  /// It has nothing to do in a region without such a node.
  bool (*works_on)(const Region&, const Node&);
};

bool is_load_or_store(const Region& /*region*/, const Node& node) {
  return node.op == Op::load || node.op == Op::store;
}

constexpr std::array<Pass, 5> kPasses = {{
    {"shortcuts", resolve_shortcuts, [](const Region&, const Node& node) { return node.op == Op::shortcut; }},
    {"narrow", narrow, may_be_narrowed},
    {"strides", find_strides,
     [](const Region&, const Node& node) { return node.varies || node.op == Op::write_vgpr; }},
    {"merge", merge_accesses, is_load_or_store},
    {"accesses", lower_accesses, is_load_or_store},
}};

void inspect(const Region& region, const Job& job, std::string_view after_pass) {
  if (job.verifies_each_pass || is_logged(LogLevel::trace)) verify(region, after_pass);
  if (is_logged(LogLevel::trace))
    write_log(LogLevel::trace, fmt::format("after '{}': {}", after_pass, to_string(region)));
}

}  // namespace

Region optimise(Region region, const Job& job) {
  inspect(region, job, "front end");
  for (const Pass& pass : kPasses) {
    if (std::ranges::none_of(region.nodes, [&](const Node& node) { return pass.works_on(region, node); }))
      continue;
    region = pass.run(region, job);
    inspect(region, job, pass.name);
  }
  verify(region, "all passes");
  return region;
}

}  // namespace gcn::emu::jit

// A sweep and an unrolled loop go on through branches, under guards that each wave takes the sample's way.
#include "emu/jit/frontend/translation.hpp"

namespace gcn::emu::jit {

void keep_all_lanes(Translation& t, Value first_exec) {
  const Value exec = t.registers.exec();
  if (exec == first_exec || t.ir.constant_of(exec) || t.job.distrust.has(Guess::all_lanes)) return;
  t.ir.guard(Guess::all_lanes, t.ir.equal(exec, first_exec));
  t.registers.write({isa::kExec, 2}, first_exec);
}

std::optional<Value> usual_way(Translation& t, Value condition) {
  std::optional<uint64_t> holds = t.sample.of(condition);
  // Some lane is taken to be active.
  if (!holds && condition == t.registers.read({ScalarSource::Kind::execz})) holds = 0;
  if (!holds) return std::nullopt;
  t.ir.guard(Guess::usual_way, *holds != 0 ? condition : t.ir.bit_not(condition));
  return t.ir.boolean(*holds != 0);
}

}  // namespace gcn::emu::jit

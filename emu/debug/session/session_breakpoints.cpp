// The part of Session that keeps breakpoints and watchpoints.
#include <algorithm>
#include <utility>

#include "emu/debug/error.hpp"
#include "emu/debug/session/session.hpp"
#include "isa/object/symbol_name.hpp"
#include "isa/support/number.hpp"
#include "isa/support/text.hpp"

namespace gcn::debug {
namespace {

bool is_line_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<uint64_t> barriers_in(const Debuggee& debuggee) {
  const emu::Module& module = debuggee.launch().module();
  std::vector<uint64_t> barriers;
  for (const isa::LineRow& row : debuggee.symbols().program().lines().rows()) {
    for (uint64_t at = row.address; at < row.end;) {
      const std::optional<isa::Instruction> instruction = module.instruction_at(module.to_guest(at));
      if (!instruction) break;
      if (instruction->op == isa::Op::s_barrier) barriers.push_back(at);
      at += instruction->size;
    }
  }
  return barriers;
}

std::vector<uint64_t> addresses_of_line(const Debuggee& debuggee, std::string_view file_name,
                                        std::string_view number) {
  const Symbols& symbols = debuggee.symbols();
  const isa::SourceFile* file = symbols.find_file(file_name);
  if (file == nullptr) throw Error("no code comes from a file named '{}'", file_name);
  const auto line = static_cast<unsigned>(parse_unsigned(number, 1, UINT32_MAX));
  std::vector<uint64_t> addresses = symbols.addresses_of(SourceLine{file, line}, barriers_in(debuggee));
  if (addresses.empty()) throw Error("{} has no code at or after line {}", file->name, line);
  return addresses;
}

std::vector<uint64_t> addresses_of_name(const Symbols& symbols, std::string_view name) {
  std::vector<uint64_t> addresses = symbols.addresses_of(name);
  if (!addresses.empty()) return addresses;
  std::vector<std::string> names;
  for (const isa::Symbol& symbol : symbols.program().object().symbols())
    names.push_back(isa::plain_name(symbol.name));
  throw Error("no function or label is named '{}'{}", name, did_you_mean(name, names));
}

}  // namespace

/// The same location in words that do not depend on where the wave is.
std::string Session::portable_location(std::string_view location) {
  if (location.empty()) return fmt::format("*{:#x}", frame().basis.pc);
  if (location.starts_with('*')) {
    WaveEnvironment names = environment(focus_);
    const Value address = load(locate(location.substr(1), focus_), names);
    if (!address.type->is_integer()) throw Error("an address must follow '*'");
    return fmt::format("*{:#x}", debuggee_->instruction_address(address.raw_bits()));
  }
  const bool is_relative =
      (location.starts_with('+') || location.starts_with('-')) && is_line_number(location.substr(1));
  if (!is_relative && !is_line_number(location)) return std::string(location);

  const SourceLine here = current_line();
  if (!here) throw Error("this code has no line information; use a label or *ADDRESS");
  const auto number =
      static_cast<int64_t>(parse_unsigned(location.substr(is_relative ? 1 : 0), 0, UINT32_MAX));
  const int64_t line = !is_relative                ? number
                       : location.starts_with('+') ? here.line + number
                                                   : here.line - number;
  return fmt::format("{}:{}", here.file->name, std::max<int64_t>(line, is_relative ? 1 : 0));
}

SourceLine Session::current_line() const {
  const std::vector<Frame> all = frames();
  for (size_t i = focus_.frame; i < all.size(); ++i) {
    if (all[i].line) return all[i].line;
  }
  return debuggee_->symbols().line_near(all[focus_.frame].basis.pc);
}

std::vector<uint64_t> Session::addresses_of(std::string_view location) {
  const std::string portable = portable_location(trim(location));
  if (portable.starts_with('*')) return {parse_unsigned(portable.substr(1))};
  const size_t colon = portable.rfind(':');
  if (colon == std::string::npos || portable.find("::") != std::string::npos)
    return addresses_of_name(debuggee_->symbols(), portable);
  const std::string after_colon = portable.substr(colon + 1);
  if (!is_line_number(after_colon)) return addresses_of_name(debuggee_->symbols(), after_colon);
  return addresses_of_line(*debuggee_, portable.substr(0, colon), after_colon);
}

Watched Session::watched_by(const Breakpoint& watchpoint) {
  if (watchpoint.subject.empty()) throw Error("say what to watch: a variable, a register or lds[ADDRESS]");
  const Value value = locate(watchpoint.subject, focus_);
  if (!value.location || value.type->size == 0) {
    throw Error("'{}' is not in a register or in memory here, so it cannot be watched", watchpoint.subject);
  }
  Watched watched{.type = value.type, .location = debuggee_->resolve(*value.location), .owner = focus_.wave};
  const Audience& audience = watchpoint.audience;
  if (audience.item) watched.owner = debuggee_->work_item(*audience.item).wave;
  if (audience.workgroup) watched.owner.group = debuggee_->group_number(*audience.workgroup);
  if (audience.wave) watched.owner.wave = *audience.wave;

  std::byte probe{};
  debuggee_->read(view(), 0, watched.location, {&probe, 1});
  debuggee_->read(view(), 0, watched.location + (value.type->size - 1), {&probe, 1});
  if (!watched.belongs_to_a_wave()) return watched;

  if (watchpoint.kind != Breakpoint::Kind::write)
    throw Error("reads can be watched in LDS, GDS and global memory only");
  const std::optional<unsigned> lane =
      watched.location.lane || audience.names_a_lane() ? watched.location.lane : focus_.lane;
  watched.lanes = !differs_by_lane(watched.location.space) ? 1 : lane ? emu::lane_bit(*lane) : emu::kAllLanes;
  if (watched.location.space == Space::scratch) {
    const std::span<const Call> calls = view().calls.first(frame().depth.calls);
    watched.calls.assign(calls.begin(), calls.end());
  }
  return watched;
}

const Breakpoint& Session::add(Breakpoint breakpoint) {
  if (!more_launches_may_follow_) breakpoint.audience.check(*debuggee_);
  if (breakpoint.is_watchpoint()) {
    breakpoint.watched = watched_by(breakpoint);
  } else {
    breakpoint.subject = portable_location(breakpoint.subject);
    try {
      breakpoint.addresses = addresses_of(breakpoint.subject);
    } catch (const Error&) {
      // It may be in the program of a later launch.
      if (!more_launches_may_follow_) throw;
    }
  }
  breakpoint.id = ++breakpoints_made_;
  return breakpoints_.emplace_back(std::move(breakpoint));
}

Breakpoint& Session::breakpoint(unsigned id) {
  const auto found = std::ranges::find(breakpoints_, id, &Breakpoint::id);
  if (found == breakpoints_.end()) throw Error("there is no breakpoint {}", id);
  return *found;
}

void Session::remove(unsigned id) {
  breakpoints_.erase(breakpoints_.begin() + (&breakpoint(id) - breakpoints_.data()));
}

}  // namespace gcn::debug

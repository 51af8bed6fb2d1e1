#include "emu/debug/session/debugger.hpp"

namespace gcn::debug {

emu::Observer* Debugger::begin(emu::Launch& launch) {
  if (has_detached()) return checker_ != nullptr ? checker_->begin(launch) : nullptr;
  return has_quit() ? nullptr : &timeline_.emplace(launch, checker_, limits_);
}

bool Debugger::drive(emu::Launch& launch, emu::Execution& execution) {
  if (!timeline_) return has_quit();
  timeline_->start(execution);
  session_.attach(launch, *timeline_, !launches_left_ || --*launches_left_ > 0);
  front_end_(session_);
  if (session_.release() == Session::Release::none) session_.let_go(Session::Release::quit);
  session_.end_launch();
  // A fault or an end that the user has seen is the launch's result, even if they have gone back since.
  if (!has_quit() || timeline_->knows_its_end()) timeline_->run_out();
  return true;
}

void Debugger::on_finding(const emu::Finding& finding) {
  if (timeline_) timeline_->on_finding(finding);
}

std::vector<emu::Finding> Debugger::end(emu::Launch& launch, emu::Execution& execution) {
  const bool was_checked = checker_ != nullptr && (timeline_ || !has_quit());
  timeline_.reset();
  return was_checked ? checker_->end(launch, execution) : std::vector<emu::Finding>();
}

}  // namespace gcn::debug

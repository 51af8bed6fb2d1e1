#include "emu/check/checker.hpp"

#include <utility>

#include "emu/check/checker_team.hpp"

namespace gcn::check {

Checker::Checker(CheckOptions options) : options_(std::move(options)) {}
Checker::~Checker() = default;

emu::Observer* Checker::begin(emu::Launch& launch) {
  current_ = std::make_unique<CheckerTeam>(launch, options_);
  return &current_->observer();
}

std::vector<emu::Finding> Checker::end(emu::Launch& /*launch*/, emu::Execution& /*execution*/) {
  return std::exchange(current_, nullptr)->findings();
}

}  // namespace gcn::check

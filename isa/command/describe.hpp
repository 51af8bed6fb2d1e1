#pragma once

#include <string>

#include "isa/command/command.hpp"

namespace gcn {

std::string man_page(const Command& program);
std::string bash_completion(const Command& program);
std::string zsh_completion(const Command& program);

}  // namespace gcn

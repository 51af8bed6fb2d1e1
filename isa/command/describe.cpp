#include "isa/command/describe.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <string_view>
#include <utility>

#include "isa/support/text.hpp"

namespace gcn {
namespace {

using Replacements = std::initializer_list<std::pair<char, std::string_view>>;

std::string escaped(std::string_view text, Replacements replacements) {
  std::string out;
  for (const char& letter : text) {
    std::string_view piece(&letter, 1);
    for (const auto& [from, to] : replacements) {
      if (from == letter) piece = to;
    }
    out += piece;
  }
  return out;
}

std::string roff(std::string_view text) {
  return "\\&" + escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}});
}

std::string man_synopsis(const std::string& name, const Command& command) {
  std::string out = fmt::format(".B {}\n", name);
  bool has_options = false;
  std::string positionals;
  for (const Option& option : command.options) {
    has_options |= !option.is_positional();
    if (!option.is_positional()) continue;
    const std::string word = option.names + (option.repeats ? "..." : "");
    positionals += option.required ? " " + word : " [" + word + "]";
  }
  return out + roff((has_options ? "[OPTIONS]" : "") + positionals) + "\n.br\n";
}

std::string man_body(const Command& command) {
  std::string out = roff(command.summary) + "\n.PP\n";
  for (const std::string_view line : split(command.details, '\n')) {
    if (line.empty()) {
      out += ".PP\n";
    } else {
      out += line.starts_with(' ') ? ".nf\n" + roff(line) + "\n.fi\n" : roff(line) + "\n";
    }
  }
  for (const Option& option : command.options) {
    const std::string value = option.is_positional() ? "" : option.value;
    out += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(escaped(option.names, {{',', ", "}})),
                       roff(value), roff(option.help));
  }
  out += ".PP\nFor example:\n.PP\n.RS\n.nf\n";
  for (const std::string& example : command.examples) out += roff(example) + "\n";
  return out + ".fi\n.RE\n";
}

bool takes_path(const Option& option) {
  const std::string& name = option.is_positional() ? option.names : option.value;
  return name.find("FILE") != std::string::npos || name.find("DIR") != std::string::npos;
}

// What is not completed here falls to the shell's own completion of paths.
std::string bash_options(const Command& command) {
  std::string cases;
  std::string names = "--help";
  for (const Option& option : command.options) {
    if (option.is_positional()) continue;
    names += " " + escaped(option.names, {{',', " "}});
    if (option.value.empty()) continue;
    cases += fmt::format("        {}) words='{}' ;;\n", escaped(option.names, {{',', "|"}}),
                         fmt::join(option.suggestions, " "));
  }
  return fmt::format(
      "      case $previous in\n{}        *) [[ $current == -* ]] && words='{}' ;;\n      esac\n", cases,
      names);
}

std::string zsh_quoted(std::string_view text) {
  return escaped(text, {{'\'', "'\\''"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
}

std::string zsh_arguments(const Command& command) {
  std::string out = "_arguments -S '--help[Show the usage and an example]'";
  for (const Option& option : command.options) {
    const std::string action = takes_path(option) || option.is_positional()
                                   ? "_files"
                                   : fmt::format("({})", fmt::join(option.suggestions, " "));
    const std::string_view repeats = option.repeats ? "*" : "";
    if (option.is_positional()) {
      out += fmt::format(" \\\n      '{}:{}:{}'", repeats, zsh_quoted(option.names), action);
      continue;
    }
    const std::string value =
        option.value.empty() ? "" : fmt::format(":{}:{}", zsh_quoted(option.value), action);
    for (const std::string_view name : split(option.names, ',')) {
      out += fmt::format(" \\\n      '{}{}[{}]{}'", repeats, name, zsh_quoted(option.help), value);
    }
  }
  return out;
}

}  // namespace

std::string man_page(const Command& program) {
  std::string out = fmt::format(".TH {0} 1 \"\" \"gcn {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n",
                                program.name, GCN_VERSION, roff(program.summary));
  if (program.verbs.empty()) out += man_synopsis(program.name, program);
  for (const Command& verb : program.verbs) out += man_synopsis(program.name + " " + verb.name, verb);
  out += ".SH DESCRIPTION\n" + man_body(program);
  for (const Command& verb : program.verbs) {
    out += fmt::format(".SS {} {}\n{}", program.name, verb.name, man_body(verb));
  }
  return out +
         ".SH EXIT STATUS\n0 if all is well; 1 if the user's program is at fault; 2 for wrong usage or an "
         "unreadable file.\n.SH SEE ALSO\n.BR gcnas (1),\n.BR gcndis (1),\n.BR gcnemu (1)\n";
}

std::string bash_completion(const Command& program) {
  std::string cases;
  std::string verbs;
  for (const Command& verb : program.verbs) {
    cases += fmt::format("    {})\n{}      ;;\n", verb.name, bash_options(verb));
    verbs += verb.name + " ";
  }
  const std::string otherwise =
      verbs.empty() ? bash_options(program) : fmt::format("      words='{}--help --version'\n", verbs);
  return fmt::format(R"(_{0}() {{
  local current=$2 previous=$3 verb= words=
  ((COMP_CWORD > 1)) && verb=${{COMP_WORDS[1]}}
  case $verb in
{1}    *)
{2}      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _{0} {0}
)",
                     program.name, cases, otherwise);
}

std::string zsh_completion(const Command& program) {
  if (program.verbs.empty()) return fmt::format("#compdef {}\n{}\n", program.name, zsh_arguments(program));
  std::string verbs;
  std::string cases;
  for (const Command& verb : program.verbs) {
    verbs += fmt::format("    '{}:{}'\n", verb.name, zsh_quoted(verb.summary));
    cases += fmt::format("  {})\n    {}\n    ;;\n", verb.name, zsh_arguments(verb));
  }
  return fmt::format(R"(#compdef {}
if ((CURRENT == 2)); then
  local -a verbs=(
{}  )
  _describe verb verbs
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     program.name, verbs, cases);
}

}  // namespace gcn

#include "emu/compile/ir_repairs.hpp"

#include <fmt/format.h>

#include "emu/compile/ir_text.hpp"
#include "isa/support/text.hpp"

namespace gcn::emu {
namespace {

// The back end cannot call a kernel, though OpenCL C can.
std::string inline_kernel_call(std::string_view line) {
  return std::string(line).insert(line.rfind(')') + 1, " alwaysinline");
}

// The mangled names end in "ii" and "ll", or for vectors in "_iS_" and "_lS_".
bool is_wide_signed_abs_diff(std::string_view name) {
  return name.starts_with("_Z8abs_diff") &&
         (name.ends_with("ii") || name.ends_with("ll") || name.ends_with("_iS_") || name.ends_with("_lS_"));
}

// The library's version overflows a signed subtraction, and LLVM 19 then gives abs(x - y).
std::string define_abs_diff(std::string_view declaration, std::string_view name) {
  const std::string_view parameters = ir::after(declaration, "(");
  const std::string_view type = parameters.substr(0, parameters.find(" noundef"));
  return fmt::format(R"(define internal {0} @{1}({0} %x, {0} %y) alwaysinline {{
  %above = icmp sgt {0} %x, %y
  %down = sub {0} %x, %y
  %up = sub {0} %y, %x
  %distance = select {2} %above, {0} %down, {0} %up
  ret {0} %distance
}})",
                     type, name,
                     type.starts_with('<') ? fmt::format("<{} x i1>", ir::number_after(type, "<")) : "i1");
}

std::string repair_line(std::string_view line) {
  if (line.starts_with("  ") && line.find(" call amdgpu_kernel ") != std::string_view::npos) {
    return inline_kernel_call(line);
  }
  const std::string declared = line.starts_with("declare ") ? ir::leading_name(ir::after(line, "@")) : "";
  return is_wide_signed_abs_diff(declared) ? define_abs_diff(line, declared) : std::string(line);
}

}  // namespace

std::string repair_ir(std::string_view ir) {
  std::string repaired;
  for (const std::string_view line : split(ir, '\n')) repaired += repair_line(line) + '\n';
  return repaired;
}

std::vector<std::string> find_string_literals(std::string_view ir) {
  std::vector<std::string> literals;
  for (const std::string_view line : ir::lines_of(ir)) {
    if (!line.starts_with('@')) continue;
    const std::string text = ir::leading_name(ir::after(line, " x i8] c"));
    if (!text.empty()) literals.push_back(text.substr(0, text.find('\0')));
  }
  return literals;
}

}  // namespace gcn::emu

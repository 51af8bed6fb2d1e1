#include "emu/compile/ir_repairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

// The library's version uses generic pointers, which gfx6 lacks. The buffer starts with two words: the bytes
// used after them, and its size.
std::string define_printf_alloc(unsigned object_version) {
  return fmt::format(R"(define internal ptr addrspace(1) @__printf_alloc(i32 %bytes) {{
start:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %slot = getelementptr i8, ptr addrspace(4) %hidden, i64 {}
  %buffer = load ptr addrspace(1), ptr addrspace(4) %slot
  %size_at = getelementptr i8, ptr addrspace(1) %buffer, i64 4
  %size = load i32, ptr addrspace(1) %size_at
  br label %measure
measure:
  %used = phi i32 [0, %start], [%seen, %claim]
  %offset = add i32 %used, 8
  %end = add i32 %offset, %bytes
  %fits = icmp ule i32 %end, %size
  br i1 %fits, label %claim, label %full
claim:
  %wanted = add i32 %used, %bytes
  %outcome = cmpxchg ptr addrspace(1) %buffer, i32 %used, i32 %wanted monotonic monotonic
  %seen = extractvalue {{i32, i1}} %outcome, 0
  %won = extractvalue {{i32, i1}} %outcome, 1
  br i1 %won, label %claimed, label %measure
claimed:
  %record = getelementptr i8, ptr addrspace(1) %buffer, i32 %offset
  ret ptr addrspace(1) %record
full:
  ret ptr addrspace(1) null
}})",
                     object_version >= 5 ? 72 : 24);
}

// Three halves are aligned as four, and the library moves four. These forward to vload_half3 or vstore_half3.
std::string define_aligned_half3(std::string_view declaration, std::string_view name, std::string_view ir) {
  const bool loads = name.find("vloada") != std::string_view::npos;
  std::string rest(name.substr(name.find('v')));
  rest.erase(rest.find("a_half"), 1);
  const std::string callee = fmt::format("@_Z{}{}", ir::number_after(name, "_Z") - 1, rest);
  const std::string_view space = ir::after(declaration, ", ptr");
  const std::string pointer = fmt::format("ptr{}", space.substr(0, space.find(" noundef")));
  const std::string_view data =
      declaration.find("<3 x double>") != std::string_view::npos ? "<3 x double>" : "<3 x float>";
  const std::string_view result = loads ? data : "void";
  const std::string first = loads ? "" : fmt::format("{} %data, ", data);
  const bool is_declared = ir.find(callee + "(") != std::string_view::npos;
  return (is_declared ? ""
                      : fmt::format("declare hidden {} {}({}i64, {})\n", result, callee, first, pointer)) +
         fmt::format(R"(define internal {0} @{1}({2}i64 %index, {3} %base) alwaysinline {{
  %start = getelementptr [4 x half], {3} %base, i64 %index
  {4}call {0} {5}({2}i64 0, {3} %start)
  ret {0}{6}
}})",
                     result, name, first, pointer, loads ? "%data = " : "", callee, loads ? " %data" : "");
}

bool is_aligned_half3(std::string_view name) {
  return name.starts_with("_Z12vloada_half3") || name.starts_with("_Z13vstorea_half3") ||
         name.starts_with("_Z17vstorea_half3_rt");
}

std::string declared_name(std::string_view line) {
  return line.starts_with("declare ") ? ir::leading_name(ir::after(line, "@")) : "";
}

std::string repair_line(std::string_view line, std::string_view ir) {
  if (line.starts_with("  ") && line.find(" call amdgpu_kernel ") != std::string_view::npos) {
    return inline_kernel_call(line);
  }
  const std::string declared = declared_name(line);
  if (is_aligned_half3(declared)) return define_aligned_half3(line, declared, ir);
  return is_wide_signed_abs_diff(declared) ? define_abs_diff(line, declared) : std::string(line);
}

// Takes away the functions that call no other, until only cycles and their callers remain.
bool is_recursive(std::string_view ir) {
  std::map<std::string, std::vector<std::string>> callees;
  std::string caller;
  for (const std::string_view line : ir::lines_of(ir)) {
    if (line.starts_with("define ")) caller = ir::leading_name(ir::after(line, "@"));
    const std::string callee = ir::leading_name(ir::after(ir::after(line, "call "), "@"));
    if (!callee.empty() && !caller.empty()) callees[caller].push_back(callee);
  }
  const auto is_leaf = [&](const auto& function) {
    return std::none_of(function.second.begin(), function.second.end(),
                        [&](const std::string& name) { return callees.contains(name); });
  };
  while (std::erase_if(callees, is_leaf) > 0) {
  }
  return !callees.empty();
}

}  // namespace

std::string repair_ir(std::string_view ir) {
  std::string repaired;
  for (const std::string_view line : split(ir, '\n')) repaired += repair_line(line, ir) + '\n';
  // OpenCL C forbids recursion, but clang accepts it, and would give it a stack of one frame.
  if (is_recursive(ir)) ir::replace_all(repaired, " norecurse ", " ");
  return repaired;
}

std::string repair_lowered_printf(std::string_view ir, unsigned object_version) {
  std::string repaired;
  for (const std::string_view line : split(ir, '\n')) {
    const std::string declared = declared_name(line);
    // The declaration would draw in the library's printf, and the back end crashes on that unused function.
    if (declared == "printf") continue;
    repaired +=
        (declared == "__printf_alloc" ? define_printf_alloc(object_version) : std::string(line)) + '\n';
  }
  return repaired;
}

bool avoid_aperture_arguments(std::string& ir, bool will_be_optimised) {
  const uint64_t version_node = ir::number_after(ir, "!opencl.ocl.version = !{!");
  const bool is_opencl_2 = ir::number_after(ir, fmt::format("\n!{} = !{{i32 ", version_node)) >= 2;
  // The library's functions for OpenCL C 2.0 have casts of their own, which only the optimiser removes.
  const bool casts = ir.find(" addrspacecast ") != std::string::npos || (is_opencl_2 && !will_be_optimised);
  if (!casts) return false;
  for (const std::string prefix :
       {R"(!"amdhsa_code_object_version", i32 )",
        "@__oclc_ABI_version = weak_odr hidden local_unnamed_addr addrspace(4) constant i32 "}) {
    ir::replace_all(ir, prefix + "500", prefix + "400");
  }
  return true;
}

std::optional<std::string> missing_device_service(std::string_view ir) {
  for (const std::string_view line : ir::lines_of(ir)) {
    const std::string name = declared_name(line);
    if (name.starts_with("__enqueue_kernel")) return "enqueue_kernel";
    if (name.starts_with("__") &&
        (name.find("read_pipe") != std::string::npos || name.find("write_pipe") != std::string::npos)) {
      return "pipes";
    }
  }
  return std::nullopt;
}

void lift_group_limits(std::string& ir, GroupFreedom groups) {
  const auto change_attribute = [&](std::string_view name, std::string_view from, std::string_view to) {
    ir::replace_all(ir, fmt::format(R"("{}"="{}")", name, from), fmt::format(R"("{}"="{}")", name, to));
  };
  if (groups.large) change_attribute("amdgpu-flat-work-group-size", "1,256", "1,1024");
  if (groups.partial) change_attribute("uniform-work-group-size", "true", "false");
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

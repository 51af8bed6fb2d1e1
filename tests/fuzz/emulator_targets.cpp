#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "emu/check/checker.hpp"
#include "emu/debug/expr/evaluate.hpp"
#include "emu/debug/expr/format.hpp"
#include "emu/debug/terminal/terminal.hpp"
#include "emu/launchfile/launch_set.hpp"
#include "emu/launchfile/npy.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace gcn::fuzz {
namespace {

constexpr emu::DeviceSettings kSmallDevice{.compute_units = 1, .threads = 1, .max_steps = 300};

emu::BuiltPrograms assembled(const std::string& source, const isa::Target& chip) {
  const emu::BuildResult built = emu::build_source(source, "fuzz.s", {.target = &chip});
  require(built.program != nullptr, built.messages);
  return {.target = &chip, .programs = {built.program}};
}

const Registration argument("argument", [](std::string_view input) {
  static emu::Device device(isa::default_target());
  const emu::TypedArgument typed = emu::make_argument(input, device);
  const emu::Values values{typed.type, typed.argument.bytes};
  for (size_t index = 0; index < values.size(); ++index) {
    const std::string text = values[index].text();
    require(emu::Element::parse(typed.type, text).text() == text, "the text does not give it back: " + text);
  }
});

const Registration npy("npy", [](std::string_view input) {
  const emu::NpyArray array = emu::parse_npy({reinterpret_cast<const uint8_t*>(input.data()), input.size()});
  uint64_t count = 1;
  for (const uint64_t extent : array.shape) count *= extent;
  require(count == array.values.size(), "the shape does not suit the values");
});

/// Whatever files it names, a snippet of one instruction runs in their place.
const Registration launch_file("launch-file", [](std::string_view input) {
  static const emu::BuiltPrograms snippet = assembled("v_mov_b32 v3, s7", isa::default_target());
  emu::LaunchFile file = emu::parse_launch_file(std::string(input), "fuzz.toml");
  const std::string written = to_toml(file);
  try {
    require(to_toml(emu::parse_launch_file(written, "fuzz.toml")) == written, "it changes:\n" + written);
  } catch (const InputError& error) {
    require(false, fmt::format("{}, in:\n{}", error.what(), written));
  }
  emu::replace_expectation(std::string(input), 0, {});

  file.device = kSmallDevice;
  file.launches.resize(1);
  file.launches.front().kernel.clear();
  emu::LaunchSet launch_set(file, snippet);
  const emu::LaunchResult result = launch_set.prepare(0).run();
  for (const std::string& what : file.launches.front().print) launch_set.read(what, result);
});

void debug_with(std::vector<std::string> commands, const emu::LaunchSpec& spec,
                const emu::BuiltPrograms& built) {
  emu::LaunchSet launch_set({.device = kSmallDevice, .launches = {spec}}, built);
  check::Checker checker;
  debug::Terminal terminal({.commands = std::move(commands), .is_batch = true}, &checker, 1);
  for (const emu::Finding& finding : launch_set.prepare(0).run(std::array{&terminal.tool()}).findings) {
    render(finding);
  }
}

/// Any name is a variable, of a type that its first letter picks. Memory holds the low bytes of its
/// addresses.
class AnyNames final : public debug::Environment {
 public:
  std::optional<debug::Value> find(std::string_view name) override {
    const debug::Type& word = debug::builtin_type("uint");
    const std::array choices = {&word,
                                &debug::builtin_type("long"),
                                &debug::builtin_type("half"),
                                &debug::builtin_type("double"),
                                &debug::mask_type(),
                                &types_.array_of(word, 64),
                                &types_.pointer_to(word, debug::Space::global)};
    return debug::Value::at(*choices.at(static_cast<uint8_t>(name.at(0)) % choices.size()),
                            {.address = name.size()});
  }
  const debug::Type* find_type(std::string_view name) override { return debug::find_builtin_type(name); }
  std::optional<uint64_t> work_item_function(std::string_view, unsigned dimension) override {
    return dimension;
  }
  void read(const debug::Location& location, std::span<std::byte> bytes) override {
    for (size_t at = 0; at < bytes.size(); ++at) bytes[at] = static_cast<std::byte>(location.address + at);
  }
  debug::TypeTable& types() override { return types_; }

 private:
  debug::TypeTable types_;
};

/// A letter for the format, and an expression. With no launch around it, this is far quicker than `debugger`.
const Registration expression("expression", [](std::string_view input) {
  const std::optional<debug::Format> format = debug::format_for_letter(static_cast<char>(take_byte(input)));
  AnyNames names;
  const debug::Value value = debug::load(debug::evaluate(debug::parse_expression(input), names), names);
  debug::format_value(value, format.value_or(debug::Format::natural));
});

/// Commands and their expressions, one per line.
const Registration debugger("debugger", [](std::string_view input) {
  static const emu::BuiltPrograms program = assembled(R"(.lds tile, 512
      s_load_dwordx2 s[4:5], s[0:1], 0
      s_mov_b32 m0, -1
      v_lshlrev_b32 v1, 2, v0
      s_mov_b32 s6, 2
    loop:
      ds_write_b32 v1, v0
      s_waitcnt lgkmcnt(0)
      s_barrier
      global_store_dword v1, v0, s[4:5]
      s_sub_u32 s6, s6, 1
      s_cbranch_scc0 loop)",
                                                      *isa::find_target("gfx900"));
  const std::vector<std::string_view> lines = split(input, '\n');
  debug_with({lines.begin(), lines.end()}, {.global = {140}, .local = {70}, .arguments = {"buf:u32:70"}},
             program);
});

/// Debugs the first kernel of a code object, with arguments of the kinds that it asks for.
const Registration loader("loader", [](std::string_view input) {
  const auto program =
      std::make_shared<emu::Program>(std::vector<uint8_t>(input.begin(), input.end()), "fuzz");
  const std::vector<isa::Kernel>& kernels = program->object().kernels();
  const isa::Kernel& kernel = kernels.empty() ? program->kernel() : kernels.front();
  const isa::KernelMetadata metadata = kernel.metadata.value_or(isa::KernelMetadata());
  emu::LaunchSpec spec{.kernel = kernel.name};
  for (const isa::ArgumentMetadata& each : metadata.args) {
    if (each.value_kind == "global_buffer") spec.arguments.emplace_back("buf:u32:256");
    if (each.value_kind == "dynamic_shared_pointer") spec.arguments.emplace_back("local:256");
    if (each.value_kind == "by_value") spec.arguments.emplace_back("u32:5");
  }
  debug_with({"stepi 12", "lane 1", "info locals", "info args", "backtrace", "next", "list", "continue"},
             spec, {.target = &program->object().target(), .programs = {program}});
});

/// Gives the words LDS, scratch, and a buffer both as a descriptor in s[8:11] and as addresses in v[2:3].
constexpr std::string_view kKernelAroundWords = R"(
k:
  s_load_dwordx2 s[8:9], s[4:5], 0
  s_movk_i32 s10, 1024
  s_mov_b32 s11, 0x27fac
  s_mov_b32 m0, 512
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  v_or_b32 v2, s8, v1
  v_mov_b32 v3, s9
  .long {}
  s_endpgm
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  {}
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_private_segment_fixed_size 16
  .amdhsa_group_segment_fixed_size 512
  .amdhsa_next_free_vgpr {}
  .amdhsa_next_free_sgpr {}
  .amdhsa_float_denorm_mode_32 {}
  .amdhsa_ieee_mode {}
.end_amdhsa_kernel
)";

/// What a launch leaves behind, by name. Nothing after a fault, which compiled code may meet at another time.
std::vector<emu::NamedValues> end_state(const emu::BuiltPrograms& built, uint64_t items, const char* jit,
                                        std::span<emu::Tool* const> tools = {}) {
  setenv("GCN_JIT", jit, 1);
  const emu::LaunchSpec spec{.local = {items}, .arguments = {"buf:u32:256:iota"}};
  emu::LaunchSet launch_set({.device = kSmallDevice, .launches = {spec}}, built);
  emu::Launch& launch = launch_set.prepare(0);
  const emu::LaunchResult result = launch.run(tools);
  for (const emu::Finding& finding : result.findings) render(finding);
  if (result.status == emu::Status::fault) return {};

  std::vector<emu::NamedValues> state;
  for (const char* what : {"arg0", "lds", "exec", "vcc", "scc", "m0"})
    state.push_back(*launch_set.read(what, result));
  const auto add = [&state](const char* name, std::span<const std::byte> bytes) {
    state.push_back({name, {.bytes = {bytes.begin(), bytes.end()}}});
  };
  add("SGPRs", std::as_bytes(std::span(result.first_wave->wave.sgpr).first(built.target->numbered_sgprs)));
  add("VGPRs", std::as_bytes(std::span(result.first_wave->wave.vgpr)));
  return state;
}

/// A chip, a byte of options, and words. Compiled and checked runs must end as the interpreter's does.
const Registration execution("execution", [](std::string_view input) {
  const isa::Target& chip = take_chip(input);
  const uint8_t choice = take_byte(input);
  const std::vector<uint32_t> words = words_of(input);
  if (words.empty()) return;
  // Either way, four SGPRs come before the pointer to the arguments.
  std::string of_chip = chip.scratch_abi == isa::ScratchAbi::architected
                            ? ".amdhsa_user_sgpr_dispatch_ptr 1\n.amdhsa_user_sgpr_queue_ptr "
                              "1\n.amdhsa_enable_private_segment 1"
                            : ".amdhsa_user_sgpr_private_segment_buffer 1";
  if (chip.agprs == isa::AgprFile::unified) of_chip += "\n.amdhsa_accum_offset 12";
  const emu::BuiltPrograms built =
      assembled(fmt::format(kKernelAroundWords, fmt::join(words, ","), of_chip, (choice & 1) != 0 ? 256 : 16,
                            (choice & 2) != 0 ? 72 : 16, choice >> 2 & 3, choice >> 4 & 1),
                chip);
  const uint64_t items = (choice & 32) != 0 ? 100 : 64;
  const bool is_checked = choice >> 6 == 3;
  check::Checker checker;
  const auto interpreted = end_state(built, items, "off");
  const auto other = is_checked ? end_state(built, items, "off", std::array<emu::Tool*, 1>{&checker})
                                : end_state(built, items, "always");
  require(interpreted.size() == other.size(), "only one of the runs faults");
  for (size_t index = 0; index < other.size(); ++index) {
    require(interpreted[index].values.bytes == other[index].values.bytes,
            fmt::format("{}: the runs differ in {} after {:#x}", chip.name, other[index].name,
                        fmt::join(words, ",")));
  }
});

}  // namespace
}  // namespace gcn::fuzz

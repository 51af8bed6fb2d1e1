#include "emu/opencl/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emu/compile/compiler.hpp"
#include "emu/compile/string_source.hpp"
#include "emu/host/outputs.hpp"
#include "emu/host/threads.hpp"
#include "emu/opencl/platform.hpp"
#include "isa/support/error.hpp"
#include "isa/support/text.hpp"

namespace gcn::opencl {

std::vector<const isa::Kernel*> Program::kernels() const {
  require(module != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
  return module->program().kernels();
}

namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);
using Words = std::vector<std::string>;

// What differs between building, compiling and linking.
struct BuildStep {
  cl_program_binary_type makes;
  cl_int bad_options;
  cl_int failure;
  std::function<emu::CompileResult(const isa::Target&)> run;
};

// Findings name it, so different programs need different names.
std::string name_for_binary(const std::vector<uint8_t>& binary) {
  const std::string_view content(reinterpret_cast<const char*>(binary.data()), binary.size());
  return fmt::format("program-{:08x}.hsaco", static_cast<uint32_t>(std::hash<std::string_view>{}(content)));
}

std::shared_ptr<emu::Module> load_module(const std::vector<uint8_t>& binary) {
  const std::string name = name_for_binary(binary);
  return host::Runtime::get().load(std::make_shared<emu::Program>(binary, name));
}

std::string_view first_error_in(const std::string& log) {
  const std::vector<std::string_view> lines = split(log, '\n');
  const auto error =
      std::ranges::find_if(lines, [](std::string_view line) { return line.find("error") != line.npos; });
  return error != lines.end() ? *error : lines.front();
}

Words option_words(const char* options) { return emu::split_options(options != nullptr ? options : ""); }

emu::CompileRequest request_for(const Program& program, const char* options) {
  emu::CompileRequest request{.source = {emu::name_for_string(*program.source), *program.source},
                              .options = option_words(options),
                              .groups = Platform::get().group_freedom(),
                              .with_twin = Platform::get().builds_twins()};
  for (const std::string& word : Platform::get().build_options()) request.options.push_back(word);
  return request;
}

void check_build_call(cl_uint device_count, const cl_device_id* devices, BuildCallback callback, void* data) {
  Platform::check_devices(device_count, devices);
  require(callback != nullptr || data == nullptr, CL_INVALID_VALUE, "user_data is given without a callback");
}

// Gives the error code. Other threads may use the driver while the compiler runs.
cl_int run_build_step(Program& program, const char* options, const BuildStep& step, BuildCallback callback,
                      void* data) {
  require(program.status != CL_BUILD_IN_PROGRESS && program.attached_kernels == 0, CL_INVALID_OPERATION,
          "the program is being built, or still has kernels");
  program.status = CL_BUILD_IN_PROGRESS;
  program.options = options != nullptr ? options : "";
  program.module.reset();
  emu::CompileResult result;
  try {
    const isa::Target& target = Platform::get().device().target();
    result = host::without_api_lock([&] { return step.run(target); });
    host::Runtime::get().publisher().add_inputs(result.files);
    if (result.ok() && step.makes == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
      program.module = load_module(result.binary);
  } catch (const std::exception& error) {
    host::print_error(error.what());
    result = {.log = fmt::format("error: {}\n", error.what())};
  }
  program.status = result.ok() ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  program.log = result.log;
  if (result.ok() || program.source) {
    program.binary = result.binary;
    program.binary_type = result.ok() ? step.makes : CL_PROGRAM_BINARY_TYPE_NONE;
  }
  if (callback != nullptr) call_back_later([=, handle = program.handle()] { callback(handle, data); });
  if (result.ok()) return CL_SUCCESS;
  return result.status == emu::CompileResult::Status::bad_options ? step.bad_options : step.failure;
}

cl_program create_program_with_source(cl_context context, cl_uint count, const char** strings,
                                      const size_t* lengths) {
  const auto program = std::make_shared<Program>();
  program->context = Context::from(context);
  require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "no source is given");
  program->source.emplace();
  for (cl_uint i = 0; i < count; ++i) {
    require(strings[i] != nullptr, CL_INVALID_VALUE, "string {} is null", i);
    const bool counted = lengths != nullptr && lengths[i] != 0;
    *program->source += counted ? std::string_view(strings[i], lengths[i]) : std::string_view(strings[i]);
    // Many hosts count the terminator.
    while (program->source->ends_with('\0')) program->source->pop_back();
  }
  return program->give_to_host();
}

cl_program create_program_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                                      const size_t* lengths, const unsigned char** binaries,
                                      cl_int* statuses) {
  const auto program = std::make_shared<Program>();
  program->context = Context::from(context);
  require(count > 0 && lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "no binary is given");
  Platform::check_devices(count, devices);
  const auto set_statuses = [&](cl_int code) {
    std::fill_n(statuses, statuses != nullptr ? count : 0, code);
  };
  set_statuses(CL_INVALID_VALUE);
  require(lengths[0] > 0 && binaries[0] != nullptr, CL_INVALID_VALUE, "the binary is empty");

  set_statuses(CL_INVALID_BINARY);
  program->binary.assign(binaries[0], binaries[0] + lengths[0]);
  const bool is_unit = emu::looks_like_unit(program->binary);
  program->binary_type = is_unit ? CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  if (emu::looks_like_library(program->binary)) program->binary_type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  try {
    if (!is_unit) program->module = load_module(program->binary);
  } catch (const InputError& error) {
    program->context->fail(CL_INVALID_BINARY, error.what());
  }
  set_statuses(CL_SUCCESS);
  return program->give_to_host();
}

cl_program create_program_with_built_in_kernels(cl_context context, cl_uint count,
                                                const cl_device_id* devices, const char* /*names*/) {
  Context::from(context);
  Platform::check_devices(count, devices);
  throw Error{CL_INVALID_VALUE, "the device has no built-in kernels"};
}

void build_program(cl_program handle, cl_uint device_count, const cl_device_id* devices, const char* options,
                   BuildCallback callback, void* data) {
  const auto program = Program::from(handle);
  check_build_call(device_count, devices, callback, data);
  require(program->source || !program->binary.empty(), CL_INVALID_BINARY,
          "the program has neither source nor binary");
  const auto build = [&](const isa::Target& target) {
    if (program->source) return emu::build_program(request_for(*program, options), target);
    if (emu::looks_like_unit(program->binary))
      return emu::link_units({&program->binary, 1}, option_words(options), target,
                             Platform::get().group_freedom(), Platform::get().builds_twins());
    return emu::CompileResult{emu::CompileResult::Status::ok, program->binary};
  };
  const cl_int code = run_build_step(
      *program, options,
      {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE, build},
      callback, data);
  require(code == CL_SUCCESS, code, "{}", first_error_in(program->log));
}

void compile_program(cl_program handle, cl_uint device_count, const cl_device_id* devices,
                     const char* options, cl_uint header_count, const cl_program* headers,
                     const char** header_names, BuildCallback callback, void* data) {
  const auto program = Program::from(handle);
  check_build_call(device_count, devices, callback, data);
  require(program->source.has_value(), CL_INVALID_OPERATION, "the program has no source");
  emu::CompileRequest request = request_for(*program, options);
  checked_list(header_count, headers);
  for (const char* name : checked_list(header_count, header_names)) {
    const auto header = Program::from(*headers++);
    require(name != nullptr && header->source, CL_INVALID_VALUE, "a header has no name, or no source");
    request.headers.push_back({name, *header->source});
  }
  const auto compile = [&](const isa::Target& target) { return emu::compile_unit(request, target); };
  const cl_int code = run_build_step(*program, options,
                                     {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_INVALID_COMPILER_OPTIONS,
                                      CL_COMPILE_PROGRAM_FAILURE, compile},
                                     callback, data);
  require(code == CL_SUCCESS, code, "{}", first_error_in(program->log));
}

BuildStep link_step(const std::vector<std::vector<uint8_t>>& units, Words options) {
  const bool makes_library = std::erase(options, "-create-library") > 0;
  if (makes_library) std::erase(options, "-enable-link-options");
  const Words math_options{"-cl-denorms-are-zero", "-cl-no-signed-zeros",   "-cl-no-signed-zeroes",
                           "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"};
  for (const std::string& option : options) {
    require(std::find(math_options.begin(), math_options.end(), option) != math_options.end(),
            CL_INVALID_LINKER_OPTIONS, "'{}' is no option for linking", option);
  }
  std::replace(options.begin(), options.end(), math_options[2],
               math_options[1]);  // The specification has both.
  const auto link = [=](const isa::Target& target) {
    return makes_library ? emu::merge_units(units, target)
                         : emu::link_units(units, options, target, Platform::get().group_freedom(),
                                           Platform::get().builds_twins());
  };
  const cl_program_binary_type type =
      makes_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return {type, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE, link};
}

// A link that fails still gives a program, for its log.
cl_program link_program(cl_context context, cl_uint device_count, const cl_device_id* devices,
                        const char* options, cl_uint input_count, const cl_program* inputs,
                        BuildCallback callback, void* data, cl_int* code_out) {
  cl_program linked = nullptr;
  const cl_int code = guarded("clLinkProgram", [&] {
    const auto program = std::make_shared<Program>();
    program->context = Context::from(context);
    check_build_call(device_count, devices, callback, data);
    require(input_count > 0, CL_INVALID_VALUE, "no program is given");
    std::vector<std::vector<uint8_t>> units;
    for (cl_program input : checked_list(input_count, inputs)) {
      units.push_back(Program::from(input)->binary);
      require(emu::looks_like_unit(units.back()), CL_INVALID_OPERATION,
              "an input is neither a compiled object nor a library");
    }
    const cl_int outcome =
        run_build_step(*program, options, link_step(units, option_words(options)), callback, data);
    linked = program->give_to_host();
    require(outcome == CL_SUCCESS, outcome, "{}", first_error_in(program->log));
  });
  if (code_out != nullptr) *code_out = code;
  return linked;
}

std::string kernel_names(const Program& program) {
  std::string names;
  for (const isa::Kernel* kernel : program.kernels()) names += (names.empty() ? "" : ";") + kernel->name;
  return names;
}

Info program_property(const Program& program, cl_program_info query) {
  switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT: return program.references();
    case CL_PROGRAM_CONTEXT: return program.context->handle();
    case CL_PROGRAM_NUM_DEVICES: return cl_uint{1};
    case CL_PROGRAM_DEVICES: return Platform::get().device_handle();
    case CL_PROGRAM_SOURCE: return program.source.value_or("");
    case CL_PROGRAM_BINARY_SIZES: return program.binary.size();
    case CL_PROGRAM_NUM_KERNELS: return program.kernels().size();
    case CL_PROGRAM_KERNEL_NAMES: return kernel_names(program);
    default: refuse_query(query);
  }
}

void get_program_info(cl_program handle, cl_program_info query, size_t capacity, void* out,
                      size_t* size_out) {
  const auto program = Program::from(handle);
  if (query != CL_PROGRAM_BINARIES) return program_property(*program, query).give(capacity, out, size_out);
  // Here the host passes pointers in, one per device.
  require(out == nullptr || capacity >= sizeof(uint8_t*), CL_INVALID_VALUE, "there is no room for a pointer");
  uint8_t* const destination = out != nullptr ? *static_cast<uint8_t**>(out) : nullptr;
  if (destination != nullptr) std::copy(program->binary.begin(), program->binary.end(), destination);
  if (size_out != nullptr) *size_out = sizeof destination;
}

Info program_build_info(cl_program handle, cl_device_id device, cl_program_build_info query) {
  const auto program = Program::from(handle);
  Platform::check(device);
  switch (query) {
    case CL_PROGRAM_BUILD_STATUS: return program->status;
    case CL_PROGRAM_BUILD_OPTIONS: return program->options;
    case CL_PROGRAM_BUILD_LOG: return program->log;
    case CL_PROGRAM_BINARY_TYPE: return program->binary_type;
    default: refuse_query(query);
  }
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<"clCreateProgramWithSource", create_program_with_source>;
  table.clCreateProgramWithBinary = entry<"clCreateProgramWithBinary", create_program_with_binary>;
  table.clCreateProgramWithBuiltInKernels =
      entry<"clCreateProgramWithBuiltInKernels", create_program_with_built_in_kernels>;
  table.clRetainProgram = entry<"clRetainProgram", Program::retain>;
  table.clReleaseProgram = entry<"clReleaseProgram", Program::release>;
  table.clBuildProgram = entry<"clBuildProgram", build_program>;
  table.clCompileProgram = entry<"clCompileProgram", compile_program>;
  table.clLinkProgram = link_program;
  table.clGetProgramInfo = entry<"clGetProgramInfo", get_program_info>;
  table.clGetProgramBuildInfo = entry<"clGetProgramBuildInfo", program_build_info>;
}

}  // namespace gcn::opencl

// The C++ library as the module gcn._core, call for call. Every call keeps the GIL, so threads cannot meet in
// it.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "emu/api/gcn/gcn.hpp"

namespace {

namespace py = pybind11;
using namespace gcn;

// Messages and printf's output may hold any bytes of the user's.
py::str text_of(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

py::bytes bytes_of(const std::vector<uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void require_contiguous(const py::array& array) {
  if ((array.flags() & py::array::c_style) == 0) throw Error("the array is not contiguous");
}

template <auto Member>
py::array dwords_of(const WaveState& wave) {
  const auto& rows = wave.*Member;
  std::vector<size_t> shape{rows.size()};
  if (const size_t lanes = sizeof(rows[0]) / sizeof(uint32_t); lanes > 1) shape.push_back(lanes);
  return py::array_t<uint32_t>(shape, reinterpret_cast<const uint32_t*>(rows.data()));
}

void bind_memory(py::module_& module) {
  py::class_<Buffer>(module, "Buffer", "Global memory that stays on the device between launches.")
      .def_property_readonly("size", &Buffer::size)
      .def_property_readonly("address", &Buffer::address)
      .def("read_into",
           [](const Buffer& buffer, py::array array) {
             require_contiguous(array);
             buffer.read(array.mutable_data(), array.nbytes());
           })
      .def("write", [](Buffer& buffer, const py::array& array) {
        require_contiguous(array);
        buffer.write(array.data(), array.nbytes());
      });
  py::class_<Local>(module, "Local", "The size of a __local argument, in bytes.")
      .def(py::init<uint32_t>(), py::arg("bytes"))
      .def_readonly("bytes", &Local::bytes);
  py::class_<Argument>(module, "Argument")
      .def(py::init<const Buffer&>())
      .def(py::init<Local>())
      .def(py::init([](const std::string& value, uint32_t alignment) {
        return Argument(value.data(), value.size(), alignment);
      }));
}

void bind_runs(py::module_& module) {
  py::class_<WaveState>(module, "Wave", "A copy of one wave's registers, and of its workgroup's LDS.")
      .def_readonly("pc", &WaveState::pc)
      .def_readonly("line", &WaveState::line)
      .def_property_readonly("instruction", [](const WaveState& wave) { return text_of(wave.instruction); })
      .def_readonly("ended", &WaveState::ended)
      .def_property_readonly("s", dwords_of<&WaveState::s>)
      .def_property_readonly("v", dwords_of<&WaveState::v>)
      .def_property_readonly("a", dwords_of<&WaveState::a>)
      .def_property_readonly("lds", dwords_of<&WaveState::lds>)
      .def_readonly("exec", &WaveState::exec)
      .def_readonly("vcc", &WaveState::vcc)
      .def_readonly("m0", &WaveState::m0)
      .def_readonly("scc", &WaveState::scc)
      .def_readonly("mode", &WaveState::mode);
  py::class_<Result>(module, "Result")
      .def_property_readonly("report", [](const Result& result) { return text_of(result.report); })
      .def_property_readonly("printed", [](const Result& result) { return text_of(result.printed); })
      .def_property_readonly("text", [](const Result& result) {
        std::string text;
        for (const Result::Finding& finding : result.findings) text += finding.text;
        return text_of(text);
      });
  py::class_<Run>(module, "Run")
      .def("step", &Run::step)
      .def("advance", &Run::advance)
      .def("finish", &Run::finish)
      .def("wave", &Run::wave);
}

void bind_gpu(py::module_& module) {
  py::class_<Program>(module, "Program", "Code that is loaded on a Gpu.")
      .def_property_readonly("kernels", &Program::kernels)
      .def_property_readonly("code_object",
                             [](const Program& program) { return bytes_of(program.code_object()); })
      .def_property_readonly("messages", [](const Program& program) { return text_of(program.messages()); });
  using Sizes = std::vector<uint64_t>;
  using Texts = std::vector<std::string>;
  py::class_<Gpu>(module, "Gpu")
      .def(py::init([](std::string_view target, uint32_t units, uint32_t lds, uint32_t threads, uint64_t seed,
                       uint64_t steps) { return Gpu(target, {units, lds, threads, seed, steps}); }))
      .def("allocate", &Gpu::allocate)
      .def("assemble",
           [](Gpu& gpu, std::string_view text, const Texts& definitions, const Texts& directories) {
             return gpu.assemble(text, {definitions, directories});
           })
      .def("compile", &Gpu::compile)
      .def("load", [](Gpu& gpu, std::string_view bytes) { return gpu.load({bytes.begin(), bytes.end()}); })
      .def("unload", &Gpu::unload)
      .def("launch", [](Gpu& gpu, const Program& program, const std::vector<Argument>& arguments,
                        const std::string& kernel, const Sizes& global, const Sizes& local,
                        const Sizes& offset, uint32_t lds, bool check) {
        return gpu.launch(program, arguments, {kernel, global, local, offset, lds, check});
      });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_exception<Error>(module, "Error");
  bind_memory(module);
  bind_runs(module);
  bind_gpu(module);
  module.def(
      "encode",
      [](std::string_view assembly, std::string_view target) { return bytes_of(encode(assembly, target)); },
      py::arg("assembly"), py::arg("target"), "The machine code alone.");
}

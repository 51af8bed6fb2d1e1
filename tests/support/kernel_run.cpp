#include "tests/support/kernel_run.hpp"

#include <stdexcept>

#include "isa/codec/target_names.hpp"

namespace gcn::test {

KernelRun::KernelRun(std::string_view source, const std::string& name, const KernelSetup& setup) {
  const isa::Target& target = isa::target_named(setup.target);
  const emu::BuildResult built = emu::build_source(
      source, name, {.target = &target, .optimisation = setup.optimisation, .cl_options = setup.cl_options});
  if (!built.program) throw std::runtime_error(built.messages);

  const emu::LaunchSpec spec{.kernel = setup.kernel,
                             .global = setup.global,
                             .local = setup.local,
                             .lds = setup.lds,
                             .arguments = setup.arguments};
  launch_set_ =
      std::make_unique<emu::LaunchSet>(emu::LaunchFile{.device = setup.device, .launches = {spec}},
                                       emu::BuiltPrograms{.target = &target, .programs = {built.program}});
  launch_ = &launch_set_->prepare(0);
  result_ = launch_->run(setup.tools);
}

std::vector<std::string> KernelRun::kinds() const {
  std::vector<std::string> names;
  for (const emu::Finding& finding : result_.findings) names.emplace_back(name_of(finding.kind));
  return names;
}

std::string KernelRun::messages() const {
  std::string text;
  for (const emu::Finding& finding : result_.findings) text += render(finding);
  return text;
}

}  // namespace gcn::test

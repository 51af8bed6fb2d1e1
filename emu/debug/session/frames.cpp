#include "emu/debug/session/frames.hpp"

#include <algorithm>
#include <utility>

namespace gcn::debug {
namespace {

/// `level` counts real calls from the kernel, which is 0.
FrameBasis basis_of_level(const Debuggee& debuggee, const WaveView& view, size_t level) {
  const emu::Module& module = debuggee.launch().module();
  const bool is_innermost = level == view.calls.size();
  FrameBasis basis{.pc = is_innermost ? debuggee.pc_of(view.wave) : module.to_object(view.calls[level].pc),
                   .load_address = module.to_guest(0),
                   .has_registers = is_innermost};
  const std::vector<const Scope*> scopes = debuggee.symbols().debug_info().scopes_at(basis.pc);
  if (scopes.empty() || debuggee.symbols().is_in_prologue(basis.pc)) return basis;

  basis.frame_register = scopes.front()->frame_register;
  std::optional<uint32_t> wave_offset;
  if (level == 0) {
    wave_offset = 0;
  } else if (basis.frame_register && is_innermost) {
    wave_offset = view.wave.sgpr[*basis.frame_register];
  } else if (basis.frame_register == emu::kFramePointerSgpr) {
    wave_offset = view.calls[level].frame_pointer;
  }
  // The stack grows upwards. A frame pointer below the caller's top has been restored already.
  if (wave_offset && (level == 0 || *wave_offset >= view.calls[level - 1].stack_pointer)) {
    basis.frame_base = *wave_offset / emu::kWaveSize;
  }
  return basis;
}

void add_frames_at(const Symbols& symbols, const FrameBasis& basis, std::vector<Frame>& frames) {
  const std::vector<const Scope*> scopes = symbols.debug_info().scopes_at(basis.pc);
  Frame frame{.function = symbols.function_at(basis.pc),
              .line = scopes.empty() ? symbols.line_at(basis.pc) : symbols.line_near(basis.pc),
              .basis = basis};
  if (scopes.empty()) frames.push_back(frame);
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    frame.scopes.push_back(*scope);
    if ((*scope)->kind == Scope::Kind::block && *scope != scopes.front()) continue;
    frame.function = (*scope)->name;
    const SourceLine call{(*scope)->call_line == 0 ? nullptr : symbols.find_file((*scope)->call_path),
                          (*scope)->call_line};
    frames.push_back(std::exchange(frame, Frame{.line = call, .basis = basis}));
  }
}

}  // namespace

std::vector<const Variable*> Frame::variables(bool parameters) const {
  std::vector<const Variable*> visible;
  for (const Scope* scope : scopes) {
    for (const Variable& variable : scope->variables) {
      const bool is_hidden = std::ranges::find(visible, variable.name, &Variable::name) != visible.end();
      if (!is_hidden) visible.push_back(&variable);
    }
  }
  std::erase_if(visible,
                [&](const Variable* variable) { return variable->parameter.has_value() != parameters; });
  std::ranges::stable_sort(visible, {}, &Variable::parameter);
  return visible;
}

std::vector<Frame> frames_of(const Debuggee& debuggee, const WaveView& view) {
  std::vector<Frame> frames;
  for (size_t level = view.calls.size() + 1; level-- > 0;) {
    const size_t first = frames.size();
    add_frames_at(debuggee.symbols(), basis_of_level(debuggee, view, level), frames);
    for (size_t i = first; i < frames.size(); ++i) {
      frames[i].depth = {static_cast<uint32_t>(level), static_cast<uint32_t>(frames.size() - 1 - i)};
    }
  }
  const isa::Kernel& kernel = debuggee.launch().kernel();
  frames.back().is_kernel =
      frames.back().function == kernel.name ||
      (!frames.back().scopes.empty() && frames.back().scopes.back()->contains(kernel.entry));
  return frames;
}

unsigned users_frame(const std::vector<Frame>& frames) {
  const auto has_source = [](const Frame& frame) { return frame.line || !frame.scopes.empty(); };
  auto found = std::ranges::find_if(frames, [&](const Frame& frame) {
    return has_source(frame) && !(frame.line && frame.line.file->authorship == isa::Authorship::toolchain);
  });
  if (found == frames.end()) found = std::ranges::find_if(frames, has_source);
  return found == frames.end() ? 0 : found - frames.begin();
}

}  // namespace gcn::debug

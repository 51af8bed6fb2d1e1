#include "emu/debug/dap/places.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

namespace gcn::debug::dap {
namespace {

/// The entry's position in the list, counted from 1. A new entry is appended.
template <class Entry>
size_t number_in(std::vector<Entry>& list, const Entry& entry) {
  const size_t index = std::ranges::find(list, entry) - list.begin();
  if (index == list.size()) list.push_back(entry);
  return index + 1;
}

}  // namespace

uint64_t Places::waves_per_group() const {
  const emu::Dim3& size = session_.debuggee().dispatch().group;
  return (size[0] * size[1] * size[2] + emu::kWaveSize - 1) / emu::kWaveSize;
}

uint64_t Places::thread_of(WaveId wave) const { return wave.group * waves_per_group() + wave.wave + 1; }

WaveId Places::wave_of(uint64_t thread) const {
  const WaveId wave{(thread - 1) / waves_per_group(),
                    static_cast<uint32_t>((thread - 1) % waves_per_group())};
  if (thread == 0 || !session_.debuggee().find(wave)) throw Error("there is no thread {} now", thread);
  return wave;
}

Focus Places::focus_of(const Json& arguments) const {
  const uint64_t id = count_member(arguments, "frameId", 0);
  if (id == 0) return session_.focus();
  if (id <= frames_.size()) {
    const auto [wave, frame] = frames_[id - 1];
    const std::optional<WaveView> view = session_.debuggee().find(wave);
    if (view && frame < frames_of(session_.debuggee(), *view).size())
      return {wave, session_.focus().lane, frame};
  }
  throw Error("there is no frame {} now", id);
}

void Places::add_line(Json& object, const char* source_name, const SourceLine& line) {
  if (!line) return;
  const std::filesystem::path path = std::filesystem::absolute(line.file->path).lexically_normal();
  Json& source = object[source_name] = {{"name", path.filename().string()}, {"path", path.string()}};
  object["line"] = line.line - 1 + first_line_;
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return;
  const std::vector<std::string>& text = session_.debuggee().symbols().program().source_lines(*line.file);
  if (!text.empty()) source["sourceReference"] = number_in(texts_, &text);
}

Json Places::threads() const {
  const Debuggee& debuggee = session_.debuggee();
  std::vector<WaveId> waves = debuggee.live_waves();
  // A stop may be about a wave that has just ended.
  number_in(waves, session_.focus().wave);
  std::ranges::sort(waves);
  Json list = Json::array();
  for (const WaveId wave : waves) {
    const emu::WaveStatus status = debuggee.view(wave).wave.status;
    const char* remark = status == emu::WaveStatus::at_barrier ? " (at barrier)"
                         : status == emu::WaveStatus::ended    ? " (ended)"
                                                               : "";
    list.push_back({{"id", thread_of(wave)}, {"name", debuggee.describe(wave) + remark}});
  }
  return {{"threads", list}};
}

Json Places::stack_trace(const Json& arguments, unsigned first_column) {
  const Debuggee& debuggee = session_.debuggee();
  const WaveId wave = wave_of(count_member(arguments, "threadId"));
  const std::vector<Frame> frames = frames_of(debuggee, debuggee.view(wave));
  const uint64_t first = count_member(arguments, "startFrame", 0);
  const uint64_t levels = count_member(arguments, "levels", 0);
  Json list = Json::array();
  for (uint64_t number = first; number < frames.size() && (levels == 0 || number - first < levels);
       ++number) {
    const Frame& frame = frames[number];
    Json entry{
        {"id", number_in(frames_, {wave, static_cast<unsigned>(number)})},
        {"name", frame.function.empty() ? debuggee.symbols().describe(frame.basis.pc) : frame.function},
        {"instructionPointerReference", fmt::format("{:#x}", frame.basis.pc)},
        {"line", 0},
        {"column", frame.line ? first_column : 0}};
    add_line(entry, "source", frame.line);
    list.push_back(std::move(entry));
  }
  return {{"stackFrames", list}, {"totalFrames", frames.size()}};
}

Json Places::source(const Json& arguments) const {
  const uint64_t number = count_member(arguments, "sourceReference", 0);
  if (number == 0 || number > texts_.size()) throw Error("the program does not hold this source");
  return {{"content", fmt::format("{}\n", fmt::join(*texts_[number - 1], "\n"))}};
}

}  // namespace gcn::debug::dap

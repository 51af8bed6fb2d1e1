#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/debug/expr/format.hpp"
#include "emu/debug/session/frames.hpp"

namespace gcn::debug {

/// A loaded value, or why there is none.
struct LaneValue {
  std::optional<Value> value;
  std::string problem;

  std::string text(Format format, size_t most_numbers = kMaxNumbersShown) const {
    return value ? format_value(*value, format, most_numbers) : "<" + problem + ">";
  }
};

/// What `print` has shown, as $1, $2 and so on: each is one value, or one per lane.
using ValueHistory = std::vector<std::vector<LaneValue>>;

/// The names that one lane sees in one frame of a stopped wave.
class WaveEnvironment : public Environment {
 public:
  /// What the expressions evaluated so far have depended on.
  struct Use {
    bool lane = false;
    bool source_variable = false;
    /// A parameter that the compiler kept no trace of was taken from the launch's arguments.
    bool value_as_passed = false;
  };

  /// Without a frame number, the innermost frame that has source.
  WaveEnvironment(const Debuggee& debuggee, const WaveView& view, TypeTable& types,
                  std::optional<unsigned> frame = {})
      : debuggee_(debuggee), view_(view), types_(types), frame_number_(frame) {}

  void set_lane(unsigned lane) { lane_ = lane; }
  void set_history(const ValueHistory& history) { history_ = &history; }
  const Use& use() const { return use_; }
  /// All that `find` knows, but for numbered registers.
  std::vector<std::string> names();
  /// Of a variable in scope, even one whose value cannot be known. Null for any other name.
  const Type* declared_type(std::string_view name);
  /// As the launch passed it. It is a copy: the kernel may have read it already, so setting it would mislead.
  Value argument(size_t index);

  std::optional<Value> find(std::string_view name) override;
  std::string hint_for(std::string_view name) override;
  const Type* find_type(std::string_view name) override;
  std::optional<uint64_t> work_item_function(std::string_view name, unsigned dimension) override;
  void read(const Location& location, std::span<std::byte> bytes) override;
  TypeTable& types() override { return types_; }

 private:
  const std::vector<Frame>& frames();
  const Frame& frame();

  std::optional<Value> find_in_history(std::string_view number);
  std::optional<Value> find_in_source(std::string_view name);
  /// `threadIdx` and its kin.
  std::optional<Value> find_in_hip(std::string_view name);
  std::optional<Value> find_in_launch(std::string_view name);
  std::optional<Value> find_in_machine(std::string_view name);
  std::optional<Value> find_symbol(std::string_view name);

  Value value_of(const Variable& variable, const Frame& owner);
  std::optional<Value> lds_variable(const Variable& variable, const Frame& owner);
  const Type& type_of_argument(size_t index);
  const Type& raw_type(uint64_t size);

  const Debuggee& debuggee_;
  WaveView view_;
  TypeTable& types_;
  std::optional<unsigned> frame_number_;
  unsigned lane_ = 0;
  const ValueHistory* history_ = nullptr;
  std::vector<Frame> frames_;
  Use use_;
};

}  // namespace gcn::debug

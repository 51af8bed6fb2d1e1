#pragma once

#include "isa/codec/target_id.hpp"
#include "isa/command/command.hpp"

namespace gcn {

/// `--mcpu`, with the features in its value. The variables must live until the command has run.
inline Option target_option(const isa::Target*& target, isa::TargetFeatures& features) {
  return target_option([&](const std::string& name) {
    const isa::TargetId id = isa::TargetId::parse(name);
    target = id.target;
    features = features.completed_by(id.features);
  });
}

/// `--mattr`, which also answers to `-mattr=`, and wins over `--mcpu`.
inline Option features_option(isa::TargetFeatures& features) {
  return {"--mattr", "FEATURES", "Target features as llvm-mc takes them: -mattr=-xnack",
          [&](const std::string& list) {
            features = isa::TargetFeatures::parse_attributes(list).completed_by(features);
          },
          true};
}

}  // namespace gcn

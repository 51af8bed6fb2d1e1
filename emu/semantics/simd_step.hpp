// A step with a copy for each host's vector instructions. All that it calls must be inline to gain from them.
#pragma once

#include <memory>
#include <utility>

#include "emu/semantics/step.hpp"

namespace gcn::emu {

template <class Body>
class PortableStep : public Step {
 public:
  explicit PortableStep(Body body) : body_(std::move(body)) {}
  void run(Wave& wave, Surroundings& surroundings) const override { body_(wave, surroundings); }

 protected:
  Body body_;
};

template <class Body>
class Avx2Step final : public PortableStep<Body> {
 public:
  using PortableStep<Body>::PortableStep;
  GCN_FOR_AVX2 void run(Wave& wave, Surroundings& surroundings) const override {
    this->body_(wave, surroundings);
  }
};

template <class Body>
class Avx512Step final : public PortableStep<Body> {
 public:
  using PortableStep<Body>::PortableStep;
  GCN_FOR_AVX512 void run(Wave& wave, Surroundings& surroundings) const override {
    this->body_(wave, surroundings);
  }
};

template <class Body>
std::unique_ptr<Step> make_step_for(HostSimd simd, Body body) {
  switch (simd) {
    case HostSimd::avx2: return std::make_unique<Avx2Step<Body>>(std::move(body));
    case HostSimd::avx512: return std::make_unique<Avx512Step<Body>>(std::move(body));
    default: return std::make_unique<PortableStep<Body>>(std::move(body));
  }
}

}  // namespace gcn::emu

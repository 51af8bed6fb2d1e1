// gcnbench-blas: the timer for OpenBLAS's sgemm, which is the peer of the matrix workloads.

#include <cblas.h>

#include "bench/timer.hpp"

namespace gcn::bench {
namespace {

template <class Float>
std::vector<float> as_floats(const std::vector<uint8_t>& bytes) {
  const auto* first = reinterpret_cast<const Float*>(bytes.data());
  return {first, first + bytes.size() / sizeof(Float)};
}

std::vector<float> factor(const Workload& workload, uint32_t index) {
  const Argument& argument = workload.arguments[index];
  const std::vector<uint8_t> bytes = initial_contents(argument, index);
  return argument.element == Element::normal_f16 ? as_floats<_Float16>(bytes) : as_floats<float>(bytes);
}

class TimedProduct {
 public:
  explicit TimedProduct(const Workload& workload)
      : side_(static_cast<int>(workload.arguments.back().bytes_or_value)),
        a_(factor(workload, 0)),
        b_(factor(workload, 1)),
        c_(workload.output().bytes_or_value) {
    openblas_set_num_threads(1);
  }

  void clear() { std::ranges::fill(c_, 0); }

  void run() {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, side_, side_, side_, 1, a_.data(), side_, b_.data(),
                side_, 0, reinterpret_cast<float*>(c_.data()), side_);
  }

  const std::vector<uint8_t>& result() const { return c_; }

 private:
  int side_;
  std::vector<float> a_;
  std::vector<float> b_;
  std::vector<uint8_t> c_;
};

}  // namespace
}  // namespace gcn::bench

int main(int argc, char** argv) { return gcn::bench::time_workload<gcn::bench::TimedProduct>(argc, argv); }

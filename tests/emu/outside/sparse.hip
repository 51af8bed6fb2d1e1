// rocSPARSE on a lower bidiagonal matrix, whose products and solutions are small whole numbers.
#include <rocsparse/rocsparse.h>

#include "../hip/programs/test.hpp"

namespace {

constexpr int kRows = 500;
const float kOne = 1, kZero = 0;

template <class Value>
Value* upload(const std::vector<Value>& values) {
  Value* pointer;
  MUST(hipMalloc(&pointer, values.size() * sizeof(Value)));
  MUST(hipMemcpy(pointer, values.data(), values.size() * sizeof(Value), hipMemcpyHostToDevice));
  return pointer;
}

std::vector<float> download(const float* pointer) {
  std::vector<float> values(kRows);
  MUST(hipMemcpy(values.data(), pointer, kRows * sizeof(float), hipMemcpyDeviceToHost));
  return values;
}

struct Problem {
  Problem() {
    std::vector<int> starts{0}, rows, columns;
    std::vector<float> values;
    for (int row = 0; row < kRows; ++row) {
      x.push_back(row % 7);
      product.push_back(x[row] + (row > 0 ? 2 * x[row - 1] : 0));
      for (int column = std::max(row - 1, 0); column <= row; ++column) {
        rows.push_back(row);
        columns.push_back(column);
        values.push_back(column == row ? 1 : 2);
      }
      starts.push_back(count = values.size());
    }
    row_starts = upload(starts), row_of = upload(rows), column_of = upload(columns), elements = upload(values);
    MUST(rocsparse_create_handle(&handle));
    MUST(rocsparse_create_mat_descr(&matrix));
  }

  std::vector<float> x, product;
  int count, *row_starts, *row_of, *column_of;
  float *elements, *result = upload(std::vector<float>(kRows));
  rocsparse_handle handle;
  rocsparse_mat_descr matrix;
};

void start() { Problem(); }

void multiply_rows() {
  const Problem p;
  MUST(rocsparse_scsrmv(p.handle, rocsparse_operation_none, kRows, kRows, p.count, &kOne, p.matrix, p.elements, p.row_starts,
                          p.column_of, nullptr, upload(p.x), &kZero, p.result));
  expect(download(p.result) == p.product, "csrmv gives the product");
}

void multiply_coordinates() {
  const Problem p;
  MUST(rocsparse_scoomv(p.handle, rocsparse_operation_none, kRows, kRows, p.count, &kOne, p.matrix, p.elements, p.row_of,
                          p.column_of, upload(p.x), &kZero, p.result));
  expect(download(p.result) == p.product, "coomv gives the product");
}

void solve() {
  const Problem p;
  rocsparse_mat_info info;
  size_t bytes;
  MUST(rocsparse_create_mat_info(&info));
  MUST(rocsparse_scsrsv_buffer_size(p.handle, rocsparse_operation_none, kRows, p.count, p.matrix, p.elements, p.row_starts,
                                      p.column_of, info, &bytes));
  char* const room = upload(std::vector<char>(bytes));
  MUST(rocsparse_scsrsv_analysis(p.handle, rocsparse_operation_none, kRows, p.count, p.matrix, p.elements, p.row_starts,
                                   p.column_of, info, rocsparse_analysis_policy_force, rocsparse_solve_policy_auto, room));
  MUST(rocsparse_scsrsv_solve(p.handle, rocsparse_operation_none, kRows, p.count, &kOne, p.matrix, p.elements, p.row_starts,
                                p.column_of, info, upload(p.product), p.result, rocsparse_solve_policy_auto, room));
  expect(download(p.result) == p.x, "csrsv undoes the product");
}

}  // namespace

int main(int argc, char** argv) {
  return run_parts(argc, argv, {{"csrmv", multiply_rows}, {"coomv", multiply_coordinates}, {"csrsv", solve}}, {{"start", start}});
}

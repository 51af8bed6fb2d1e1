find_package(OpenCL REQUIRED)

gcn_test(proof_test
  SOURCES accuracy_test.cpp engines.cpp float_modes_test.cpp ieee.cpp pocl_test.cpp programs_test.cpp
          random_kernels.cpp turns_test.cpp
  LIBRARIES gcn_check gcn_launchfile OpenCL::OpenCL)
# Millions of results are checked against the host, which rounds as the guest does.
target_compile_options(proof_test PRIVATE -frounding-math)

gcn_test(runtime_test SOURCES launch_file_test.cpp launch_test.cpp values_test.cpp LIBRARIES gcn_test_support)
gcn_test(opencl_kernels_test SOURCES opencl_kernels_test.cpp LIBRARIES gcn_launchfile)

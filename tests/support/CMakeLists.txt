gcn_layer(gcn_test_support SOURCES kernel_run.cpp PUBLIC gcn_launchfile)
target_compile_options(gcn_test_support PRIVATE -O0)

gcn_layer(gcn_test_support SOURCES kernel_run.cpp PUBLIC gcn_session)
target_compile_options(gcn_test_support PRIVATE -O0)

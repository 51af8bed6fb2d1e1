gcn_test(compile_test SOURCES compiler_test.cpp LIBRARIES gcn_compile Threads::Threads)

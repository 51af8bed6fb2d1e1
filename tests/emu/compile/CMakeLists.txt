gcn_test(compile_test
  SOURCES cache_test.cpp compiler_test.cpp language_test.cpp printf_test.cpp twin_test.cpp
  LIBRARIES gcn_test_support Threads::Threads
  PROGRAMS gcnemu)

gcn_test(install_test SOURCES install_test.cpp LIBRARIES gcn_support PROGRAMS descriptions gcn)
target_compile_definitions(install_test PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}" CPACK_PROGRAM="${CMAKE_CPACK_COMMAND}"
                                                CXX_PROGRAM="${CMAKE_CXX_COMPILER}" CXX_FLAGS="${CMAKE_CXX_FLAGS}")

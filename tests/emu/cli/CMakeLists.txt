find_package(nlohmann_json REQUIRED)

gcn_test(cli_test SOURCES bad_input_test.cpp run_test.cpp test_test.cpp LIBRARIES gcn_support nlohmann_json::nlohmann_json PROGRAMS gcnemu)

add_test(NAME samples COMMAND gcnemu test ${PROJECT_SOURCE_DIR}/samples)
add_test(NAME released_files COMMAND gcnemu test ${PROJECT_SOURCE_DIR}/tests/released)

find_package(nlohmann_json REQUIRED)

gcn_test(profile_test
  SOURCES commands_test.cpp counts_test.cpp
  LIBRARIES gcn_profile gcn_test_support nlohmann_json::nlohmann_json
  PROGRAMS gcnemu)

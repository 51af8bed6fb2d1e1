find_package(nlohmann_json REQUIRED)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)

gcn_layer(gcn_runtime
  SOURCES buffer.cpp byte_set.cpp device.cpp finding.cpp hsa_abi.cpp image.cpp launch.cpp module.cpp npy.cpp
          parameters.cpp printf.cpp program.cpp refusal.cpp report.cpp values.cpp
  PUBLIC gcn_exec gcn_object gcn_compile
  PRIVATE gcn_semantics nlohmann_json::nlohmann_json)

# What turns users' files into launches. It alone needs the assembler.
gcn_layer(gcn_session
  SOURCES argument_spec.cpp build.cpp launch_file_reader.cpp launch_file_writer.cpp session.cpp settings.cpp
          toml_table.cpp wave_values.cpp
  PUBLIC gcn_runtime
  PRIVATE gcn_asm PkgConfig::tomlplusplus)

pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)

# What turns users' files into launches. It alone needs the assembler.
gcn_layer(gcn_launchfile
  SOURCES argument_spec.cpp build.cpp inputs.cpp launch_file_reader.cpp launch_file_writer.cpp launch_set.cpp npy.cpp
          settings.cpp toml_table.cpp wave_values.cpp
  PUBLIC gcn_runtime
  PRIVATE gcn_asm PkgConfig::tomlplusplus)

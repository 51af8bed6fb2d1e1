# The package `gcn`: NumPy's side in Python, over bindings of the C++ library.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that the module is for")
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/gcn)
set(package_files gcn/__init__.py gcn/_arguments.py gcn/_core.pyi gcn/py.typed)
foreach(file ${package_files})
  configure_file(${file} ${PROJECT_BINARY_DIR}/python/${file} COPYONLY)
endforeach()

Python3_add_library(gcn_python MODULE WITH_SOABI core.cpp)
target_link_libraries(gcn_python PRIVATE gcn::gcn pybind11::headers)
# The time is spent in the library, and the bindings take long to optimise.
target_compile_options(gcn_python PRIVATE -O0)
set_target_properties(gcn_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                            INSTALL_RPATH "$ORIGIN/../../../../${CMAKE_INSTALL_LIBDIR}")

# Debian's Python looks in another folder for each kind of prefix, which is known only when installing.
set(versioned lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR})
install(CODE "
  set(python_folder ${versioned}/site-packages)
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
    set(python_folder lib/python3/dist-packages)
  elseif(CMAKE_INSTALL_PREFIX STREQUAL /usr/local)
    set(python_folder ${versioned}/dist-packages)
  endif()")
install(TARGETS gcn_python DESTINATION "\${python_folder}/gcn")
install(FILES ${package_files} DESTINATION "\${python_folder}/gcn")

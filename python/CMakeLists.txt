find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED CONFIG)

file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.cpp)
nanobind_add_module(extension NB_SUPPRESS_WARNINGS ${extension_sources} ../app/processor_check.cpp ../app/huge_pages.cpp)
compile_by_folder(extension)
target_link_libraries(extension PRIVATE vivace)
target_link_options(extension PRIVATE LINKER:--exclude-libs,ALL)  # other modules bring their own CUDA runtime
set_target_properties(extension PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY vivace)

if(SKBUILD)
  install(TARGETS extension DESTINATION vivace COMPONENT wheel)
  install(TARGETS program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
else()
  # With links to the sources beside the extension, PYTHONPATH=build/python imports the package.
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} vivace/*)
  list(FILTER modules EXCLUDE REGEX __pycache__)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/vivace)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
  endforeach()
endif()

cmake_minimum_required(VERSION 3.25)
project(Vivace VERSION 0.1.0 LANGUAGES C CXX)

set(VIVACE_SIMD native CACHE STRING "Instruction set: native, x86-64-v3 (AVX2) or x86-64-v4 (AVX-512)")
option(VIVACE_CUDA "Use CUDA if it is found" ON)
option(VIVACE_MPI "Use MPI if it is found" ON)
option(VIVACE_PYTHON "Build the Python package; needs nanobind and Python's headers" OFF)
option(VIVACE_TESTS "Build the tests" ON)
set(VIVACE_OMIT "^$" CACHE STRING "A pattern for sources and tests to leave out, as the `sanitized` preset does")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # so that what is installed finds a conda environment's libraries

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Compilers)
include(Dependencies)
include(Embed)
include(Unity)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp src/*.cu)
list(FILTER sources EXCLUDE REGEX "${VIVACE_OMIT}")
if(with_cuda)
  list(FILTER sources EXCLUDE REGEX "/no_cuda\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/cuda\\.cpp$|\\.cu$")
endif()
if(with_mpi)
  list(FILTER sources EXCLUDE REGEX "/no_mpi\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/mpi\\.cpp$")
endif()

add_library(vivace STATIC ${sources})
compile_by_folder(vivace)
target_include_directories(vivace PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_compile_definitions(vivace PUBLIC VIVACE_WITH_CUDA=$<BOOL:${with_cuda}> $<$<CONFIG:Debug>:VIVACE_CHECK_BOUNDS>)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(vivace PUBLIC FMT_DEPRECATED_HEAVY_CORE)  # or <fmt/core.h> lacks fmt::format
endif()
target_link_libraries(vivace PUBLIC ${public_libraries} PRIVATE ${private_libraries})

file(GLOB_RECURSE own_resources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} web/* examples/*)
list(FILTER own_resources EXCLUDE REGEX "-results/")  # of an example that was run where it lies
# What `vivace compile` needs.
file(GLOB_RECURSE plugin_kit CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} python/vivace/cellml/*.py
  src/vivace/plugin/* src/vivace/core/*.hpp src/vivace/device/*.hpp src/vivace/engine/plugins/table.hpp
  src/vivace/engine/plugins/members.hpp src/vivace/models/agents/*.hpp src/vivace/models/cardiac/*.hpp)
foreach(name IN LISTS own_resources plugin_kit)
  embed(${name} ${PROJECT_SOURCE_DIR}/${name})
endforeach()
file(GLOB unit_files ${UDUNITS_DATA}/*.xml)
foreach(file IN LISTS unit_files)
  cmake_path(GET file FILENAME name)
  embed(udunits/${name} ${file})
endforeach()
include(Plotly)
add_embedded_files(vivace)

file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS app/*.cpp)
add_executable(program ${app_sources})
compile_by_folder(program)
set_target_properties(program PROPERTIES OUTPUT_NAME vivace)
target_link_libraries(program PRIVATE vivace CLI11::CLI11 ${httplib})

include(Install)
if(VIVACE_PYTHON)
  add_subdirectory(python)
endif()

if(VIVACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

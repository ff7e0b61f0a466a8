# `cmake --install`: the program, and the library as a package for `find_package(Vivace)`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Kernels are templates over batches as wide as the instruction set, so a user's code must be compiled as ours was.
target_compile_features(vivace INTERFACE cxx_std_20)
target_compile_options(vivace INTERFACE
  "$<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-march=${VIVACE_SIMD};-ffp-contract=off;-Wno-psabi>>"
  "$<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>>")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Vivace)
install(TARGETS program)
install(TARGETS vivace EXPORT VivaceTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/vivace TYPE INCLUDE FILES_MATCHING PATTERN *.hpp PATTERN *.cuh)
install(EXPORT VivaceTargets NAMESPACE Vivace:: DESTINATION ${package_folder})

configure_file(cmake/VivaceConfig.cmake.in VivaceConfig.cmake @ONLY)
write_basic_package_version_file(VivaceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/VivaceConfig.cmake ${PROJECT_BINARY_DIR}/VivaceConfigVersion.cmake
  cmake/FindPlain.cmake DESTINATION ${package_folder})

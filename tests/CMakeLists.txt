find_package(GTest REQUIRED)

option(VIVACE_FUZZ "Build vivace-fuzz; needs Clang, and -fsanitize=fuzzer-no-link among the flags" OFF)

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "_test\\.cpp$")
add_library(fuzz-targets OBJECT ${fuzz_sources})
compile_by_folder(fuzz-targets)
target_include_directories(fuzz-targets PUBLIC .)
target_link_libraries(fuzz-targets PUBLIC vivace ZLIB::ZLIB)
if(VIVACE_FUZZ)
  add_executable(vivace-fuzz $<TARGET_OBJECTS:fuzz-targets>)
  target_link_libraries(vivace-fuzz PRIVATE vivace -fsanitize=fuzzer)
  set_target_properties(vivace-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp *.cu)
list(REMOVE_ITEM test_sources ${fuzz_sources})
list(FILTER test_sources EXCLUDE REGEX "${VIVACE_OMIT}")
if(NOT with_cuda)
  list(FILTER test_sources EXCLUDE REGEX "\\.cu$")
endif()
add_executable(vivace-tests ${test_sources})
compile_by_folder(vivace-tests)
set_target_properties(vivace-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(vivace-tests PRIVATE fuzz-targets GTest::gmock)
# The hot code is in the library.
target_compile_options(fuzz-targets PRIVATE -O0)
target_compile_options(vivace-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<CONFIG:Debug>,-O0,-O1>>)

# Tests with "Slow" in their names are left to `make test-slow`.
function(add_suite name filter)
  add_test(NAME ${name} COMMAND ${ARGN} $<TARGET_FILE:vivace-tests> --gtest_brief=1 --gtest_filter=${filter}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 3000 ENVIRONMENT
    "OMPI_MCA_mpi_yield_when_idle=1;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_MCA_pml=ob1;OMPI_MCA_btl=self,vader")
endfunction()

add_suite(cardiac "*Cardiac*-*Slow*")  # two suites, to run side by side
add_suite(others "-*Cardiac*:*Slow*")
add_suite(slow "*Slow*")
set_tests_properties(slow PROPERTIES LABELS slow)
if(with_mpi)
  # Three, so that splits are uneven. The ring's long runs would spend minutes on waiting for each other.
  add_suite(three-ranks "Backends/*-*Slow*:*CardiacPacing.TheRing*" ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)
  set_tests_properties(three-ranks PROPERTIES PROCESSORS 3)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
# The library also goes into shared objects. Hidden symbols keep its calls as direct there as in a program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  # So that pip's build finds the objects of this one, though it is in another folder and Python sets a locale.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_SLOPPINESS=locale ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

set(with_cuda OFF)
if(VIVACE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_card OUTPUT_QUIET ERROR_QUIET)
      if(no_card)
        set(CMAKE_CUDA_ARCHITECTURES 90)
      else()
        set(CMAKE_CUDA_ARCHITECTURES native)
      endif()
    endif()
    enable_language(CUDA)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # which CMake 3.25.1 does not know
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(with_cuda ON)
  endif()
endif()

# No compiler may fuse a multiplication with an addition on its own: that is what makes a kernel give the same bits
# on every device. Code that wants the fused operation calls multiply_add.
set(cxx_flags -march=${VIVACE_SIMD} -ffp-contract=off -fno-math-errno -Wall -Wextra -Wno-psabi)
set(cuda_flags --fmad=false --expt-relaxed-constexpr)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

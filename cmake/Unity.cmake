# Most of a file's compile time goes to the same library headers and templates, so a folder's files are compiled, and
# checked by clang-tidy, as one unit. Names that are local to a file must therefore differ within its folder.
set(VIVACE_SEPARATE "" CACHE STRING "A pattern for files to compile one by one, which is quicker while editing them")

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  list(FILTER files INCLUDE REGEX "\\.cpp$")
  list(FILTER files EXCLUDE REGEX "/tumor/mixture/stepper\\.cpp$")  # which alone takes as long as the rest of its folder
  if(VIVACE_SEPARATE)
    list(FILTER files EXCLUDE REGEX "${VIVACE_SEPARATE}")
  endif()
  foreach(file IN LISTS files)
    cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX REPLACE "^src/vivace/" "" folder ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

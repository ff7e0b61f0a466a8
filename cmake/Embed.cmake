# Builds files, and the version, into the program. core/resources.hpp reads them.

macro(embed name file)
  list(LENGTH embedded_files index)
  list(APPEND embedded_files ${file})
  string(APPEND embedded_bytes "VIVACE_EMBED(vivace_resource_${index}, \"${file}\")\n")
  string(APPEND embedded_entries "        {\"${name}\", {vivace_resource_${index}, vivace_resource_${index}_end}},\n")
endmacro()

function(add_embedded_files target)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in embedded.cpp @ONLY)
  set_source_files_properties(${PROJECT_BINARY_DIR}/embedded.cpp PROPERTIES OBJECT_DEPENDS "${embedded_files}")
  # Looked up at every build, and written only when it has changed.
  add_custom_target(commit BYPRODUCTS commit.hpp
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded.cpp ${PROJECT_BINARY_DIR}/commit.hpp)
endfunction()

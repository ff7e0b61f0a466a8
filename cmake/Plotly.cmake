# Builds Plotly.js into the program twice: minified for the workbench, and that as gzip in base64 for the reports.

file(GLOB python_plotly $ENV{CONDA_PREFIX}/lib/python3*/site-packages/plotly/package_data)
find_file(PLOTLY_JS NAMES plotly.min.js plotly.js HINTS ${python_plotly}
  PATH_SUFFIXES share/python3-plotly lib/python3/dist-packages/plotly/package_data REQUIRED)

set(minified ${PLOTLY_JS})
if(NOT PLOTLY_JS MATCHES "\\.min\\.js$")
  find_program(ESBUILD esbuild REQUIRED)
  set(minified ${PROJECT_BINARY_DIR}/plotly.min.js)
  add_custom_command(OUTPUT ${minified} DEPENDS ${PLOTLY_JS}
    COMMAND ${ESBUILD} ${PLOTLY_JS} --minify --legal-comments=inline --log-level=error --outfile=${minified})
endif()

set(packed ${PROJECT_BINARY_DIR}/plotly.js.gz.base64)
add_custom_command(OUTPUT ${packed} DEPENDS ${minified} COMMAND gzip -9nc ${minified} | base64 -w0 > ${packed})

embed(plotly.js ${minified})
embed(plotly.js.gz.base64 ${packed})

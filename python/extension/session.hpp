#pragma once

#include <nanobind/nanobind.h>

namespace vivace::python {

void bind_session(nanobind::module_& module);

}  // namespace vivace::python

#pragma once

#include <nanobind/nanobind.h>

#include "vivace/comm/communicator.hpp"

namespace vivace::python {

/// The ranks that a Python object with `send` and `receive` connects; see Transport in _core.pyi. The object must
/// outlive the result, which is used without the GIL.
std::unique_ptr<Communicator> communicator_over(nanobind::handle transport);

}  // namespace vivace::python

#pragma once

#include <nanobind/nanobind.h>

#include "vivace/engine/run/sink.hpp"

namespace vivace::python {

/// A run's result, and the case that repeats it.
struct Delivery {
    RunResult result;
    Json resolved;
};

void bind_delivery(nanobind::module_& module);

}  // namespace vivace::python

#pragma once

#include "vivace/engine/run/task.hpp"
#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

/// The keys must outlive it.
std::unique_ptr<Task> restitution(const RestitutionKeys& keys);

/// What it takes on the host.
double restitution_bytes(const RestitutionKeys& keys);

}  // namespace vivace::cardiac

#pragma once

// What `vivace inspect` says of measurements.

#include <filesystem>

#include "vivace/core/json.hpp"

namespace vivace::app {

bool is_measurement(const std::filesystem::path& file);
Json describe_measurement(const std::filesystem::path& file);

}  // namespace vivace::app

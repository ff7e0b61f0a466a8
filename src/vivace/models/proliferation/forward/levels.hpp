#pragma once

#include <string>

#include "vivace/models/proliferation/cytometry/histogram.hpp"

namespace vivace {
struct Outcome;
}

namespace vivace::proliferation {

/// The file of a sample's unbinned histogram, which it has only if its levels are sharp.
std::string levels_file(std::size_t sample);

/// Writes each population's unbinned histogram there, in cuProCell's format.
void write_levels(std::size_t sample, const std::vector<Histogram>& levels, Outcome& outcome);

}  // namespace vivace::proliferation

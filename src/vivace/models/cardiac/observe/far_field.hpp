#pragma once

#include "vivace/models/cardiac/observe/far_field_kernel.hpp"
#include "vivace/models/cardiac/observe/observed_tissue.hpp"

namespace vivace::cardiac {

/// The potential of a tissue's currents in an infinite, uniform conductor, but for a constant factor.
class FarField {
public:
    /// `positions` are those of the tissue's unknowns.
    FarField(const LocalRows& rows, std::span<const Vec3> positions, const Context& context);

    /// The sum of (A V)_i / |x_i - e| at each of some points e outside the tissue. Collective.
    std::vector<double> at(std::span<const Vec3> points, const ObservedTissue& tissue) const;

private:
    const Communicator& ranks_;
    Buffer<CurrentSource> sources_;
};

}  // namespace vivace::cardiac

#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/observe/observed_tissue.hpp"
#include "vivace/models/cardiac/operator/moments.hpp"

namespace vivace::cardiac {

/// Means and extremes of the voltage over a whole tissue, weighted by volume.
class VoltageMoments {
public:
    VoltageMoments(const LocalRows& rows, const Discretization& tissue, const Context& context);

    /// `flagged` is the share of the tissue that is excited. Collective.
    Moments of(const ObservedTissue& tissue) const;

    /// Of the tissue's volume, in each of this rank's rows.
    std::vector<double> shares() const { return shares_.download(); }

private:
    const Communicator& ranks_;
    Buffer<double> shares_;
};

}  // namespace vivace::cardiac

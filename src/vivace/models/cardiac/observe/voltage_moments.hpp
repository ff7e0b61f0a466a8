#pragma once

#include "vivace/models/cardiac/observe/observed_tissue.hpp"
#include "vivace/models/cardiac/operator/moments.hpp"

namespace vivace::cardiac {

/// Means and extremes of the voltage over a whole tissue, weighted by volume.
class VoltageMoments {
public:
    /// `mass` is that of each of the tissue's unknowns.
    VoltageMoments(const LocalRows& rows, std::span<const double> mass, const Context& context);

    /// `flagged` is the share of the tissue that is excited. Collective.
    Moments of(const ObservedTissue& tissue) const;

    /// Of the tissue's volume, in each of this rank's rows.
    std::vector<double> shares() const { return shares_.download(); }

private:
    const Communicator& ranks_;
    Buffer<double> shares_;
};

}  // namespace vivace::cardiac

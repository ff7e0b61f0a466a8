#pragma once

// The report's figures.

#include "vivace/engine/output/figures.hpp"
#include "vivace/models/receptors/output/configuration.hpp"
#include "vivace/models/receptors/output/count_history.hpp"

namespace vivace::receptors {

inline void add_point(Curve& curve, Vec2 point) {
    curve.x.push_back(point.x);
    curve.y.push_back(point.y);
}

/// Means, with their confidence band if they have one.
Curve banded(std::string name, std::vector<double> x, const std::vector<ReplicaMean>& estimates);

/// Counts over time, and the sizes of clusters from the time `first` on.
std::vector<Figure> count_figures(const CountHistory& record, std::size_t first);

Figure membrane_figure(const System& system, const Configuration& configuration, int replica);
Figure close_ups(const System& system, const Configuration& configuration);

/// Ripley's H and the pair correlation, whose x are the radii.
std::vector<Figure> spatial_figures(std::vector<Curve> h, std::vector<Curve> g, const std::string& remark);

}  // namespace vivace::receptors

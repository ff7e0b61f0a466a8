#pragma once

#include "vivace/models/cardiac/setup/sites.hpp"

namespace vivace::cardiac {

/// A [[lesion]]: a place that conducts no more, like scar.
struct LesionKeys : Place {
    std::optional<double> margin;
    void declare(Keys& keys);
};

/// A finite volume's own element, or those around a node. The unknown is gone once all of them are ablated.
std::span<const std::int32_t> elements_of(const Discretization& tissue, std::size_t unknown);

/// The conducting elements that have one of these unknowns, or lie within about `margin` of one of the `points`; in
/// ascending order.
std::vector<std::int32_t> elements_around(const Discretization& tissue, std::span<const std::int32_t> unknowns,
                                          std::span<const Vec3> points, double margin);

/// Those that the lesions take. Notes a problem for each that takes none.
std::vector<std::int32_t> ablated_elements(const Discretization& tissue, std::span<const LesionKeys> lesions,
                                           Problems& problems);

/// Their length, area or volume.
double measure_of(const Mesh& mesh, std::span<const std::int32_t> elements);

}  // namespace vivace::cardiac

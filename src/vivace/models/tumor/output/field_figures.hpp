#pragma once

#include "vivace/engine/output/frames.hpp"
#include "vivace/models/tumor/output/views.hpp"

namespace vivace::tumor {

/// A field of the frames, and its label with its unit.
struct LabeledField {
    std::string name, label;
};

/// The recorded frames in the plane through a point; nothing if they have none of these fields.
std::optional<Figure> slices_figure(const Frames& frames, ResultsFolder& folder,
                                    const std::vector<LabeledField>& fields, const Domain& grid, const Vec3& center);

/// The surface on which the tumor's `share` has a level, colored by each of the labeled fields; nothing if it has none.
std::optional<Figure> surface_figure(const BoxReader& share, double level, const Named<BoxReader>& fields,
                                     const Domain& grid, double day);

}  // namespace vivace::tumor

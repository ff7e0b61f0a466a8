#pragma once

// Which of a result's values a picture shows, and where. Found once, it serves every field and step.

#include <optional>

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/hdf5/vtkhdf.hpp"

namespace vivace::app::serve {

/// A plane across an axis.
struct Cut {
    int axis = 2;
    double at = 0;

    std::array<int, 2> in_plane() const { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }
    friend bool operator==(const Cut&, const Cut&) = default;
};

struct Sampling {
    /// A pixel or a vertex.
    struct Place {
        std::int64_t cell = -1;  ///< or none, outside the mesh
        std::array<std::int32_t, 4> nodes{};
        std::array<float, 4> weights{1};
    };
    std::variant<Scene, Heatmap> picture;  ///< without layers
    std::vector<Place> places;

    std::vector<float> of(const std::vector<float>& field, FieldInfo::On on) const;
};

/// The surface, or a slice through tetrahedra.
Sampling sample(const Mesh& mesh, const std::optional<Cut>& cut);

/// A coarser lattice of points, or a slice.
Sampling sample(const ImageGrid& image, const std::optional<Cut>& cut);

}  // namespace vivace::app::serve

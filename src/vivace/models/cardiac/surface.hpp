#pragma once

// From values at the unknowns to what people look at.

#include <limits>

#include "vivace/engine/figures.hpp"
#include "vivace/io/vtkhdf.hpp"
#include "vivace/models/cardiac/tissue.hpp"

namespace vivace::cardiac {

/// Values at the unknowns as a field in the user's numbering, with NaN where nothing conducts.
template <class T>
Field on_mesh(const Tissue& tissue, const std::string& name, const char* unit, const std::vector<T>& values) {
    Field field{{name, unit, tissue.scheme() == Scheme::fv ? Field::On::cells : Field::On::points},
                std::vector(tissue.unknown_of().size(), std::numeric_limits<float>::quiet_NaN())};
    for (std::size_t unknown = 0; unknown < values.size(); ++unknown)
        field.values[tissue.ids()[unknown]] = static_cast<float>(values[unknown]);
    return field;
}

/// Such a field's value at a node: for finite volumes the mean, by volume, of the numbers around it.
float at_node(const Tissue& tissue, const std::vector<float>& field, std::size_t node);

/// The outside of the conducting tissue, thinned to what a browser can turn smoothly.
class Surface {
public:
    explicit Surface(const Tissue& tissue);

    /// A field's values at the scene's points.
    std::vector<float> sample(const std::vector<float>& field) const;
    Scene scene(std::vector<Layer> layers) const;

private:
    const Tissue& tissue_;
    std::vector<std::int32_t> nodes_, triangles_;
};

}  // namespace vivace::cardiac

#pragma once

// From values at the unknowns to what people look at.

#include <limits>

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/hdf5/vtkhdf.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// Values at the unknowns as a field in the user's numbering, with NaN where nothing conducts.
template <class T>
Field on_mesh(const Discretization& tissue, const std::string& name, const char* unit, const std::vector<T>& values) {
    Field field{{name, unit, tissue.scheme() == Scheme::fv ? Field::On::cells : Field::On::points},
                std::vector(tissue.unknown_of().size(), std::numeric_limits<float>::quiet_NaN())};
    for (std::size_t unknown = 0; unknown < values.size(); ++unknown)
        field.values[tissue.ids()[unknown]] = static_cast<float>(values[unknown]);
    return field;
}

/// The mean of the numbers among some values, or NaN.
struct KnownMean {
    double sum = 0, weights = 0;
    void add(float value, float weight) {
        if (std::isnan(value)) return;
        sum += double{weight} * value;
        weights += weight;
    }
    float value() const { return static_cast<float>(sum / weights); }
};

/// The outside of the conducting tissue, thinned to what a browser can turn smoothly.
class Surface {
public:
    explicit Surface(const Discretization& tissue);

    /// A field's values at the scene's points: for finite volumes the mean, by volume, of the numbers around each.
    std::vector<float> sample(const BoxReader& field) const;
    Scene scene(std::vector<Layer> layers) const { return {"mm", points_, triangles_, std::move(layers)}; }

private:
    struct Term {
        std::int32_t id, point;
        float weight;
    };
    void add_point(const Discretization& tissue, std::int32_t node);

    std::vector<Vec3> points_;
    std::vector<std::int32_t> triangles_;
    std::vector<Term> terms_;  // by id
};

}  // namespace vivace::cardiac

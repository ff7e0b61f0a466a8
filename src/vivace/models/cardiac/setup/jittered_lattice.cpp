#include "vivace/models/cardiac/setup/jittered_lattice.hpp"

#include <numeric>

#include "vivace/core/random.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"

namespace vivace::cardiac {
namespace {

/// The mean square of an element's edges along each axis of a frame.
Vec3 edge_squares(const Mesh& mesh, std::int32_t element, const Frame& frame) {
    Vec3 squares{};
    for (const std::int32_t from : mesh.element(element)) {
        for (const std::int32_t to : mesh.element(element)) {
            for (int axis = 0; axis < 3; ++axis)
                squares[axis] += square(dot(mesh.points[to] - mesh.points[from], frame.at(axis)));
        }
    }
    return (1.0 / (mesh.corners * (mesh.corners - 1))) * squares;
}

/// The root mean square of the edges along each axis of their frames, over that of an even mesh.
Vec3 stretch_of(const Mesh& mesh, std::span<const std::int32_t> elements, std::span<const Frame> frames) {
    const int dimensions = mesh.corners - 1;
    Vec3 shares{};
    for (std::size_t k = 0; k < elements.size(); ++k) {
        const double size = std::pow(mesh.measure(elements[k]), 2.0 / dimensions);  // which no stretch favors
        shares += (1 / size) * edge_squares(mesh, elements[k], frames[k]);
    }
    shares = (1 / std::reduce(shares.begin(), shares.end())) * shares;
    if (dimensions == 2) shares[1] = shares[2] = 1 - shares[0];  // a curved surface has one direction across
    std::ranges::transform(shares, shares.begin(),
                           [&](double share) { return std::sqrt(dimensions * std::max(share, 0.02)); });
    return shares;
}

/// How askew elements lie. A front that curves across the fibers, V = s^2, has no slope along them, but its linear
/// interpolant has, and the fast conduction along the fibers then leaks across. This is the mean square of that slope,
/// with the stretch taken out and the edge as the unit of length. It is 0 on a lattice that follows the fibers.
double skewness_of(const Mesh& mesh, std::span<const std::int32_t> elements, std::span<const Frame> frames,
                   const Vec3& stretch) {
    double skewness = 0;
    double weight = 0;
    for (std::size_t k = 0; k < elements.size(); ++k) {
        const auto nodes = mesh.element(elements[k]);
        const auto edge = [&](int corner) { return mesh.points[nodes[corner]] - mesh.points[nodes[0]]; };
        const Vec3& along = frames[k][0];
        const Vec3 across = mesh.corners == 4 ? frames[k][1] : cross(normalized(cross(edge(1), edge(2))), along);
        const std::array<Vec3, 4> gradients = shape_gradients(mesh, elements[k]);
        double slope = 0;
        for (int corner = 0; corner < mesh.corners; ++corner) {
            const double s = dot(mesh.points[nodes[corner]] - mesh.centroid(elements[k]), across) / stretch[1];
            slope += square(s) * dot(gradients.at(corner), along) * stretch[0];
        }
        const Vec3 squares = edge_squares(mesh, elements[k], frames[k]);
        const double edge_square = std::reduce(squares.begin(), squares.end());
        const double fullness = mesh.measure(elements[k]) / std::pow(edge_square, (mesh.corners - 1) / 2.0);
        skewness += fullness * square(slope) / edge_square;
        weight += fullness;
    }
    return skewness / weight;
}

/// Moves each node by up to `reach` along each axis, but keeps the bar's shape and crushes no element.
void jitter(Mesh& bar, double reach) {
    const std::vector<Vec3> lattice = bar.points;
    const Bounds bounds = bounds_of(lattice);
    for (std::size_t node = 0; node < lattice.size(); ++node) {
        const auto words = philox<std::uint32_t>(0, {static_cast<std::uint32_t>(node)});
        for (int axis = 0; axis < 3; ++axis) {
            double& x = bar.points[node][axis];
            if (x > bounds.low[axis] && x < bounds.high[axis]) x += reach * (2 * uniform<double>(words[axis]) - 1);
        }
    }
    untangle(bar, lattice, 0.1);
}

}  // namespace

JitteredLattice::JitteredLattice(const Mesh& mesh, std::span<const std::int32_t> elements,
                                 std::span<const Frame> frames)
    : dimensions_(mesh.corners - 1) {
    if (dimensions_ == 1) return;
    constexpr double furthest = 0.6;
    const Vec3 stretch = stretch_of(mesh, elements, frames);
    const double wanted = skewness_of(mesh, elements, frames, stretch);
    reach_ = furthest / 2;
    for (int round = 0; round < 3 && reach_ > 0; ++round) {  // the skewness grows about as the square of the reach
        const Mesh trial = bar(1, 1).mesh;
        std::vector<std::int32_t> all(trial.elements());
        std::iota(all.begin(), all.end(), 0);
        const Frame frame{{{{0, 1, 0}}, {{1, 0, 0}}, {{0, 0, 1}}}};
        const double found = skewness_of(trial, all, std::vector(all.size(), frame), stretch_);
        reach_ = std::min(reach_ * std::sqrt(wanted / found), furthest);
    }
    stretch_ = stretch;
}

Bar JitteredLattice::bar(int axis, double spacing) const {
    // Twice as long as a cut bar, since it is narrow and its jitter is random.
    BarLayout layout = BarLayout::for_spacing(spacing * stretch_[axis]);
    layout.to += layout.length;
    layout.length *= 2;
    std::vector<double> lengths(dimensions_, 4 * spacing);
    lengths[0] = spacing * std::ceil(layout.length / stretch_[axis] / spacing);
    Bar bar{.mesh = generate_box(lengths, spacing), .layout = layout};
    if (dimensions_ == 1) return bar;
    jitter(bar.mesh, reach_ * spacing);
    const int beside = dimensions_ == 2 ? 1 - axis : (axis + 1) % 3;  // the frame's axis that lies along y
    if (beside != (axis + 1) % 3) bar.side = {{0, 0, 1}};
    const Vec3 stretch{{stretch_[axis], stretch_[beside], stretch_[3 - axis - beside]}};
    for (Vec3& point : bar.mesh.points) std::ranges::transform(point, stretch, point.begin(), std::multiplies());
    return bar;
}

}  // namespace vivace::cardiac

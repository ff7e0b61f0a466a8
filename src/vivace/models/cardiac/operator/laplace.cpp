#include "vivace/models/cardiac/operator/laplace.hpp"

#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"

namespace vivace::cardiac {
namespace {

/// One fiber for all, so that a zero among the mesh's own marks no bath.
TissueLayout whole_mesh() { return {.scheme = Scheme::fem, .fiber = Vec3{{1, 0, 0}}, .finds_faces = false}; }

SparseMatrix all_rows(const Discretization& tissue, Device device) {
    std::vector<std::int32_t> unknowns(tissue.unknowns());
    std::iota(unknowns.begin(), unknowns.end(), 0);
    return assemble(tissue, {Vec3{{1, 1, 1}}}, unknowns, {}, device);
}

}  // namespace

Laplace::Laplace(std::shared_ptr<const Mesh> mesh, Device device, Problems& problems)
    : device_(device), tissue_(std::move(mesh), whole_mesh(), device, problems), rows_(all_rows(tissue_, device)) {}

/// Conjugate gradients, preconditioned by the diagonal.
std::vector<double> Laplace::solve(const Nodes& ones, std::initializer_list<const Nodes*> zeros) const {
    const std::size_t size = rows_.size();
    std::vector<double> x(size), residual(size), direction(size), image(size);
    std::vector<double> inverse_diagonal(size);  // 0 where the value is fixed
    for (std::size_t i = 0; i < size; ++i) {
        for (const SparseMatrix::Entry& entry : rows_[i]) inverse_diagonal[i] += entry.value;
        inverse_diagonal[i] = 1 / inverse_diagonal[i];
    }
    const auto fix = [&](const Nodes& nodes, double value) {
        for (const std::int32_t node : nodes) {
            const std::int32_t unknown = tissue_.unknown_of()[node];
            if (unknown >= 0) x[unknown] = value, inverse_diagonal[unknown] = 0;
        }
    };
    for (const Nodes* nodes : zeros) fix(*nodes, 0);
    fix(ones, 1);

    const auto inflow = [&](const std::vector<double>& field, std::size_t i) {
        double sum = 0;
        for (const SparseMatrix::Entry& entry : rows_[i]) sum += entry.value * (field[entry.column] - field[i]);
        return sum;
    };
    double error = parallel_sum(device_, size, [&](std::size_t i) {
        residual[i] = inflow(x, i);
        direction[i] = inverse_diagonal[i] * residual[i];
        return direction[i] * residual[i];
    });
    const double goal = 1e-16 * error;
    for (std::size_t iteration = 0; !(error <= goal); ++iteration) {
        if (iteration > 100 + 2 * size || std::isnan(error))
            throw NumericalError("Laplace's equation for the fibers does not converge on this mesh.");
        const double step = error / parallel_sum(device_, size, [&](std::size_t i) {
                                image[i] = -inflow(direction, i);
                                return direction[i] * image[i];
                            });
        const double before = std::exchange(error, parallel_sum(device_, size, [&](std::size_t i) {
                                                x[i] += step * direction[i];
                                                residual[i] -= step * image[i];
                                                return inverse_diagonal[i] * square(residual[i]);
                                            }));
        const double kept = error / before;
        parallel_for(
            device_, size,
            [&](std::size_t i) { direction[i] = inverse_diagonal[i] * residual[i] + kept * direction[i]; }, 4096);
    }
    std::vector<double> field(tissue_.mesh().points.size());
    for (std::size_t i = 0; i < size; ++i) field[tissue_.ids()[i]] = x[i];
    return field;
}

std::vector<Vec3> Laplace::gradient(const std::vector<double>& field) const {
    const Mesh& mesh = tissue_.mesh();
    std::vector<Vec3> integrals(mesh.elements());
    const auto integrate = [&](std::size_t e) {
        const std::array<Vec3, 4> shapes = shape_gradients(mesh, e);
        for (int k = 0; k < 4; ++k) integrals[e] += field[mesh.element(e)[k]] * shapes[k];
        integrals[e] = mesh.measure(e) * integrals[e];
    };
    parallel_for(device_, integrals.size(), integrate, 4096);
    std::vector<Vec3> gradients(field.size());
    const auto average = [&](std::size_t unknown) {
        const std::int32_t node = tissue_.ids()[unknown];
        for (const std::int32_t e : tissue_.elements_at(node))
            gradients[node] += (0.25 / tissue_.mass()[unknown]) * integrals[e];
    };
    parallel_for(device_, tissue_.unknowns(), average, 4096);
    return gradients;
}

}  // namespace vivace::cardiac

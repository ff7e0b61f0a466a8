#include "vivace/models/cardiac/operator/laplace.hpp"

#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"
#include "vivace/numerics/sparse/sparse_solver.hpp"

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

/// The fixed values move to the right-hand side, which leaves a symmetric positive definite system for the others.
std::vector<double> Laplace::solve(const Nodes& ones, std::initializer_list<const Nodes*> zeros) const {
    constexpr double tolerance = 1e-9;
    std::vector<double> field(mesh().points.size());
    std::vector<std::int32_t> free_index(rows_.size());  // of each unknown; -1 where it is fixed
    const auto fix = [&](const Nodes& nodes, double value) {
        for (const std::int32_t node : nodes) {
            const std::int32_t unknown = tissue_.unknown_of()[node];
            if (unknown < 0) continue;
            field[node] = value;
            free_index[unknown] = -1;
        }
    };
    for (const Nodes* nodes : zeros) fix(*nodes, 0);
    fix(ones, 1);
    std::vector<std::size_t> free;
    for (std::size_t unknown = 0; unknown < rows_.size(); ++unknown) {
        if (free_index[unknown] < 0) continue;
        free_index[unknown] = static_cast<std::int32_t>(free.size());
        free.push_back(unknown);
    }

    std::vector<double> load(free.size());
    const auto assemble_row = [&](std::size_t i, SparseMatrix::Builder& row) {
        double diagonal = 0;
        for (const auto& [column, value] : rows_[free[i]]) {
            diagonal += value;
            if (free_index[column] >= 0) {
                row.add(free_index[column], -value);
            } else {
                load[i] += value * field[tissue_.ids()[column]];
            }
        }
        row.add(static_cast<std::int32_t>(i), diagonal);
    };
    SparseSolver solver({device_, free.size(), assemble_row}, device_);
    const SparseSolver::Solution solution = solver.solve(load, tolerance);
    if (!solution.outcome.converged)
        throw NumericalError("Laplace's equation for the fibers does not converge on this mesh.");
    for (std::size_t i = 0; i < free.size(); ++i) field[tissue_.ids()[free[i]]] = solution.x[i];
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

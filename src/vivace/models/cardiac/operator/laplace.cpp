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
std::vector<std::vector<double>> Laplace::solve(const std::vector<const Nodes*>& walls, std::size_t count) const {
    constexpr double tolerance = 1e-9;
    std::vector<std::int32_t> free_index(rows_.size());  // of each unknown; -1 where it is fixed
    for (const Nodes* wall : walls) {
        for (const std::int32_t node : *wall) {
            if (const std::int32_t unknown = tissue_.unknown_of()[node]; unknown >= 0) free_index[unknown] = -1;
        }
    }
    const std::vector<std::int32_t> free =
        indices_where(device_, rows_.size(), [&](std::size_t unknown) { return free_index[unknown] == 0; });
    parallel_for(
        device_, free.size(), [&](std::size_t i) { free_index[free[i]] = static_cast<std::int32_t>(i); }, light_grain);

    const auto assemble_row = [&](std::size_t i, SparseMatrix::Builder& row) {
        double diagonal = 0;
        for (const auto& [column, value] : rows_[free[i]]) {
            diagonal += value;
            if (free_index[column] >= 0) row.add(free_index[column], -value);
        }
        row.add(static_cast<std::int32_t>(i), diagonal);
    };
    SparseSolver solver({device_, free.size(), assemble_row}, device_);

    std::vector<std::vector<double>> fields;
    for (const Nodes* wall : std::span(walls).first(count)) {
        std::vector<double>& field = fields.emplace_back(mesh().points.size());
        for (const std::int32_t node : *wall) field[node] = tissue_.unknown_of()[node] >= 0 ? 1 : 0;
        const auto load_on = [&](std::size_t i) {
            double load = 0;
            for (const auto& [column, value] : rows_[free[i]])
                load += free_index[column] < 0 ? value * field[tissue_.ids()[column]] : 0;
            return load;
        };
        const SparseSolver::Solution solution = solver.solve(tabulate(device_, free.size(), load_on), tolerance);
        if (!solution.outcome.converged)
            throw NumericalError("Laplace's equation for the fibers does not converge on this mesh.");
        parallel_for(
            device_, free.size(), [&](std::size_t i) { field[tissue_.ids()[free[i]]] = solution.x[i]; }, light_grain);
    }
    return fields;
}

std::vector<Laplace::Sample> Laplace::samples(std::span<const std::vector<double>> fields) const {
    const Mesh& mesh = tissue_.mesh();
    std::vector<Sample> samples(mesh.points.size() * fields.size());
    const auto sample = [&](std::size_t node) __attribute__((flatten)) {
        const std::span own(&samples[node * fields.size()], fields.size());
        for (std::size_t f = 0; f < fields.size(); ++f) own[f].value = fields[f][node];
        for (const std::int32_t e : tissue_.elements_at(node)) {
            const std::array<Vec3, 4> shapes = shape_gradients(mesh, e);
            const double weight = mesh.measure(e) / (4 * tissue_.mass()[tissue_.unknown_of()[node]]);
            for (std::size_t f = 0; f < fields.size(); ++f) {
                Vec3 gradient{};
                for (int k = 0; k < 4; ++k) gradient += fields[f][mesh.element(e)[k]] * shapes[k];
                own[f].gradient += weight * gradient;
            }
        }
    };
    parallel_for(device_, mesh.points.size(), sample, light_grain);
    return samples;
}

}  // namespace vivace::cardiac

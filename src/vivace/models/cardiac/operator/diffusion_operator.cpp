#include "vivace/models/cardiac/operator/diffusion_operator.hpp"

#include <numeric>

namespace vivace::cardiac {

DiffusionOperator operator_on_one_rank(const SparseMatrix& rows, std::span<const double> mass, double dt, int substeps,
                                       Precision precision, const Context& context) {
    Partition whole{.owned = std::vector<std::int32_t>(mass.size()), .owner = {}};
    std::iota(whole.owned.begin(), whole.owned.end(), 0);
    std::vector<double> scale(mass.size());
    std::ranges::transform(mass, scale.begin(), [&](double own) { return dt / substeps / own; });
    const auto in_precision = [&]<class Real>(Real /*zero*/) {
        return DiffusionOperator{
            .matrix = std::make_shared<const DiffusionMatrix<Real>>(rows, scale, whole, context.alone()),
            .safeguards = {.substeps = substeps}};
    };
    return precision == Precision::single ? in_precision(float{}) : in_precision(double{});
}

}  // namespace vivace::cardiac

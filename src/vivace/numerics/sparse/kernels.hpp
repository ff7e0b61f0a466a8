#pragma once

// A row's sum has a fixed order, and sums over rows are exact, so no bit depends on the device or its threads.

#include "vivace/core/exact_sum.hpp"
#include "vivace/device/view.hpp"

namespace vivace {

/// A matrix in compressed sparse rows (CSR).
struct CsrView {
    View<const std::size_t> starts;
    View<const std::int32_t> columns;
    View<const double> values;

    VIVACE_INLINE double row_times(std::size_t row, View<const double> x) const {
        double sum = 0;
        for (std::size_t k = starts[row], end = starts[row + 1]; k < end; ++k) sum += values[k] * x[columns[k]];
        return sum;
    }
};

/// result = addend + weight A x
struct SparseProduct {
    CsrView matrix;
    View<const double> x;
    double weight = 1;
    View<const double> addend = {};  ///< or none
    View<double> result;

    VIVACE_INLINE void operator()(std::size_t row) const {
        const double product = weight * matrix.row_times(row, x);
        result[row] = addend.data() == nullptr ? product : addend[row] + product;
    }
};

/// to = from + S (b - A from), with a diagonal S.
struct JacobiSweep {
    CsrView matrix;
    View<const double> step, b;
    View<const double> from = {};  ///< or none, for zero
    View<double> to;

    VIVACE_INLINE void operator()(std::size_t row) const {
        to[row] = from.data() == nullptr ? step[row] * b[row]
                                         : from[row] + step[row] * (b[row] - matrix.row_times(row, from));
    }
};

struct CombineVectors {
    using Lane = double;
    View<double> target;
    double keep;
    View<const double> other;
    double weight;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        store(target, i, keep * load(target, i) + weight * load(other, i));
    }
};

/// Of two vectors that are each multiplied by `scale`.
struct DotProduct {
    View<const double> a, b;
    double scale;

    VIVACE_INLINE ExactSum operator()(std::size_t i) const { return ExactSum((scale * a[i]) * (scale * b[i])); }
};

/// NaN counts as infinite.
struct LargestMagnitude {
    View<const double> x;

    VIVACE_INLINE Extent operator()(std::size_t i) const {
        return {.low = 0, .high = std::isnan(x[i]) ? HUGE_VAL : std::fabs(x[i])};
    }
};

}  // namespace vivace

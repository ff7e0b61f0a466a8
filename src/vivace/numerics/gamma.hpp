#pragma once

#include "vivace/numerics/arrays.hpp"

namespace vivace {

/// The gamma distribution of unit scale.
class Gamma {
public:
    explicit Gamma(double shape);

    struct At {
        Doubles cdf;
        Doubles next_cdf;  ///< of shape + 1, which is also the share of the mean that lies below x
    };
    /// For x of at least 0, within 1e-12.
    At at(Doubles x) const;

    double quantile(double p) const;

private:
    double shape_;
    double log_factorial_;
};

}  // namespace vivace

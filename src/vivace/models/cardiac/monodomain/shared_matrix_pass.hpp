#pragma once

#include <array>

#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

/// Several kernels like Diffuse, over all rows, on one read of the matrix: a product with several vectors.
/// Each gets the bits that it would alone.
template <class Kernel> struct SharedMatrixPass {
    using Lane = typename Kernel::Lane;
    static constexpr unsigned resident_threads = Kernel::resident_threads;
    static constexpr int most = 4;
    std::array<Kernel, most> kernels;
    int count = 0;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        const auto for_kernels = [&](const auto& visit) {
            VIVACE_UNROLL
            for (int k = 0; k < most; ++k) {
                if (k < count) visit(k);
            }
        };
        std::array<Batch<Lane, N>, most> own{}, total{};
        for_kernels([&](int k) { own[k] = load(kernels[k].from, i); });
        kernels[0].matrix.for_entries(i, [&](const auto& weight, const auto& column) {
            for_kernels(
                [&](int k) { total[k] = multiply_add(weight, gather(kernels[k].from, column) - own[k], total[k]); });
        });
        for_kernels([&](int k) { kernels[k].finish(i, own[k], total[k]); });
    }
};

}  // namespace vivace::cardiac

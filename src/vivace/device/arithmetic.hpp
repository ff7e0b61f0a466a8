#pragma once

// The limit of a kernel that is bound by instructions, as Device::measure_bandwidth() is for one bound by memory.

#include <array>

#include "vivace/device/device.hpp"
#include "vivace/device/view.hpp"

namespace vivace {

/// Operations a second on single-precision numbers, with all the device's threads. A multiply-add counts as one.
double measure_arithmetic(Device device);

struct MultiplyAdds {
    using Lane = float;
    static constexpr int chains = 12;  ///< independent, to hide the latency of each
    static constexpr int length = 2048;
    View<float> values;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> at) const {
        const Batch<float, N> value = load(values, at);
        std::array<Batch<float, N>, chains> sums;
        VIVACE_UNROLL
        for (int chain = 0; chain < chains; ++chain) sums[chain] = value + chain;
        for (int turn = 0; turn < length / 8; ++turn) {
            VIVACE_UNROLL
            for (int link = 0; link < 8; ++link) {
                VIVACE_UNROLL
                for (int chain = 0; chain < chains; ++chain) sums[chain] = multiply_add(sums[chain], 0.5, value);
            }
        }
        VIVACE_UNROLL
        for (int chain = 1; chain < chains; ++chain) sums[0] += sums[chain];
        store(values, at, sums[0] * (0.5 / chains));
    }
};

}  // namespace vivace

#pragma once

// A kernel is a small functor over views, and the launcher owns the loop.
//
//     template <class Real> struct Decay {
//         using Lane = Real;  // run on SIMD batches of this type; without it, the argument is one std::size_t
//         View<Real> level;
//         Real rate;
//         template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
//             store(level, i, load(level, i) * math::exp(Batch<Real, N>(-rate)));
//         }
//     };
//     for_each(device, level.size(), Decay<float>{level.view(), 0.1F});
//
// For CUDA, some .cu file includes launch.cuh and says VIVACE_FOR_EACH(Decay<float>).

#include <algorithm>
#include <vector>

#include "vivace/device/cuda.hpp"
#include "vivace/device/device.hpp"
#include "vivace/device/threads.hpp"
#include "vivace/device/view.hpp"

namespace vivace {

template <class Kernel>
concept BatchKernel = requires {
    typename Kernel::Lane;
};

/// What a reduction's kernel returns for one element. It starts from Term{} and is merged with +=.
template <class Kernel> using TermOf = std::invoke_result_t<Kernel, std::size_t>;

namespace cuda {
template <class Kernel> void for_each(std::size_t first, std::size_t end, const Kernel& kernel);
template <class Kernel> TermOf<Kernel> reduce(std::size_t count, const Kernel& kernel);
}  // namespace cuda

namespace detail {

/// One copy of the loop, whose captures stay in registers since no store can alias them.
template <class Body> auto loop_over(const Body& body) {
    return [&body](std::size_t first, std::size_t end) __attribute__((noinline)) {
        const Body local = body;
        for (std::size_t i = first; i < end; ++i) local(i);
    };
}

}  // namespace detail

/// Calls `body(i)` for i below `count` on the host's threads, with at least `grain` calls for each thread.
/// For set-up and output, on any device. The body must not throw.
template <class Body> void parallel_for(Device device, std::size_t count, const Body& body, std::size_t grain = 1) {
    run_ranges(device.threads(), count, grain, RangeWork(detail::loop_over(body)));
}

/// The same for a loop of every step, which finds its own grain.
template <class Body> void repeated_for(Device device, std::size_t count, const Body& body) {
    thread_local RepeatedLoop loop;
    loop.run(device.threads(), count, RangeWork(detail::loop_over(body)));
}

/// Runs the kernel on the elements from `first` up to `end`. On the CPU the last batch runs whole, into the
/// buffers' padding, so every element sees the same instructions whatever the thread count.
template <class Kernel> void for_each(Device device, std::size_t first, std::size_t end, const Kernel& kernel) {
    if (first >= end) return;
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::for_each(first, end, kernel);
    }
    if constexpr (BatchKernel<Kernel>) {
        constexpr int width = simd_width<typename Kernel::Lane>;
        const auto batch = [ first, kernel ](std::size_t i) __attribute__((flatten)) {
            kernel(Lanes<width>{first + i * width});
        };
        repeated_for(device, (end - first + width - 1) / width, batch);
    } else {
        repeated_for(device, end - first, [first, kernel](std::size_t i) { kernel(first + i); });
    }
}

template <class Kernel> void for_each(Device device, std::size_t count, const Kernel& kernel) {
    for_each(device, 0, count, kernel);
}

/// The sum of `term(i)` on the host's threads, grouped in a way that does not depend on their number.
template <class Term> TermOf<Term> parallel_sum(Device device, std::size_t count, const Term& term) {
    constexpr std::size_t chunk = 4096;
    std::vector<TermOf<Term>> parts((count + chunk - 1) / chunk);
    parallel_for(device, parts.size(), [&](std::size_t part) {
        TermOf<Term> sum{};
        for (std::size_t i = part * chunk, end = std::min(i + chunk, count); i < end; ++i) sum += term(i);
        parts[part] = sum;
    });
    TermOf<Term> total{};
    for (const auto& part : parts) total += part;
    return total;
}

/// The sum of `kernel(i)`. With ExactSum, Extent and integers it has the same bits on any device.
/// For CUDA, some .cu file says VIVACE_REDUCE(Kernel).
template <class Kernel> TermOf<Kernel> reduce(Device device, std::size_t count, const Kernel& kernel) {
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::reduce(count, kernel);
    }
    return parallel_sum(device, count, kernel);
}

}  // namespace vivace

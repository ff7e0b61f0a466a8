#pragma once

// SIMD loops over the host's short arrays of doubles, which have no padding.

#include <algorithm>
#include <span>
#include <vector>

#include "vivace/device/view.hpp"

namespace vivace {

using Doubles = Batch<double, simd_width<double>>;

/// f(first), f(first + 1), ..., where f takes and gives Doubles.
template <class Function> std::vector<double> tabulate(double first, std::size_t count, const Function& f) {
    constexpr int width = simd_width<double>;
    const Doubles lanes = Doubles::from(simd::generate<Doubles::Raw>([](int lane) { return lane; }));
    std::vector<double> values(count + width);
    for (std::size_t i = 0; i < count; i += width)
        store(View(values.data()), Lanes<width>{i}, f(lanes + (first + static_cast<double>(i))));
    values.resize(count);
    return values;
}

/// f of each value, where f takes and gives Doubles.
template <class Function> std::vector<double> mapped(std::span<const double> values, const Function& f) {
    constexpr int width = simd_width<double>;
    std::vector<double> results(values.size() + width, 1.0);
    std::ranges::copy(values, results.begin());
    const View view(results.data());
    for (std::size_t i = 0; i < values.size(); i += width) store(view, Lanes<width>{i}, f(load(view, Lanes<width>{i})));
    results.resize(values.size());
    return results;
}

/// sum += factor * term, as far as `term` goes.
void add_scaled(std::span<double> sum, double factor, std::span<const double> term);

/// A sequence that is zero but for `values`, which begin at index `first`.
struct Band {
    std::ptrdiff_t first = 0;
    std::vector<double> values;

    std::ptrdiff_t end() const { return first + std::ssize(values); }
    double operator[](std::ptrdiff_t i) const { return i >= first && i < end() ? values[i - first] : 0; }
};

/// result[n] = sum over j of kernel[j] signal[n - j], at the cost of the band's width for each n.
/// The result may be the signal.
void convolve(const Band& kernel, std::span<const double> signal, std::span<double> result);

}  // namespace vivace

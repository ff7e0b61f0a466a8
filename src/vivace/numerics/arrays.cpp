#include "vivace/numerics/arrays.hpp"

#include <array>

namespace vivace {
namespace {

constexpr int width = simd_width<double>;
constexpr Lanes<width> start{0};

}  // namespace

void add_scaled(std::span<double> sum, double factor, std::span<const double> term) {
    std::size_t i = 0;
    for (; i + width <= term.size(); i += width)
        store(View(&sum[i]), start, multiply_add(load(View(&term[i]), start), factor, load(View(&sum[i]), start)));
    for (; i < term.size(); ++i) sum[i] = multiply_add(term[i], factor, sum[i]);
}

void convolve(const Band& kernel, std::span<const double> signal, std::span<double> result) {
    constexpr int batches = 4;  // independent sums, to hide the latency of a multiply-add
    constexpr std::ptrdiff_t block = batches * width;
    thread_local std::vector<double> padded;
    padded.assign(signal.size() + 2 * block, 0);
    std::ranges::copy(signal, padded.begin() + block);

    for (std::ptrdiff_t n = 0; n < std::ssize(result); n += block) {
        std::array<Doubles, batches> sums{};
        const std::ptrdiff_t end = std::min(kernel.end(), n + block);
        for (std::ptrdiff_t j = std::max(kernel.first, n - std::ssize(signal) + 1); j < end; ++j) {
            const Doubles weight = kernel.values[j - kernel.first];
            const View<const double> shifted(padded.data() + block + n - j);
            VIVACE_UNROLL
            for (int b = 0; b < batches; ++b) sums[b] = multiply_add(weight, load(shifted + b * width, start), sums[b]);
        }
        std::array<double, block> values;
        VIVACE_UNROLL
        for (int b = 0; b < batches; ++b) store(View(values.data()) + b * width, start, sums[b]);
        std::copy_n(values.begin(), std::min(block, std::ssize(result) - n), result.begin() + n);
    }
}

}  // namespace vivace

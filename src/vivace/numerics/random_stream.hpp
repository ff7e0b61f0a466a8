#pragma once

#include <limits>

#include "vivace/core/random.hpp"

namespace vivace {

/// Philox's draws in a row, for host code that takes an unknown number of them. A stream is named by the seed and
/// three words, so an item of work gets the same one wherever it runs. It also drives Boost.Random's distributions;
/// the standard library's differ from one compiler to the next.
class RandomStream {
public:
    using result_type = std::uint32_t;

    RandomStream(std::uint64_t seed, std::uint32_t purpose, std::uint32_t item = 0, std::uint32_t part = 0)
        : seed_(seed), counter_{0, item, purpose, part} {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

    result_type operator()() {
        if (left_ == 0) {
            words_ = philox(seed_, counter_);
            left_ = words_.size();
            ++counter_[0];
        }
        return words_[--left_];
    }

    /// Strictly between 0 and 1.
    double uniform() { return vivace::uniform<double>((*this)()); }

private:
    std::uint64_t seed_;
    std::array<std::uint32_t, 4> counter_, words_{};
    std::size_t left_ = 0;
};

}  // namespace vivace

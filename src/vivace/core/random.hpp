#pragma once

// Counter-based random numbers: a draw is a pure function of the seed and of what it is for (entity, step,
// purpose), never of a thread or a rank. There is no generator state to save or to split.

#include <array>

#include "vivace/core/scalar.hpp"

namespace vivace {

/// Philox4x32-10 (Salmon et al. 2011). Word is std::uint32_t or a batch of them.
template <class Word> VIVACE_INLINE std::array<Word, 4> philox(std::uint64_t seed, std::array<Word, 4> counter) {
    constexpr std::uint32_t first = 0xD2511F53;
    constexpr std::uint32_t second = 0xCD9E8D57;
    auto low = static_cast<std::uint32_t>(seed);
    auto high = static_cast<std::uint32_t>(seed >> 32);
    VIVACE_UNROLL
    for (int round = 0; round < 10; ++round) {
        counter = {multiply_high(counter[2], second) ^ counter[1] ^ low, counter[2] * second,
                   multiply_high(counter[0], first) ^ counter[3] ^ high, counter[0] * first};
        low += 0x9E3779B9;
        high += 0xBB67AE85;
    }
    return counter;
}

/// One of 2^23 evenly spaced values strictly between 0 and 1, each exact in either precision.
template <class Real, class Word> VIVACE_INLINE Rebind<Word, Real> uniform(const Word& word) {
    return (convert<Real>(convert<std::int32_t>(word >> 9)) + Real(0.5)) * Real(0x1p-23);
}

}  // namespace vivace

#pragma once

// Overdamped Brownian motion of one batch of particles: dx = D F dt + sqrt(2 D dt) xi, and likewise in angle.

#include "vivace/core/random.hpp"
#include "vivace/models/receptors/column.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::receptors {

template <class Real> struct alignas(16) Particle {
    Word<Real> x, y;
    std::uint32_t angle;
    std::int32_t species;
    std::array<Real, 3> kick;  ///< the last step's random numbers, which Leimkuhler-Matthews uses again
    std::int32_t partners;     ///< in the list that is being made, and otherwise 0
};

/// The membrane in fixed point. With walls it is the lower half of a period, and the upper half is its mirror image.
template <class Real> struct Sheet {
    std::array<Real, 2> unit;    ///< in nm
    std::array<Real, 2> per_nm;  ///< its inverse
    Word<Real> mirror;           ///< all ones with walls, or else 0

    template <int N> VIVACE_INLINE Batch<Word<Real>, N> inside(const Batch<Word<Real>, N>& x) const {
        return min(x, x ^ mirror);
    }
    /// In nm.
    template <int N>
    VIVACE_INLINE Batch<Real, N> between(const Batch<Word<Real>, N>& from, const Batch<Word<Real>, N>& to,
                                         int axis) const {
        return signed_value<Real>(to - from) * unit[axis];
    }
    template <class Placed> VIVACE_INLINE Real distance_squared(const Placed& a, const Placed& b) const {
        return square(between<1>(a.x, b.x, 0).raw) + square(between<1>(a.y, b.y, 1).raw);
    }
};

/// A batch with `value(lane)` in each lane.
template <class T, int N, class Value> VIVACE_INLINE Batch<T, N> by_lane(const Value& value) {
    return Batch<T, N>::from(simd::generate<typename Batch<T, N>::Raw>(value));
}

/// xoshiro128++ (Blackman and Vigna 2021), for the few dozen draws between two seedings by Philox.
template <int N> VIVACE_INLINE Batch<std::uint32_t, N> next_word(std::array<Batch<std::uint32_t, N>, 4>& s) {
    const auto rotated = [](const Batch<std::uint32_t, N>& x, int by) { return (x << by) | (x >> (32 - by)); };
    const auto word = rotated(s[0] + s[3], 7) + s[0];
    s = {s[0] ^ s[3] ^ s[1], s[1] ^ s[2] ^ s[0], s[2] ^ s[0] ^ (s[1] << 9), rotated(s[3] ^ s[1], 11)};
    return word;
}

/// One of eight values, picked by the word's lowest bits, whose first five moments are the standard normal's. That is
/// all that a scheme of weak order two sees of its noise, and ten of them cost one random word.
template <int N> VIVACE_INLINE Batch<float, N> matched_normal(const Batch<std::uint32_t, N>& word) {
    return one_of_eight(word, [](const Batch<float, N>& level) {
        const auto even = level - 3.5;
        return even * (even * even * 0.0392988694 + 0.0471360952);
    });
}

template <class Real, int N> struct Walker {
    Batch<Word<Real>, N> x, y;
    Angles<N> angle;
    std::array<Batch<Real, N>, 3> kick;
    std::array<Batch<std::uint32_t, N>, 4> random;
    Batch<std::uint32_t, N> unused_bits;
    Batch<Real, N> spread, twirl;  ///< nm and radians for a kick of 1
};

/// The move that forces cause in one step, in nm and radians.
template <class Real, int N> struct Drift { Batch<Real, N> x, y, angle; };

template <class Real> struct Motion {
    Sheet<Real> sheet;
    Particle<Real>* particles;
    std::uint32_t first_id;  ///< of particles[0], among those of all replicas
    std::uint64_t seed;
    Real memory;  ///< 1 for Leimkuhler-Matthews, which averages two kicks, and 0 for Euler-Maruyama
    // By species:
    Column<Real> mobility, spin;  ///< D dt and Dr dt
    Column<Real> stride;          ///< the longest drift in one step is the sum of a pair's

    template <int N> VIVACE_INLINE Indices<N> species_of(const Indices<N>& ids) const {
        return by_lane<std::int32_t, N>([&](int lane) { return particles[ids[lane]].species; });
    }

    /// The random numbers of the span that begins at `step`. A particle moves in only one level at a time.
    template <int N> VIVACE_INLINE auto draw(const Indices<N>& ids, std::int64_t step) const {
        using Words = Batch<std::uint32_t, N>;
        return philox<Words>(seed, {reinterpret<std::uint32_t>(ids) + first_id, Words(step), ~0U, Words(step >> 32)});
    }

    template <int N>
    VIVACE_INLINE Walker<Real, N> wake(const Indices<N>& ids, const Indices<N>& species, std::int64_t step) const {
        std::array<Word<Real>, N> x, y;
        std::array<std::uint32_t, N> angle;
        std::array<std::array<Real, N>, 3> kick;
        for (int lane = 0; lane < N; ++lane) {
            const Particle<Real>& particle = particles[ids[lane]];
            x[lane] = particle.x;
            y[lane] = particle.y;
            angle[lane] = particle.angle;
            VIVACE_UNROLL
            for (int k = 0; k < 3; ++k) kick[k][lane] = particle.kick[k];
        }
        const auto batch = [](const auto& lanes) { return load(View(lanes.data()), Lanes<N>{0}); };
        const Real variance = memory > 0 ? 0.5 : 2;
        return {batch(x),
                batch(y),
                batch(angle),
                {batch(kick[0]), batch(kick[1]), batch(kick[2])},
                draw(ids, step),
                0,
                sqrt(variance * mobility[species]),
                sqrt(variance * spin[species])};
    }

    template <int N> VIVACE_INLINE void rest(const Walker<Real, N>& walker, const Indices<N>& ids, int lanes) const {
        for (int lane = 0; lane < lanes; ++lane) {
            Particle<Real>& particle = particles[ids[lane]];
            particle.x = walker.x[lane];
            particle.y = walker.y[lane];
            particle.angle = walker.angle[lane];
            particle.kick = {walker.kick[0][lane], walker.kick[1][lane], walker.kick[2][lane]};
            particle.partners = 0;
        }
    }

    /// The fine step of this number in its span.
    template <int N> VIVACE_INLINE void step(Walker<Real, N>& walker, int number, const Drift<Real, N>& drift) const {
        std::array<Batch<Real, N>, 3> kick;
        if constexpr (std::is_same_v<Real, float>) {
            const auto bits = number % 3 == 0 ? next_word(walker.random) : walker.unused_bits;
            kick = {matched_normal(bits), matched_normal(bits >> 3), matched_normal(bits >> 6)};
            walker.unused_bits = bits >> 9;
        } else {
            for (auto& one : kick) one = normal_quantile(uniform<Real>(next_word(walker.random)));
        }
        const auto noise = [&](int k) { return multiply_add(walker.kick[k], memory, kick[k]); };
        walker.x = sheet.inside(walker.x +
                                nearest<Word<Real>>(multiply_add(noise(0), walker.spread, drift.x), sheet.per_nm[0]));
        walker.y = sheet.inside(walker.y +
                                nearest<Word<Real>>(multiply_add(noise(1), walker.spread, drift.y), sheet.per_nm[1]));
        walker.angle += nearest<std::uint32_t>(multiply_add(noise(2), walker.twirl, drift.angle), units_per_radian);
        VIVACE_UNROLL
        for (int k = 0; k < 3; ++k) walker.kick[k].raw = kick[k].raw;
    }

    /// Free motion over any number of steps, which is exactly one Gaussian.
    template <int N>
    VIVACE_INLINE void leap(const Indices<N>& ids, int lanes, std::int64_t first_step, std::int64_t steps) const {
        constexpr Real per_period = sizeof(Real) == 4 ? 0x1p-32 : 0x1p-64;
        const Indices<N> species = species_of(ids);
        const auto words = draw(ids, first_step);
        const auto normal = [&](int k) { return normal_quantile(uniform<Real>(words[k])); };
        const auto spread = sqrt(mobility[species] * (2 * steps));
        const auto dx = wrapped<Word<Real>>(normal(0) * spread * (sheet.per_nm[0] * per_period));
        const auto dy = wrapped<Word<Real>>(normal(1) * spread * (sheet.per_nm[1] * per_period));
        // After a few turns every angle is as likely as any other, and more would only cost digits.
        const auto twirl = min(sqrt(spin[species] * (2 * steps)), 20);
        const auto turn = wrapped<std::uint32_t>(normal(2) * twirl * (0.5 / std::numbers::pi));
        for (int lane = 0; lane < lanes; ++lane) {
            Particle<Real>& particle = particles[ids[lane]];
            particle.x = sheet.template inside<1>(particle.x + dx[lane]).raw;
            particle.y = sheet.template inside<1>(particle.y + dy[lane]).raw;
            particle.angle += turn[lane];
        }
    }
};

}  // namespace vivace::receptors

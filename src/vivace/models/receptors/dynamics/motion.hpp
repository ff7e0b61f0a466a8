#pragma once

// Overdamped Brownian motion of one batch of particles. A step of Leimkuhler and Matthews (2013) is
//
//     x' = x + D F dt + sqrt(2 D dt) (xi + xi_last)/2,    and likewise in angle,
//
// with D in nm^2/us, F in kT/nm, and standard normal numbers xi. It samples equilibrium to second order in dt.
// Euler-Maruyama, which is of first order, has xi in place of the mean.

#include "vivace/core/random.hpp"
#include "vivace/models/receptors/dynamics/column.hpp"
#include "vivace/models/receptors/dynamics/list.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::receptors {

template <class Real> struct alignas(16) Particle {
    Word<Real> x, y;
    std::uint32_t angle;
    std::int32_t species;
    std::array<Real, 3> last_noise;  ///< the last step's random numbers, which Leimkuhler-Matthews uses again
    std::int32_t partners;           ///< in the list that is being made, and otherwise 0
};

/// Where some particles are, or by how much they move.
template <class Real, int N> struct FixedPose {
    Batch<Word<Real>, N> x, y;
    Angles<N> angle;

    VIVACE_INLINE FixedPose operator+(const FixedPose& other) const {
        return {x + other.x, y + other.y, angle + other.angle};
    }
    VIVACE_INLINE FixedPose operator-(const FixedPose& other) const {
        return {x - other.x, y - other.y, angle - other.angle};
    }
};

/// The membrane in fixed point. With walls it is the lower half of a period, and the upper half is its mirror image.
template <class Real> struct SimulationBox {
    std::array<Real, 2> unit;    ///< in nm
    std::array<Real, 2> per_nm;  ///< its inverse
    Word<Real> mirror;           ///< all ones with walls, or else 0

    template <int N> VIVACE_INLINE FixedPose<Real, N> inside(const FixedPose<Real, N>& pose) const {
        return {min(pose.x, pose.x ^ mirror), min(pose.y, pose.y ^ mirror), pose.angle};
    }
    /// From nm and radians.
    template <int N>
    VIVACE_INLINE FixedPose<Real, N> move(const Batch<Real, N>& x, const Batch<Real, N>& y,
                                          const Batch<Real, N>& angle) const {
        return {nearest<Word<Real>>(x, per_nm[0]), nearest<Word<Real>>(y, per_nm[1]),
                nearest<std::uint32_t>(angle, units_per_radian)};
    }
    /// In nm.
    template <int N>
    VIVACE_INLINE Batch<Real, N> between(const Batch<Word<Real>, N>& from, const Batch<Word<Real>, N>& to,
                                         int axis) const {
        return signed_value<Real>(to - from) * unit[axis];
    }
    template <int N>
    VIVACE_INLINE Batch<Real, N> distances_squared(const FixedPose<Real, N>& a, const FixedPose<Real, N>& b) const {
        return square(between(a.x, b.x, 0)) + square(between(a.y, b.y, 1));
    }
    template <class Placed> VIVACE_INLINE Real distance_squared(const Placed& a, const Placed& b) const {
        return square(between<1>(a.x, b.x, 0).raw) + square(between<1>(a.y, b.y, 1).raw);
    }
};

/// xoshiro128++ (Blackman and Vigna 2021), for the few dozen draws between two seedings by Philox.
template <int N> VIVACE_INLINE Batch<std::uint32_t, N> next_word(std::array<Batch<std::uint32_t, N>, 4>& s) {
    const auto rotated = [](const Batch<std::uint32_t, N>& x, int by) { return (x << by) | (x >> (32 - by)); };
    const auto word = rotated(s[0] + s[3], 7) + s[0];
    s = {s[0] ^ s[3] ^ s[1], s[1] ^ s[2] ^ s[0], s[2] ^ s[0] ^ (s[1] << 9), rotated(s[3] ^ s[1], 11)};
    return word;
}

/// One of 2^Bits values, picked by the word's lowest bits. The first five moments are the standard normal's with 3
/// bits, and the first nine with 8. A bond breaks by a run of large random moves, so the steeper its well, the more the
/// tails matter.
template <int Bits, int N> VIVACE_INLINE Batch<float, N> matched_normal(const Batch<std::uint32_t, N>& word) {
    static_assert(Bits == 3 || Bits == 8);
    if constexpr (Bits == 3) {
        return one_of_eight(word, [](const Batch<float, N>& level) {
            const auto even = level - 3.5;
            return even * (even * even * 0.0392988694 + 0.0471360952);
        });
    } else {
        const auto even = signed_value<float>(word & 255) - 127.5;
        const auto room = multiply_add(-even, even, 16413.40886);
        return even * multiply_add(reciprocal(room), 1.469379194, multiply_add(room, -4.478767432e-07, 0.01548199711));
    }
}

/// The random numbers of one span.
template <class Real, int N> struct Noise {
    using Reals = Batch<Real, N>;
    std::array<Batch<std::uint32_t, N>, 4> state;
    Batch<std::uint32_t, N> unused_bits;

    VIVACE_INLINE Reals gaussian() { return normal_quantile(uniform<Real>(next_word(state))); }

    /// Those of the fine step with this number in its span.
    template <int Bits, int Count> VIVACE_INLINE std::array<Reals, Count> next(unsigned step) {
        std::array<Reals, Count> fresh;
        if constexpr (std::is_same_v<Real, float>) {
            constexpr int steps_per_word = 32 / (Bits * Count);
            const auto bits = step % steps_per_word == 0 ? next_word(state) : unused_bits;
            VIVACE_UNROLL
            for (int k = 0; k < Count; ++k) fresh[k] = matched_normal<Bits>(bits >> Bits * k);
            if constexpr (steps_per_word > 1) unused_bits = bits >> Bits * Count;
        } else {
            for (Reals& one : fresh) one = gaussian();
        }
        return fresh;
    }

    /// A step's own numbers, which replace the `last`, plus those last ones if the integrator remembers them.
    template <int Bits, std::size_t Count>
    VIVACE_INLINE std::array<Reals, Count> averaged(std::array<Reals, Count>& last, int step, Real memory) {
        const std::array<Reals, Count> fresh = next<Bits, Count>(step);
        std::array<Reals, Count> sums;
        VIVACE_UNROLL
        for (std::size_t k = 0; k < Count; ++k) {
            sums[k] = multiply_add(last[k], memory, fresh[k]);
            last[k].raw = fresh[k].raw;
        }
        return sums;
    }
};

/// What some particles keep from one span to the next.
template <class Real, int N> struct ParticleState {
    FixedPose<Real, N> pose;
    std::array<Batch<Real, N>, 3> last_noise;
};

template <class Real, int N> struct SteppingParticles : ParticleState<Real, N> {
    Noise<Real, N> noise;
    Batch<Real, N> sigma, rotational_sigma;  ///< nm and radians for a noise of 1
};

template <class Real> struct Motion {
    SimulationBox<Real> box;
    Particle<Real>* particles;
    std::uint32_t first_id;  ///< of particles[0], among those of all replicas
    std::uint64_t seed;
    Real memory;  ///< 1 for Leimkuhler-Matthews, which averages two steps' noise, and 0 for Euler-Maruyama
    // By species:
    Column<Real> mobility, rotational_mobility;  ///< D dt and Dr dt
    Column<Real> max_drift;                      ///< the longest drift in one step is the sum of a pair's

    template <int N> VIVACE_INLINE Indices<N> species_of(const Indices<N>& ids) const {
        return member_of<std::int32_t, offsetof(Particle<Real>, species)>(particles, ids);
    }
    template <int N> VIVACE_INLINE Indices<N> partners_of(const Indices<N>& ids) const {
        return member_of<std::int32_t, offsetof(Particle<Real>, partners)>(particles, ids);
    }
    template <int N> VIVACE_INLINE FixedPose<Real, N> pose_of(const Indices<N>& ids) const {
        return {member_of<Word<Real>, offsetof(Particle<Real>, x)>(particles, ids),
                member_of<Word<Real>, offsetof(Particle<Real>, y)>(particles, ids),
                member_of<std::uint32_t, offsetof(Particle<Real>, angle)>(particles, ids)};
    }

    /// The random numbers of the span that begins at `step`. A particle moves in only one level at a time.
    template <int N> VIVACE_INLINE auto draw(const Indices<N>& ids, std::int64_t step) const {
        using Words = Batch<std::uint32_t, N>;
        return philox<Words>(seed, {reinterpret<std::uint32_t>(ids) + first_id, Words(step), ~0U, Words(step >> 32)});
    }

    /// The move for a noise of 1, given D dt.
    template <int N> VIVACE_INLINE Batch<Real, N> sigma(const Batch<Real, N>& of) const {
        return sqrt(of * (memory > 0 ? Real(0.5) : Real(2)));
    }

    template <int N> VIVACE_INLINE ParticleState<Real, N> read(const Indices<N>& ids) const {
        constexpr std::size_t last_noise = offsetof(Particle<Real>, last_noise);
        return {
            pose_of(ids),
            {member_of<Real, last_noise>(particles, ids), member_of<Real, last_noise + sizeof(Real)>(particles, ids),
             member_of<Real, last_noise + 2 * sizeof(Real)>(particles, ids)}};
    }

    template <int N>
    VIVACE_INLINE void write(const ParticleState<Real, N>& state, const Indices<N>& ids, int lanes) const {
        const FixedPose<Real, N> pose = box.inside(state.pose);
        for (int lane = 0; lane < lanes; ++lane) {
            Particle<Real>& particle = particles[ids[lane]];
            particle.x = pose.x[lane];
            particle.y = pose.y[lane];
            particle.angle = pose.angle[lane];
            particle.last_noise = {state.last_noise[0][lane], state.last_noise[1][lane], state.last_noise[2][lane]};
            particle.partners = 0;
        }
    }

    template <int N>
    VIVACE_INLINE SteppingParticles<Real, N> begin_span(const Indices<N>& ids, std::int64_t step) const {
        const Indices<N> species = species_of(ids);
        return {read(ids), {draw(ids, step), 0}, sigma(mobility[species]), sigma(rotational_mobility[species])};
    }

    /// The random move in the fine step of this number in its span.
    template <int Bits, int N>
    VIVACE_INLINE FixedPose<Real, N> random_move(SteppingParticles<Real, N>& stepping, int step) const {
        const auto noise = stepping.noise.template averaged<Bits>(stepping.last_noise, step, memory);
        return box.move(noise[0] * stepping.sigma, noise[1] * stepping.sigma, noise[2] * stepping.rotational_sigma);
    }

    /// Free motion in fine steps, which only the plain scheme takes.
    template <int Bits, int N>
    VIVACE_INLINE void step_freely(const Indices<N>& ids, int lanes, std::int64_t first_step, int steps) const {
        SteppingParticles<Real, N> stepping = begin_span(ids, first_step);
        for (int step = 0; step < steps; ++step)
            stepping.pose = box.inside(stepping.pose + random_move<Bits>(stepping, step));
        write(stepping, ids, lanes);
    }

    /// Free motion over any number of steps, which is exactly one Gaussian.
    template <int N>
    VIVACE_INLINE void propagate_freely(const Indices<N>& ids, int lanes, std::int64_t first_step,
                                        std::int64_t steps) const {
        constexpr Real per_period = sizeof(Real) == 4 ? 0x1p-32 : 0x1p-64;
        const Indices<N> species = species_of(ids);
        const auto words = draw(ids, first_step);
        const auto normal = [&](int k) { return normal_quantile(uniform<Real>(words[k])); };
        const auto sigma = sqrt(mobility[species] * (2 * steps));
        const auto dx = wrapped<Word<Real>>(normal(0) * sigma * (box.per_nm[0] * per_period));
        const auto dy = wrapped<Word<Real>>(normal(1) * sigma * (box.per_nm[1] * per_period));
        // After a few turns every angle is as likely as any other, and more would only cost digits.
        const auto rotational_sigma = min(sqrt(rotational_mobility[species] * (2 * steps)), 20);
        const auto turn = wrapped<std::uint32_t>(normal(2) * rotational_sigma * (0.5 / std::numbers::pi));
        const FixedPose<Real, N> pose = box.inside(pose_of(ids) + FixedPose<Real, N>{dx, dy, turn});
        for (int lane = 0; lane < lanes; ++lane) {
            Particle<Real>& particle = particles[ids[lane]];
            particle.x = pose.x[lane];
            particle.y = pose.y[lane];
            particle.angle = pose.angle[lane];
        }
    }
};

}  // namespace vivace::receptors

#pragma once

// Most near pairs are isolated pairs, of which neither particle has another partner. With m = D dt, M = m0 + m1 and
// w = m / M, the center w1 x0 + w0 x1 diffuses on its own with m0 m1 / M, and so takes one Gaussian for the span.
// Only the separation takes fine steps, and in polar coordinates, which are what the force laws ask for:
//
//     dr = m1 F1 - m0 F0 + M / r + sqrt(2 M) xi          r d(direction) = -M F_across + sqrt(2 M) xi'
//
// That needs no root, no arc tangent, no memory and no barrier, and four random numbers in place of six.
// m is in nm^2 and F in kT/nm, and M / r is Ito's term of the change of coordinates. The split is textbook; to step by
// it is our own.

#include "vivace/models/receptors/dynamics/fine_span.hpp"

namespace vivace::receptors {

/// Where a pair may be an isolated pair: within a span it cannot reach the pole of its coordinates, another image of
/// itself, or a wall.
template <class Real> struct Clearance {
    Column<Real> nearest_squared;  ///< by pair of species
    Real farthest_squared;
    std::array<Word<Real>, 2> margin;  ///< of the first particle, from the walls

    template <int N>
    VIVACE_INLINE Mask<4, N> admits(const SimulationBox<Real>& box, const FixedPose<Real, N>& a,
                                    const FixedPose<Real, N>& b, const Indices<N>& kinds) const {
        const auto squared = box.distances_squared(a, b);
        const Word<Real> last = box.mirror >> 1;
        return (squared > nearest_squared[kinds]) & (squared < farthest_squared) & (min(a.x, last - a.x) >= margin[0]) &
               (min(a.y, last - a.y) >= margin[1]);
    }
};

/// A batch of them.
template <class Law, int N> class IsolatedPairs {
public:
    using Real = typename Law::Real;
    using Reals = Batch<Real, N>;

    template <class Team> VIVACE_INLINE static void move(const Team& team, const FineSpan<Law>& span, List<Pair> all) {
        in_stages<IsolatedPairs, N>(team, all.batches<N>(), [&](const auto& stage) {
            stage([&](IsolatedPairs& some, int batch) {
                some.begin_span(span, ends_of<N>(all, batch), all.lanes<N>(batch));
            });
            const Real memory = span.motion.memory;
            for (int step = 0; step < span.steps; ++step) {
                stage([&](IsolatedPairs& some, int) { some.orient(span.law); });
                stage([&](IsolatedPairs& some, int) {
                    some.pair_.find_forces(some.forces_, span, some.apart_, some.orientation_);
                });
                stage([&](IsolatedPairs& some, int) { some.step(step, memory); });
            }
            stage([&](IsolatedPairs& some, int batch) {
                some.end_span(span, ends_of<N>(all, batch), all.lanes<N>(batch));
            });
        });
    }

private:
    struct Vector {
        Reals x, y;

        /// The product of complex numbers, which turns this one by the other's direction.
        VIVACE_INLINE Vector turned(const Reals& cosine, const Reals& sine) const {
            return {multiply_add(x, cosine, -y * sine), multiply_add(x, sine, y * cosine)};
        }
    };

    /// The particles as they were when the span began.
    struct Start {
        std::array<ParticleState<Real, N>, 2> ends;
        Vector displacement;  ///< from the first to the second
        Separation<Real, N> apart;
        std::array<Reals, 2> share, root;  ///< w, and its root

        VIVACE_INLINE Start(const Motion<Real>& motion, const std::array<Indices<N>, 2>& ids,
                            const PairConstants<Law, N>& pair)
            : ends{motion.read(ids[0]), motion.read(ids[1])},
              displacement{motion.box.between(ends[0].pose.x, ends[1].pose.x, 0),
                           motion.box.between(ends[0].pose.y, ends[1].pose.y, 1)},
              apart(separation(displacement.x, displacement.y)) {
            VIVACE_UNROLL
            for (int end = 0; end < 2; ++end) {
                share[end] = pair.mobility[end] / max(pair.mobility[0] + pair.mobility[1], 1e-30);
                root[end] = sqrt(share[end]);
            }
        }

        /// The last noise of the center and of the separation, which are as independent as those of the particles.
        VIVACE_INLINE Vector split_noise(int axis) const {
            return Vector{ends[0].last_noise[axis], ends[1].last_noise[axis]}.turned(root[1], -root[0]);
        }
    };

    VIVACE_INLINE void begin_span(const FineSpan<Law>& span, const std::array<Indices<N>, 2>& ids, int lanes) {
        pair_.load(span, ids, lanes);
        const Start start(span.motion, ids, pair_);
        const Vector relative_noise =
            Vector{start.split_noise(0).y, start.split_noise(1).y}.turned(start.apart.x, -start.apart.y);
        apart_ = start.apart;
        angle_ = {start.ends[0].pose.angle, start.ends[1].pose.angle};
        last_noise_ = {relative_noise.x, relative_noise.y, start.ends[0].last_noise[2], start.ends[1].last_noise[2]};
        noise_ = {span.motion.draw(ids[0], span.start), 0};
        sigma_ = span.motion.sigma(pair_.mobility[0] + pair_.mobility[1]);
        VIVACE_UNROLL
        for (int end = 0; end < 2; ++end) {
            rotational_sigma_[end] = span.motion.sigma(pair_.rotational_mobility[end]) * units_per_radian;
            rotational_mobility_[end] = pair_.rotational_mobility[end] * units_per_radian;
        }
        net_force_ = {0, 0};
    }

    VIVACE_INLINE void orient(const Law& law) {
        apart_.inverse = reciprocal(apart_.distance);
        law.orient(orientation_, pair_.constants, apart_, angle_[0], angle_[1]);
    }

    VIVACE_INLINE void step(int number, Real memory) {
        const auto& [along, across, torque] = forces_;
        const auto noise = noise_.template averaged<Law::noise_bits>(last_noise_, number, memory);
        const Reals outward =
            multiply_add(pair_.mobility[0], apart_.inverse - along[0], pair_.mobility[1] * (apart_.inverse + along[1]));
        Reals sideways = noise[1] * sigma_;
        if constexpr (Law::is_gradient) sideways -= (pair_.mobility[0] + pair_.mobility[1]) * across;
        const Reals turn = sideways * apart_.inverse;
        apart_.distance = max(apart_.distance + multiply_add(noise[0], sigma_, outward), sigma_);
        apart_.direction += nearest<std::uint32_t>(turn, units_per_radian);
        VIVACE_UNROLL
        for (int end = 0; end < 2; ++end) {
            angle_[end] += nearest<std::uint32_t>(
                multiply_add(noise[2 + end], rotational_sigma_[end], torque[end] * rotational_mobility_[end]), 1);
        }
        if constexpr (!Law::is_gradient) {
            const Vector sum{net_force_.x + (along[0] + along[1]), net_force_.y};
            net_force_ = sum.turned(multiply_add(turn * -0.5, turn, 1), -turn);
        }
    }

    VIVACE_INLINE void end_span(const FineSpan<Law>& span, const std::array<Indices<N>, 2>& ids, int lanes) {
        const Motion<Real>& motion = span.motion;
        Start start(motion, ids, pair_);
        const auto tilt = tilt_of<Real>(apart_.direction - start.apart.direction);
        const Vector toward = Vector{start.apart.x, start.apart.y}.turned(1 - tilt.versine, tilt.sine);
        const Vector net_force = net_force_.turned(toward.x, toward.y);
        const Vector relative_noise = Vector{last_noise_[0], last_noise_[1]}.turned(toward.x, toward.y);
        const Reals mobility = pair_.mobility[0] * start.share[1];
        const auto last = noise_.template next<Law::noise_bits, 2>(0);
        // Of the center's random numbers, all but the one before the span and the last one count in full.
        const Real others = (1 + motion.memory) * std::sqrt(static_cast<Real>(span.steps - 1));
        const auto move_along = [&](int axis, Reals Vector::*part, auto FixedPose<Real, N>::*coordinate) {
            const Reals noise = start.split_noise(axis).x * motion.memory + noise_.gaussian() * others + last[axis];
            const Reals center = noise * motion.sigma(mobility) + net_force.*part * mobility;
            const Reals stretch = apart_.distance * toward.*part - start.displacement.*part;
            const Real per_nm = motion.box.per_nm[axis];
            start.ends[0].pose.*coordinate += nearest<Word<Real>>(center - start.share[0] * stretch, per_nm);
            start.ends[1].pose.*coordinate += nearest<Word<Real>>(center + start.share[1] * stretch, per_nm);
            const Vector own = Vector{last[axis], relative_noise.*part}.turned(start.root[1], start.root[0]);
            start.ends[0].last_noise[axis] = own.x;
            start.ends[1].last_noise[axis] = own.y;
        };
        move_along(0, &Vector::x, &FixedPose<Real, N>::x);
        move_along(1, &Vector::y, &FixedPose<Real, N>::y);
        VIVACE_UNROLL
        for (int end = 0; end < 2; ++end) {
            start.ends[end].pose.angle = angle_[end];
            start.ends[end].last_noise[2] = last_noise_[2 + end];
            motion.write(start.ends[end], ids[end], lanes);
        }
    }

    PairConstants<Law, N> pair_;
    Reals sigma_;
    std::array<Reals, 2> rotational_sigma_, rotational_mobility_;  ///< in units of angle

    Polar<Real, N> apart_;
    std::array<Angles<N>, 2> angle_;
    Vector net_force_;                 ///< the sum of the forces that were not opposite, seen along the separation
    std::array<Reals, 4> last_noise_;  ///< along, across, and of each angle
    Noise<Real, N> noise_;

    typename PairConstants<Law, N>::Orientation orientation_;
    Forces<Real, N> forces_;
};

}  // namespace vivace::receptors

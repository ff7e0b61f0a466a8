#pragma once

// Pair forces. With d the distance of the centers and R the sum of the radii:
//
//     quadratic (PhysiCell)   v = sqrt(rep_i rep_j) (1 - d/R)^2 - sqrt(adh_i aff_ij adh_j aff_ji) (1 - d/A)^2
//     cortex (BioDynaMo)      F = 2 o - sqrt(o p_i p_j / (p_i + p_j)),  p = r + 1.5,  o = p_i + p_j - d
//     spring                  v = k (R - d)
//
// Each term is rounded to an integer before it is added, so the sum has no order.

#include "vivace/models/agents/nearby.hpp"

namespace vivace::agents {

struct ForceConstants {
    float units;                                       ///< per unit of force; a power of two
    float repulsion, adhesion, per_adhesion_distance;  ///< where all cells are alike
    float stiffness;
    float cutoff;  ///< in ticks
};

/// `Alike` cells differ in their radii alone, so their traits need not be read.
template <Law law, bool Alike> struct Forces {
    using Lane = float;
    World world;
    Nearby nearby;
    View<const float> root_affinity;
    ForceConstants constants;
    std::array<View<float>, 3> force;

    static constexpr float pressure_units = 0x1p20F;
    static constexpr float confluent_pressure = 0.027288820670331F;

    template <int N> using Floats = Batch<float, N>;
    template <int N> using Words = std::array<Batch<std::uint32_t, N>, 4>;

    /// To the nearest integer, and the same for a term and its opposite.
    template <int N> VIVACE_INLINE static Batch<std::int32_t, N> rounded(const Floats<N>& x) {
        const auto half = (reinterpret<std::uint32_t>(x) & 0x80000000U) | reinterpret<std::uint32_t>(0.5F);
        return convert<std::int32_t>(x + reinterpret<float>(half));
    }

    /// Cells at one point part along a direction that is drawn from their ids.
    template <int N>
    VIVACE_INLINE void part(std::size_t first, const std::int32_t* others, const Mask<4, N>& coincide,
                            std::array<Floats<N>, 3>& d) const {
        for (int lane = 0; lane < N; ++lane) {
            if (!coincide[lane]) continue;
            const std::uint64_t a = world.cells.id[first + lane];
            const std::uint64_t b = world.cells.id[others[lane]];
            const Draws pair = Draws{world.seed, std::min(a, b), world.step}.toward(std::max(a, b));
            const Point away = scaled(pair.direction(Purpose::coincidence, world.space.dimensions), a < b ? 1 : -1);
            const auto here = batch_of<float, N>([](int n) { return static_cast<float>(n); }) == lane;
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) d[axis] = select(here, Floats<N>(away[axis]), d[axis]);
        }
    }

    template <int N> VIVACE_INLINE void operator()(Lanes<N> at) const {
        using F = Floats<N>;
        using Integers = Batch<std::int32_t, N>;
        const auto real = [](const auto& bits) { return reinterpret<float>(bits); };
        const Integers rows = batch_of<std::int32_t, N>([](int n) { return n; }) + static_cast<std::int32_t>(at.first);
        std::array<std::int32_t, N> row_list;
        store(View<std::int32_t>(row_list.data()), Lanes<N>{0}, rows);
        const Words<N> body = gather_quads<N>(nearby.bodies, row_list.data());
        Words<N> traits{};
        if constexpr (!Alike) traits = gather_quads<N>(nearby.traits, row_list.data());

        const Integers count = load(nearby.count, at);
        std::array<Integers, 3> sum{0, 0, 0};
        Integers pressure = 0;
        F bound = 0;
        const std::int32_t* others = nearby.entries.data() + Nearby::first_entry(at.first, nearby.width);
        for (int k = 0; any(count > k); ++k, others += Nearby::tile) {
            // A list that has ended holds rows of earlier lists, which are safe to read.
            const Words<N> other = gather_quads<N>(nearby.bodies, others);
            std::array<F, 3> d{ticks_between(body[0], other[0]), ticks_between(body[1], other[1]),
                               ticks_between(body[2], other[2])};
            const auto squared = [&] { return multiply_add(d[0], d[0], multiply_add(d[1], d[1], d[2] * d[2])); };
            auto counts = count > k;
            if (const auto coincide = counts & (squared() == 0); any(coincide)) [[unlikely]]
                part(at.first, others, coincide, d);
            const F distance = sqrt(squared());
            const F radii = max(real(body[3]) + real(other[3]), F(1));
            const F closeness = distance * reciprocal(radii);
            const F overlap = square(max(1 - closeness, F(0)));
            Words<N> other_traits{};
            if constexpr (!Alike) {
                other_traits = gather_quads<N>(nearby.traits, others);
                counts = counts & ((traits[3] | other_traits[3]) < Describe::passive);
            }
            F push;
            if constexpr (law == Law::quadratic && Alike) {
                const F pull = square(max(1 - closeness * constants.per_adhesion_distance, F(0)));
                push = constants.repulsion * overlap - constants.adhesion * pull;
            } else if constexpr (law == Law::quadratic) {
                const F pull =
                    square(max(1 - distance * reciprocal(max(real(traits[2]) + real(other_traits[2]), F(1))), F(0)));
                F adhesion = real(traits[1]) * real(other_traits[1]);
                if (root_affinity.data() != nullptr) {
                    const auto affinity = [&](const Integers& of, const Batch<std::uint32_t, N>& to) {
                        const Integers index = of * world.biology.number.types + reinterpret<std::int32_t>(to & 0xFF);
                        return gather(root_affinity, select(counts, index, Integers(0)));
                    };
                    adhesion *= affinity(rows, other_traits[3]) *
                                affinity(load(View<const std::int32_t>(others), Lanes<N>{0}), traits[3]);
                }
                push = real(traits[0]) * real(other_traits[0]) * overlap - adhesion * pull;
            } else if constexpr (law == Law::cortex) {
                const F p = real(body[3]) * (1 / ticks_per_um) + cortex_thickness;
                const F q = real(other[3]) * (1 / ticks_per_um) + cortex_thickness;
                const F depth = max(p + q - distance * (1 / ticks_per_um), F(0));
                push = select(distance < constants.cutoff, 2 * depth - sqrt(depth * (p * q) * reciprocal(p + q)), F(0));
            } else {
                push = max(radii - distance, F(0)) * (constants.stiffness / ticks_per_um);
            }
            push = select(counts, push * constants.units, F(0));
            bound += abs(push);
            const F along = push * reciprocal(max(distance, F(0.5)));
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) sum[axis] = wrapping_sum(sum[axis], rounded(along * d[axis]));
            pressure += convert<std::int32_t>(select(counts, multiply_add(overlap, F(pressure_units), F(0.5)), F(0)));
        }
        // A sum that may have overflowed becomes NaN, which stops the run.
        const F per_unit = select(bound < 0x1p31F, F(1 / constants.units), F(std::numeric_limits<float>::quiet_NaN()));
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) store(force[axis], at, convert<float>(sum[axis]) * per_unit);
        const F stored =
            convert<float>(reinterpret<std::uint32_t>(pressure)) * (1 / pressure_units / confluent_pressure);
        store(world.cells.pressure, at, stored);
    }

    template <int N>
    VIVACE_INLINE static Batch<std::int32_t, N> wrapping_sum(const Batch<std::int32_t, N>& a,
                                                             const Batch<std::int32_t, N>& b) {
        return reinterpret<std::int32_t>(reinterpret<std::uint32_t>(a) + reinterpret<std::uint32_t>(b));
    }
};

}  // namespace vivace::agents

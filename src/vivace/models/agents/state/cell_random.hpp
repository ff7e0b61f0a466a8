#pragma once

#include "vivace/core/random.hpp"
#include "vivace/models/agents/state/space.hpp"

namespace vivace::agents {

/// The numbers are part of every result: add new ones at the end.
enum class Purpose : std::uint32_t {
    daughter_id,
    placement,
    type_change,
    death,
    cycle,
    division_axis,
    division_ratio,
    turning,
    heading,
    random_step,
    coincidence,
    eating,
    attack,
    attack_end,
    plugin,
    plugin_division
};

/// The random numbers of one cell in one step, from the counter-based generator Philox (Salmon et al. 2011).
struct CellRandom {
    std::uint64_t seed, id;
    std::uint32_t step;

    /// For events between this cell and another.
    VIVACE_INLINE CellRandom toward(std::uint64_t other) const {
        return {seed ^ ((other + 1) * 0x9E3779B97F4A7C15), id, step};
    }

    VIVACE_INLINE std::array<std::uint64_t, 2> bits(Purpose purpose, std::uint32_t draw = 0) const {
        const auto words =
            philox<std::uint32_t>(seed, {static_cast<std::uint32_t>(id), static_cast<std::uint32_t>(id >> 32), step,
                                         static_cast<std::uint32_t>(purpose) << 16 | draw});
        return {std::uint64_t{words[0]} << 32 | words[1], std::uint64_t{words[2]} << 32 | words[3]};
    }

    /// Two numbers from 0 up to, but without, 1.
    VIVACE_INLINE std::array<double, 2> uniforms(Purpose purpose, std::uint32_t draw = 0) const {
        const auto drawn = bits(purpose, draw);
        return {static_cast<double>(drawn[0] >> 11) * 0x1p-53, static_cast<double>(drawn[1] >> 11) * 0x1p-53};
    }

    VIVACE_INLINE bool happens(double probability, Purpose purpose, std::uint32_t draw = 0) const {
        return probability > 0 && uniforms(purpose, draw)[0] < probability;
    }

    /// Between -1 and 1 along each axis.
    VIVACE_INLINE Vec3 in_cube(Purpose purpose, int dimensions, std::uint32_t draw = 0) const {
        const auto xy = uniforms(purpose, 2 * draw);
        return {2 * xy[0] - 1, 2 * xy[1] - 1, dimensions == 3 ? 2 * uniforms(purpose, 2 * draw + 1)[0] - 1 : 0};
    }

    /// On the unit sphere or circle, by the rejection method of Marsaglia (1972), which needs no sine.
    VIVACE_INLINE Vec3 direction(Purpose purpose, int dimensions) const {
        for (std::uint32_t draw = 0;; ++draw) {
            const Vec3 p = in_cube(purpose, 2, draw);
            const double s = p[0] * p[0] + p[1] * p[1];
            if (s >= 1 || s == 0) continue;
            if (dimensions == 2) return direction_of(p);
            const double lift = 2 * std::sqrt(1 - s);
            return {p[0] * lift, p[1] * lift, 1 - 2 * s};
        }
    }
};

}  // namespace vivace::agents

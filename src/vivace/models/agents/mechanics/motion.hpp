#pragma once

// Overdamped motion. A cell's velocity v (um/min) is the sum of its pair terms (forces.hpp), its motility and the push
// of a soft wall. As in PhysiCell (Ghaffarizadeh et al. 2018), it is integrated by the two-step Adams-Bashforth rule,
// and the motility is a biased, persistent random walk, which is drawn anew with the chance dt / persistence:
//
//     x' = x + dt (3/2 v - 1/2 v_before)
//     motility = speed unit(bias e + (1 - bias) xi),   e = unit(sum of response grad c),   xi a random direction
//
// The cortex law takes BioDynaMo's forward Euler step, x' = x + dt F / mass, of at most 3 um. The bounds are ours.

#include "vivace/models/agents/mechanics/neighbor_list.hpp"

namespace vivace::agents {

/// Moves a cell by the forces on it, its own motility and the bounds. `Passive` cells all follow their pair forces
/// and nothing else, which leaves a much smaller kernel.
template <bool Passive> struct Move {
    static constexpr unsigned resident_threads = Passive ? 1024 : 640;

    TissueView tissue;
    Law law;
    double dt;
    bool soft_wall;
    double gradient_floor;
    std::array<View<float>, 3> force;
    View<Body> bodies;
    View<const Body> anchors;
    float max_displacement;  ///< half the skin, in ticks

    /// A persistent random walk, biased up the substances' gradients.
    VIVACE_INLINE Vec3 motility(std::size_t i, const CellType& type, const Vec3& x) const {
        constexpr double faintest = 1e-16;  // of a sum of directions
        const CellRandom random = tissue.random(i);
        const double persistence = tissue.behavior(i, behavior::persistence);
        if (persistence <= dt || random.happens(dt / persistence, Purpose::turning)) {
            const Numbering& number = tissue.biology.number;
            Vec3 chemotaxis_direction{};
            for (int substance = 0; substance < number.substances; ++substance) {
                const int which = number.of(behavior::chemotaxis, substance);
                const double response = type.fixed_chemotaxis
                                            ? tissue.biology.base_of(tissue.cells.status_of(i).type(), which)
                                            : tissue.behavior(i, which);
                if (response == 0) continue;
                const Vec3 gradient = tissue.fields[substance].gradient(tissue.space.voxel_at(x), tissue.space);
                chemotaxis_direction +=
                    response * (type.normalizes_gradients ? direction_of(gradient, gradient_floor) : gradient);
            }
            const double bias = tissue.behavior(i, behavior::bias);
            Vec3 heading =
                bias * direction_of(chemotaxis_direction, type.normalizes_gradients ? faintest : gradient_floor);
            if (bias != 1) heading += (1 - bias) * random.direction(Purpose::heading, tissue.space.dimensions);
            write_vector(tissue.cells.motility, i,
                         tissue.behavior(i, behavior::speed) * direction_of(heading, faintest));
        }
        return read_vector(tissue.cells.motility, i);
    }

    /// Away from the nearest face, within a radius of it.
    VIVACE_INLINE Vec3 wall_push(const Vec3& x, double radius) const {
        Vec3 push{};
        double nearest = radius;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const double gap = face % 2 == 0 ? x[axis] - tissue.space.low[axis] : tissue.space.high[axis] - x[axis];
            if (axis >= tissue.space.dimensions || gap >= nearest) continue;
            nearest = gap;
            push = {};
            push[axis] = (face % 2 == 0 ? 100 : -100) * square(1 - std::max(gap, 0.0) / radius);
        }
        return push;
    }

    VIVACE_INLINE Vec3 adams_bashforth(std::size_t i, Vec3 velocity, const Vec3& before) const {
        if (tissue.space.dimensions == 2) velocity[2] = 0;
        write_vector(tissue.cells.last_velocity, i, velocity);
        return 1.5 * dt * velocity - 0.5 * dt * before;
    }

    VIVACE_INLINE Vec3 displacement(std::size_t i, Status status, const Vec3& x, const Vec3& pushed,
                                    const Vec3& before) const {
        const CellType& type = tissue.biology.types[status.type()];
        Vec3 own{};
        if (type.motile && !status.is_dead()) own = motility(i, type, x);
        if (soft_wall) own += wall_push(x, tissue.cells.radius[i]);
        Vec3 move = dt * own;
        if (law != Law::cortex) {
            if (type.pushes) move = adams_bashforth(i, pushed + own, before);
        } else if (const double strength = norm(pushed); !(strength <= type.adherence)) {
            constexpr double longest_move = 3;
            const double mobility = dt / (type.mass > 0 ? type.mass : type.density * tissue.cells.volume(i));
            move += mobility * pushed;
            if (strength * mobility > longest_move) move = longest_move * direction_of(move);
        }
        if (status.is_dead()) return move;
        const int dimensions = tissue.space.dimensions;
        if (type.step_length > 0)
            move += type.step_length * tissue.random(i).direction(Purpose::random_step, dimensions);
        if (type.step_cube > 0) move += type.step_cube * tissue.random(i).in_cube(Purpose::random_step, dimensions);
        return move;
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        // All loads come before any branch or store, so that a GPU waits for memory once.
        const Space& space = tissue.space;
        const Status status = tissue.cells.status_of(i);
        const Body anchor = anchors[i];
        const Vec3 pushed = read_vector(force, i);
        const Vec3 before = read_vector(tissue.cells.last_velocity, i);
        Vec3 x = tissue.cells.at(i);
        if (!Passive && (status.has(Status::gone) || tissue.behavior(i, behavior::movable) < 0.5)) return;
        Vec3 move = Passive ? adams_bashforth(i, pushed, before) : displacement(i, status, x, pushed, before);
        const double squared_double_step =
            (square(pushed[0]) + square(pushed[1]) + square(pushed[2])) * square(2 * dt * ticks_per_um);
        if (squared_double_step > square(reinterpret<float>(anchor.words[3])) && law != Law::cortex &&
            !status.is_dead())
            TissueView::raise(tissue.counters->step_too_large);
        if (space.dimensions == 2) move[2] = 0;
        if (!(std::fabs(move[0]) + std::fabs(move[1]) + std::fabs(move[2]) < 1e4)) return tissue.report_overflow(i);

        x += move;
        if (!space.holds(x) || space.is_periodic()) {
            x = space.wrapped(x);
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                if (space.bounds == Bounds::wall && axis < space.dimensions)
                    x[axis] = std::min(std::max(x[axis], space.low[axis]), space.high[axis]);
            }
            if (space.bounds == Bounds::absorb) {
                tissue.cells.status[i] |= Status::gone;
                atomic_add(tissue.counters->absorbed, 1);
            }
        }
        tissue.cells.put(i, x);
        update_body(i, x, anchor);
    }

    /// Across a periodic face the body goes on, so that the lists and the ghosts stay good.
    VIVACE_INLINE void update_body(std::size_t i, const Vec3& x, const Body& anchor) const {
        Body body = anchor;
        if constexpr (!Passive) body.words[3] = bodies[i].words[3];  // which a meal may have changed
        float squared_displacement = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            body.words[axis] = ticks_of(x[axis]);
            if (tissue.space.is_periodic()) {
                const std::uint32_t period = ticks_of(tissue.space.side(axis));
                const float apart = 2 * ticks_between(body.words[axis], anchor.words[axis]);
                if (apart > static_cast<float>(period)) body.words[axis] -= period;
                if (apart < -static_cast<float>(period)) body.words[axis] += period;
            }
            squared_displacement += square(ticks_between(body.words[axis], anchor.words[axis]));
        }
        bodies[i] = body;
        if (squared_displacement > square(max_displacement)) TissueView::raise(tissue.counters->lists_expired);
    }
};

}  // namespace vivace::agents

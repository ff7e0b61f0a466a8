#pragma once

#include "vivace/models/agents/mechanics/neighbor_list.hpp"

namespace vivace::agents {

/// Moves a cell by the forces on it, its own motility and the bounds. `Passive` cells all follow their pair forces
/// and nothing else, which leaves a much smaller kernel.
template <bool Passive> struct Move {
    static constexpr unsigned resident_threads = Passive ? 1024 : 640;

    World world;
    Law law;
    double dt;
    bool soft_wall;
    double gradient_floor;
    std::array<View<float>, 3> force;
    View<Body> bodies;
    View<const Body> anchors;
    float max_displacement;  ///< half the skin, in ticks

    /// A persistent random walk, biased up the substances' gradients.
    VIVACE_INLINE Point motility(std::size_t i, const CellType& type, const Point& x) const {
        constexpr double faintest = 1e-16;  // of a sum of directions
        const Draws draws = world.draws(i);
        const double persistence = world.behavior(i, behavior::persistence);
        if (persistence <= dt || draws.happens(dt / persistence, Purpose::turning)) {
            const Numbering& number = world.biology.number;
            Point chemotaxis_direction{};
            for (int substance = 0; substance < number.substances; ++substance) {
                const int which = number.of(behavior::chemotaxis, substance);
                const double response = type.fixed_chemotaxis
                                            ? world.biology.base_of(world.cells.status_of(i).type(), which)
                                            : world.behavior(i, which);
                if (response == 0) continue;
                const Point gradient = world.fields[substance].gradient(world.space.voxel_at(x), world.space);
                chemotaxis_direction = plus(chemotaxis_direction, response,
                                            type.normalizes_gradients ? unit(gradient, gradient_floor) : gradient);
            }
            const double bias = world.behavior(i, behavior::bias);
            Point heading =
                scaled(unit(chemotaxis_direction, type.normalizes_gradients ? faintest : gradient_floor), bias);
            if (bias != 1) heading = plus(heading, 1 - bias, draws.direction(Purpose::heading, world.space.dimensions));
            write_vector(world.cells.motility, i, scaled(unit(heading, faintest), world.behavior(i, behavior::speed)));
        }
        return read_vector(world.cells.motility, i);
    }

    /// Away from the nearest face, within a radius of it.
    VIVACE_INLINE Point wall_push(const Point& x, double radius) const {
        Point push{};
        double nearest = radius;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const double gap = face % 2 == 0 ? x[axis] - world.space.low[axis] : world.space.high[axis] - x[axis];
            if (axis >= world.space.dimensions || gap >= nearest) continue;
            nearest = gap;
            push = {};
            push[axis] = (face % 2 == 0 ? 100 : -100) * square(1 - std::max(gap, 0.0) / radius);
        }
        return push;
    }

    /// Adams and Bashforth's two-step rule.
    VIVACE_INLINE Point adams_bashforth(std::size_t i, Point velocity, const Point& before) const {
        if (world.space.dimensions == 2) velocity[2] = 0;
        write_vector(world.cells.last_velocity, i, velocity);
        return plus(scaled(velocity, 1.5 * dt), -0.5 * dt, before);
    }

    VIVACE_INLINE Point displacement(std::size_t i, Status status, const Point& x, const Point& pushed,
                                     const Point& before) const {
        const CellType& type = world.biology.types[status.type()];
        Point own{};
        if (type.motile && !status.is_dead()) own = motility(i, type, x);
        if (soft_wall) own = plus(own, 1, wall_push(x, world.cells.radius[i]));
        Point move = scaled(own, dt);
        if (law != Law::cortex) {
            if (type.pushes) move = adams_bashforth(i, plus(pushed, 1, own), before);
        } else if (const double strength = length_of(pushed); !(strength <= type.adherence)) {
            constexpr double longest_move = 3;
            const double mobility = dt / (type.mass > 0 ? type.mass : type.density * world.cells.volume(i));
            move = plus(move, mobility, pushed);
            if (strength * mobility > longest_move) move = scaled(unit(move), longest_move);
        }
        if (status.is_dead()) return move;
        const int dimensions = world.space.dimensions;
        if (type.step_length > 0)
            move = plus(move, type.step_length, world.draws(i).direction(Purpose::random_step, dimensions));
        if (type.step_cube > 0)
            move = plus(move, type.step_cube, world.draws(i).in_cube(Purpose::random_step, dimensions));
        return move;
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        // All loads come before any branch or store, so that a GPU waits for memory once.
        const Space& space = world.space;
        const Status status = world.cells.status_of(i);
        const Body anchor = anchors[i];
        const Point pushed = read_vector(force, i);
        const Point before = read_vector(world.cells.last_velocity, i);
        Point x = world.cells.at(i);
        if (!Passive && (status.has(Status::gone) || world.behavior(i, behavior::movable) < 0.5)) return;
        Point move = Passive ? adams_bashforth(i, pushed, before) : displacement(i, status, x, pushed, before);
        const double haste =
            (square(pushed[0]) + square(pushed[1]) + square(pushed[2])) * square(2 * dt * ticks_per_um);
        if (haste > square(reinterpret<float>(anchor.words[3])) && law != Law::cortex && !status.is_dead())
            World::raise(world.tally->step_too_large);
        if (space.dimensions == 2) move[2] = 0;
        if (!(std::fabs(move[0]) + std::fabs(move[1]) + std::fabs(move[2]) < 1e4)) return world.report_broken(i);

        x = plus(x, 1, move);
        if (!space.holds(x) || space.is_periodic()) {
            x = space.wrapped(x);
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                if (space.bounds == Bounds::wall && axis < space.dimensions)
                    x[axis] = std::min(std::max(x[axis], space.low[axis]), space.high[axis]);
            }
            if (space.bounds == Bounds::absorb) {
                world.cells.status[i] |= Status::gone;
                atomic_add(world.tally->absorbed, 1);
            }
        }
        world.cells.put(i, x);
        follow(i, x, anchor);
    }

    /// Across a periodic face the body goes on, so that the lists and the ghosts stay good.
    VIVACE_INLINE void follow(std::size_t i, const Point& x, const Body& anchor) const {
        Body body = anchor;
        float strayed = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            body.words[axis] = ticks_of(x[axis]);
            if (world.space.is_periodic()) {
                const std::uint32_t period = ticks_of(world.space.side(axis));
                const float apart = 2 * ticks_between(body.words[axis], anchor.words[axis]);
                if (apart > static_cast<float>(period)) body.words[axis] -= period;
                if (apart < -static_cast<float>(period)) body.words[axis] += period;
            }
            strayed += square(ticks_between(body.words[axis], anchor.words[axis]));
        }
        bodies[i] = body;
        if (strayed > square(max_displacement)) World::raise(world.tally->strayed);
    }
};

}  // namespace vivace::agents

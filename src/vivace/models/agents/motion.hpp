#pragma once

#include "vivace/models/agents/nearby.hpp"

namespace vivace::agents {

/// Moves a cell by the forces on it, its own motility and the bounds.
struct Move {
    World world;
    Law law;
    double dt;
    bool soft_wall;
    std::array<View<float>, 3> force;
    View<Body> bodies;
    View<const Body> anchors;
    float leash;  ///< half the skin, in ticks

    /// A persistent random walk, biased up the substances' gradients.
    VIVACE_INLINE Point motility(std::size_t i, const CellType& type, const Point& x) const {
        const Draws draws = world.draws(i);
        const double persistence = world.behavior(i, behavior::persistence);
        if (persistence <= dt || draws.happens(dt / persistence, Purpose::turning)) {
            const Numbering& number = world.biology.number;
            Point lure{};
            for (int substance = 0; substance < number.substances; ++substance) {
                const double response = world.behavior(i, number.of(behavior::chemotaxis, substance));
                if (response == 0) continue;
                const Point gradient = world.fields[substance].gradient(world.space.voxel_at(x), world.space);
                lure = plus(lure, response, type.normalizes_gradients ? unit(gradient) : gradient);
            }
            const double bias = world.behavior(i, behavior::bias);
            Point heading = scaled(unit(lure), bias);
            if (bias != 1) heading = plus(heading, 1 - bias, draws.direction(Purpose::heading, world.space.dimensions));
            write_vector(world.cells.motility, i, scaled(unit(heading), world.behavior(i, behavior::speed)));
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

    VIVACE_INLINE Point displacement(std::size_t i, const CellType& type, const Point& x, bool alive) const {
        const CellViews& cells = world.cells;
        const Point pushed = read_vector(force, i);
        Point own{};
        if (type.motile && alive) own = motility(i, type, x);
        if (soft_wall) own = plus(own, 1, wall_push(x, cells.radius[i]));
        if (law == Law::cortex) {
            constexpr double longest_move = 3;
            const double mobility = dt / (type.mass > 0 ? type.mass : type.density * cells.volume(i));
            const double strength = length_of(pushed);
            if (strength <= type.adherence) return scaled(own, dt);
            const Point move = plus(scaled(own, dt), mobility, pushed);
            return strength * mobility > longest_move ? scaled(unit(move), longest_move) : move;
        }
        Point velocity = plus(pushed, 1, own);
        if (!type.pushes) return scaled(velocity, dt);
        if (world.space.dimensions == 2) velocity[2] = 0;
        const Point move = plus(scaled(velocity, 1.5 * dt), -0.5 * dt, read_vector(cells.last_velocity, i));
        write_vector(cells.last_velocity, i, velocity);
        const double squared = square(pushed[0]) + square(pushed[1]) + square(pushed[2]);
        if (squared * square(2 * dt) > square(double{cells.radius[i]}) && alive) World::raise(world.tally->hasty);
        return move;
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Space& space = world.space;
        const Status status = world.cells.status_of(i);
        if (status.has(Status::gone) || world.behavior(i, behavior::movable) < 0.5) return;
        const CellType& type = world.biology.types[status.type()];
        Point x = world.cells.at(i);
        Point move = displacement(i, type, x, !status.is_dead());
        if (type.step_length > 0 && !status.is_dead())
            move = plus(move, type.step_length, world.draws(i).direction(Purpose::random_step, space.dimensions));
        if (type.step_cube > 0 && !status.is_dead())
            move = plus(move, type.step_cube, world.draws(i).in_cube(Purpose::random_step, space.dimensions));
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
        follow(i, x);
    }

    /// Across a periodic face the body goes on, so that the lists and the ghosts stay good.
    VIVACE_INLINE void follow(std::size_t i, const Point& x) const {
        const Body anchor = anchors[i];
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
        if (strayed > square(leash)) World::raise(world.tally->strayed);
    }
};

}  // namespace vivace::agents

#include "vivace/models/cardiac/tuning.hpp"

#include "vivace/core/random.hpp"
#include "vivace/models/cardiac/generate.hpp"
#include "vivace/models/cardiac/solver.hpp"

namespace vivace::cardiac {
namespace {

/// A plane wave's speed depends on the elements' shape too: across the fibers of a lattice that follows them it is
/// far lower than elsewhere. So only a box is tuned on a lattice, and any other mesh on a shaken one.
void shake(Mesh& bar, double reach) {
    const std::vector<Vec3> lattice = bar.points;
    const Bounds bounds = bounds_of(lattice);
    for (std::size_t node = 0; node < lattice.size(); ++node) {
        const auto words = philox<std::uint32_t>(0, {static_cast<std::uint32_t>(node)});
        for (int axis = 0; axis < 3; ++axis) {
            double& x = bar.points[node][axis];
            if (x > bounds.low[axis] && x < bounds.high[axis]) x += reach * (2 * uniform<double>(words[axis]) - 1);
        }
    }
    const auto signed_size = [&](const std::vector<Vec3>& points, std::size_t e) {
        const auto edge = [&](int corner) { return points[bar.element(e)[corner]] - points[bar.element(e)[0]]; };
        return dot(cross(edge(1), edge(2)), bar.corners == 4 ? edge(3) : Vec3{{0, 0, 1}});
    };
    for (bool crushed = true; std::exchange(crushed, false);) {
        for (std::size_t e = 0; e < bar.elements(); ++e) {
            if (signed_size(bar.points, e) / signed_size(lattice, e) > 0.1) continue;
            crushed = true;
            for (const std::int32_t node : bar.element(e)) bar.points[node] += 0.1 * (lattice[node] - bar.points[node]);
        }
    }
}

class Bar {
public:
    Bar(const Tissue& like, const SubstrateKeys& keys, std::size_t region, double dt, Device device)
        : cell_(keys.regions[region].cell), numerics_(keys.numerics), dt_(dt), device_(device.host()) {
        const auto dimensions = static_cast<std::size_t>(like.mesh().corners - 1);
        const bool lattice = keys.mesh.box.has_value();
        const double h = like.mean_edge(region) / generate_box(std::vector(dimensions, 1.0), 1).mean_edge(0);
        paced_ = h * std::ceil(std::max(1.5 / h, 2.0)) * (1 + 1e-6);
        std::vector<double> lengths(dimensions, 4 * h);
        length_ = lengths[0] = h * std::ceil(std::max(10 / h, 24.0));
        mesh_ = generate_box(lengths, h);
        if (!lattice && dimensions > 1) shake(mesh_, 0.36 * h);  // as irregular as Gmsh makes them
        numerics_.diffusion_substeps.reset();
        numerics_.growth_check = false;
    }

    /// With one of the tensor's axes along the bar; 0 if the wave stops, or is far slower than expected.
    double velocity(const Vec3& diffusivity, int axis, double expected, Problems& problems) const {
        SubstrateKeys keys;
        keys.numerics = numerics_;
        keys.regions.emplace_back().diffusivity = {
            {diffusivity[axis], diffusivity[(axis + 1) % 3], diffusivity[(axis + 2) % 3]}};
        keys.mesh.fiber = Vec3{{1, 0, 0}};
        keys.mesh.sheet = Vec3{{0, 1, 0}};
        const Tissue tissue(mesh_, keys, device_, problems);

        Membranes membranes;
        membranes.classes = {{cell_, cell_.initial_state(), {}}};
        membranes.cell_class = tissue.regions();
        membranes.dt = dt_;
        membranes.thresholds.activation = -20;  // which weak cells reach too
        std::vector<std::int32_t> end;
        for (std::int32_t unknown = 0; unknown < std::ssize(tissue.positions()); ++unknown) {
            if (tissue.positions()[unknown][0] <= paced_) end.push_back(unknown);
        }
        add_stimulus(membranes, {60, std::max(2.0, dt_)}, end);
        Log silent;
        const auto solver = make_solver(tissue, numerics_, std::move(membranes), {device_, serial(), silent}).first;
        std::ptrdiff_t waiting = std::ssize(tissue.positions());
        for (double time = 5;; time += length_ / expected / 8) {
            while (solver->steps() < step_at(time, dt_)) solver->advance(time);
            const std::vector<double> times = solver->beat_times(0, false);
            if (const double found = fitted_velocity(tissue, times); found > 0) return found;
            if (std::exchange(waiting, std::ranges::count(times, -1)) == std::ranges::count(times, -1)) break;
        }
        return 0;
    }

private:
    /// By a line through the activation times of the bar's middle; 0 until all of that has one.
    double fitted_velocity(const Tissue& tissue, const std::vector<double>& times) const {
        double w = 0, x = 0, t = 0, xx = 0, xt = 0;
        for (std::size_t i = 0; i < times.size(); ++i) {
            const double at = tissue.positions()[i][0];
            if (at < 0.4 * length_ || at > 0.8 * length_) continue;
            if (times[i] < 0) return 0;
            const double mass = tissue.mass()[i];
            w += mass, x += mass * at, t += mass * times[i], xx += mass * at * at, xt += mass * at * times[i];
        }
        return (w * xx - x * x) / (w * xt - x * t);
    }

    Cell cell_;
    TissueNumerics numerics_;
    double dt_;
    Device device_;
    Mesh mesh_;
    double length_, paced_;
};

}  // namespace

Vec3 tuned_diffusivity(const Tissue& tissue, const SubstrateKeys& keys, std::size_t region, double dt, Device device,
                       Problems& problems) {
    const Velocity& wanted = keys.regions[region].velocity.value();
    const Vec3 target{{wanted.along, wanted.across.value(), wanted.normal.value()}};
    if (tissue.mean_edge(region) < 0.02) {  // the bar would be huge
        problems.add(fmt::format("region[{}].velocity", region),
                     "cannot be tuned at a mean edge of {:.3g} mm. Is mesh.unit right?", tissue.mean_edge(region));
        return target;
    }
    const Bar bar(tissue, keys, region, dt, device);
    const int directions = tissue.mesh().corners - 1;
    Vec3 diffusivity{}, last_diffusivity{}, last_velocity{};
    for (int axis = 0; axis < 3; ++axis) diffusivity[axis] = 0.3 * square(target[axis]);

    for (int round = 0; round < 20; ++round) {
        Vec3 next = diffusivity;
        bool settled = true;
        for (int axis = 0; axis < 3; ++axis) {
            if (axis > 0 && target[axis] == target[axis - 1]) {
                next[axis] = next[axis - 1];
                continue;
            }
            const double velocity =
                axis < directions ? bar.velocity(diffusivity, axis, target[axis], problems) : target[axis];
            settled = settled && std::abs(velocity / target[axis] - 1) < 0.002;
            // On a fine mesh the velocity goes as the square root, and on a coarse one faster.
            const double power =
                std::log(velocity / last_velocity[axis]) / std::log(diffusivity[axis] / last_diffusivity[axis]);
            const double factor =
                std::pow(target[axis] / velocity, 1 / (std::isfinite(power) ? std::clamp(power, 0.5, 4.0) : 0.7));
            next[axis] *= std::clamp(factor, 0.5, 2.0);
            last_velocity[axis] = velocity;
        }
        if (settled) return diffusivity;
        last_diffusivity = std::exchange(diffusivity, next);
    }
    problems.add(fmt::format("region[{}].velocity", region),
                 "cannot be reached at a mean edge of {:.3g} mm: the wave stops, or its cells do not fire. A slow "
                 "wave needs a finer mesh, or finite volumes.",
                 tissue.mean_edge(region));
    return diffusivity;
}

}  // namespace vivace::cardiac

#include "vivace/models/cardiac/setup/tuning.hpp"

#include "vivace/models/cardiac/setup/plane_wave.hpp"

namespace vivace::cardiac {
namespace {

struct Tuning {
    Vec3 diffusivity;
    int substeps = 0;          ///< that it was tuned with; 0 until then
    std::string failure = {};  ///< why a velocity cannot be reached
};

std::string failure_of(int axis, double velocity, double target) {
    if (velocity < target || axis == 0) return "the wave stops, or its cells do not fire";
    return fmt::format("elements that lie askew to the fibers carry the wave across them at {:.2g} mm/ms or more",
                       velocity);
}

Vec3 target_of(const Region& region) { return region.velocity.value().values(); }

/// The secant method on the logarithms, for the three axes side by side.
Tuning tune_from(Vec3 diffusivity, const Vec3& target, const PlaneWaveGauge& gauge) {
    constexpr int most_rounds = 20;
    Vec3 last_diffusivity{}, last_velocity{};
    const Vec3 distinct{{target[0], target[1] == target[0] ? 0 : target[1], target[2] == target[1] ? 0 : target[2]}};
    for (int round = 1;; ++round) {
        const auto readings = gauge.read(diffusivity, distinct);
        Vec3 next = diffusivity;
        Tuning tuning{.diffusivity = diffusivity, .substeps = 1};
        for (int axis = 0; axis < 3; ++axis) {
            if (axis > 0 && distinct[axis] == 0) {
                next[axis] = next[axis - 1];
                continue;
            }
            const auto& reading = readings.at(axis);
            if (!reading) continue;
            const double velocity = reading->velocity;
            tuning.substeps = std::max(tuning.substeps, reading->substeps);
            if (!(std::abs(velocity / target[axis] - 1) < 0.002))
                tuning.failure = failure_of(axis, velocity, target[axis]);
            // On a fine mesh the velocity goes as the square root, and on a coarse one faster.
            const double power =
                std::log(velocity / last_velocity[axis]) / std::log(diffusivity[axis] / last_diffusivity[axis]);
            const double factor =
                std::pow(target[axis] / velocity, 1 / (std::isfinite(power) ? std::clamp(power, 0.5, 4.0) : 0.7));
            next[axis] *= std::clamp(factor, 0.5, 2.0);
            last_velocity[axis] = velocity;
        }
        if (tuning.failure.empty() || round == most_rounds) return tuning;
        last_diffusivity = std::exchange(diffusivity, next);
    }
}

}  // namespace

std::map<std::size_t, Vec3> tuned_diffusivities(const Discretization& tissue, const SubstrateKeys& keys, double dt,
                                                Device device, Problems& problems) {
    const auto key_of = [](std::size_t region) { return fmt::format("region[{}].velocity", region); };
    std::map<std::size_t, Tuning> tunings;
    for (std::size_t region = 0; region < keys.regions.size(); ++region) {
        if (!keys.regions[region].velocity || tissue.mean_edge(region) == 0) continue;
        if (tissue.mean_edge(region) < 0.02) {  // the specimen would be huge
            problems.add(key_of(region), "cannot be tuned at a mean edge of {:.3g} mm. Is mesh.unit right?",
                         tissue.mean_edge(region));
        }
        std::ranges::transform(target_of(keys.regions[region]), tunings[region].diffusivity.begin(),
                               [](double velocity) { return 0.3 * square(velocity); });
    }
    problems.raise();

    // The sub-steps move a velocity by up to 2%, and the stiffest region sets them for all. A second pass tunes the
    // others to that.
    TissueNumerics numerics = keys.numerics;
    numerics.fewest_substeps = numerics.diffusion_substeps.value_or(1);
    for (int pass = 0; pass < 2; ++pass) {
        for (auto& [region, tuning] : tunings) {
            if (tuning.substeps >= numerics.fewest_substeps) continue;
            const PlaneWaveGauge gauge(tissue, keys.regions[region], region, numerics, dt, device);
            tuning = tune_from(tuning.diffusivity, target_of(keys.regions[region]), gauge);
            if (!tuning.failure.empty()) {
                problems.add(key_of(region),
                             "cannot be reached at a mean edge of {:.3g} mm: {}. A slow wave needs a finer mesh{}.",
                             tissue.mean_edge(region), tuning.failure,
                             tissue.scheme() == Scheme::fem && tissue.mesh().corners == 4 ? ", or finite volumes" : "");
            }
            numerics.fewest_substeps = std::max(numerics.fewest_substeps, tuning.substeps);
        }
        problems.raise();
    }
    std::map<std::size_t, Vec3> diffusivities;
    for (const auto& [region, tuning] : tunings) diffusivities[region] = tuning.diffusivity;
    return diffusivities;
}

}  // namespace vivace::cardiac

#include "vivace/models/cardiac/setup/plane_wave.hpp"

#include <numbers>

#include "vivace/core/random.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/setup/jittered_lattice.hpp"

namespace vivace::cardiac {
namespace {

/// A few thousand of the region's elements, from all over it.
std::vector<std::int32_t> sample_of(const Discretization& tissue, std::size_t region) {
    constexpr std::size_t most = 4096;
    std::vector<std::int32_t> all = indices_where(tissue.device(), tissue.mesh().elements(), [&](std::size_t element) {
        return tissue.is_in_region(element, region);
    });
    if (all.size() <= most) return all;
    std::vector<std::int32_t> sample(most);
    const std::size_t stride = all.size() / most;
    for (std::uint32_t k = 0; k < most; ++k)  // unevenly, or it could meet the same element of every voxel
        sample[k] = all[k * all.size() / most + philox<std::uint32_t>(0, {k})[0] % stride];
    return sample;
}

/// The k-th of some that are spread evenly over a sample.
std::int32_t one_of(std::span<const std::int32_t> sample, std::size_t k, std::size_t count) {
    return sample[(2 * k + 1) * sample.size() / (2 * count)];
}

/// The frames in which a wave might run through an element without meeting a wall. On a surface there is one, if the
/// fiber lies in it. In a volume, a direction across the fibers may be any that `turns` about them.
std::vector<Frame> frames_to_try(const Mesh& mesh, std::int32_t element, const Frame& frame, bool turns) {
    if (mesh.corners == 3) {
        const auto edge = [&](int k) {
            return mesh.points[mesh.element(element)[k]] - mesh.points[mesh.element(element)[0]];
        };
        const Vec3 normal = normalized(cross(edge(1), edge(2)));
        const Vec3 across = cross(normal, frame[0]);
        if (norm(across) < 0.5) return {};
        return {{cross(normalized(across), normal), normalized(across), normal}};
    }
    constexpr int angles = 8;
    std::vector<Frame> frames;
    for (int k = 0; k < (turns ? angles : 1); ++k) {
        const double angle = std::numbers::pi * k / angles;
        const Vec3 across = std::cos(angle) * frame[1] + std::sin(angle) * frame[2];
        frames.push_back({frame[0], across, cross(frame[0], across)});
    }
    return frames;
}

/// A few from different places, for a wave along this axis of the frames. Their elements are of the region's size.
std::vector<Bar> cut_bars(const Discretization& tissue, std::span<const std::int32_t> sample,
                          const LocalFrames& local_frames, int axis, bool turns, double mean_edge, double spacing) {
    constexpr std::size_t places = 7;
    const std::size_t enough = tissue.mesh().corners == 4 ? 2 : 4;
    std::vector<Bar> bars;
    for (std::size_t place = 0; place < places && bars.size() < enough; ++place) {
        const std::int32_t element = one_of(sample, (3 * place + 2) % places, places);
        for (const Frame& frame : frames_to_try(tissue.mesh(), element, local_frames.frame_at(element), turns)) {
            std::optional<Bar> bar = cut_bar(tissue, element, frame.at(axis), frame.at((axis + 1) % 3), spacing);
            if (!bar) continue;
            double edges = 0;
            for (std::size_t e = 0; e < bar->mesh.elements(); ++e) edges += bar->mesh.mean_edge(e);
            if (std::abs(edges / static_cast<double>(bar->mesh.elements()) / mean_edge - 1) < 0.3)
                bars.push_back(std::move(*bar));
            break;
        }
    }
    return bars;
}

/// For a specimen whose own fibers stand for this axis.
Diffusivities starting_at(int axis, const Vec3& diffusivity) {
    return {Vec3{{diffusivity[axis], diffusivity[(axis + 1) % 3], diffusivity[(axis + 2) % 3]}}};
}

}  // namespace

PlaneWaveGauge::PlaneWaveGauge(const Discretization& tissue, const Region& keys, std::size_t region,
                               const TissueNumerics& numerics, double dt, Device device)
    : cell_(keys.cell_to_tune()), numerics_(numerics), dt_(dt), device_(device.host()) {
    const int dimensions = tissue.mesh().corners - 1;
    spacing_ = tissue.mean_edge(region) / generate_box(std::vector(dimensions, 1.0), 1).mean_edge(0);
    numerics_.diffusion_substeps.reset();
    numerics_.growth_check = false;
    const Velocity& wanted = keys.velocity.value();
    const std::vector<std::int32_t> sample = sample_of(tissue, region);
    lattice_ = Lattice::find(tissue, sample);
    const LocalFrames local_frames(tissue, wanted, sample, lattice_);
    if (lattice_) {
        constexpr std::size_t most_frames = 6;
        for (std::size_t k = 0; k < most_frames; ++k)
            frames_.push_back(local_frames.frame_at(one_of(sample, k, most_frames)));
        if (std::ranges::count(frames_, frames_[0]) == most_frames) frames_.resize(1);
        return;
    }

    const std::array is_tuned{true, wanted.across != wanted.along, wanted.normal != wanted.across};
    const auto cut_for = [&](int axis) {
        std::vector<int> ways{axis};
        // An isotropic wave may run any way, and some direction across any fiber lies in a wall.
        if (!is_tuned[1] && !is_tuned[2]) ways.push_back(1);
        for (const double scale : {1.0, 0.65}) {  // a short bar of the mesh itself is still better than a stand-in
            for (const int way : ways) {
                std::vector<Bar> bars = cut_bars(tissue, sample, local_frames, way, way == 1 && !is_tuned[2],
                                                 tissue.mean_edge(region), scale * spacing_);
                if (!bars.empty()) return bars;
            }
        }
        return std::vector<Bar>();
    };
    for (int axis = 0; axis < dimensions; ++axis) {
        if (!is_tuned.at(axis)) continue;
        std::vector<Bar>& bars = bars_.at(axis);
        if (dimensions > 1) bars = cut_for(axis);
        if (!bars.empty()) continue;
        std::vector<Frame> frames(sample.size());
        std::ranges::transform(sample, frames.begin(),
                               [&](std::int32_t element) { return local_frames.frame_at(element); });
        bars.push_back(JitteredLattice(tissue.mesh(), sample, frames).bar(axis, spacing_));
    }
}

std::array<std::optional<PlaneWaveGauge::Reading>, 3> PlaneWaveGauge::read(const Vec3& diffusivity,
                                                                           const Vec3& expected) const {
    struct Trial {
        int axis;
        std::size_t place;
        std::optional<Reading> reading = {};
    };
    std::vector<Trial> trials;
    for (int axis = 0; axis < 3; ++axis) {
        const std::size_t places = expected[axis] == 0 ? 0 : lattice_ ? frames_.size() : bars_.at(axis).size();
        for (std::size_t place = 0; place < places; ++place) trials.push_back({axis, place});
    }
    parallel_tasks(device_, trials.size(), [&](std::size_t i) {
        auto& [axis, place, reading] = trials[i];
        reading = lattice_ ? on_lattice(frames_[place], diffusivity, axis, expected[axis])
                           : on_bar(bars_.at(axis)[place], diffusivity, axis, expected[axis]);
    });
    std::erase_if(trials, [](const Trial& trial) { return !trial.reading; });
    std::array<std::optional<Reading>, 3> means;
    for (const auto& [axis, place, reading] : trials) {
        Reading& mean = means.at(axis) ? *means.at(axis) : means.at(axis).emplace();
        mean.velocity += reading->velocity / static_cast<double>(std::ranges::count(trials, axis, &Trial::axis));
        mean.substeps = std::max(mean.substeps, reading->substeps);
    }
    return means;
}

/// With its fibers along `direction`, and its sheets toward `side`.
Discretization PlaneWaveGauge::specimen(const Mesh& mesh, const Vec3& direction, const Vec3& side) const {
    const TissueLayout layout{.scheme = numerics_.scheme.value(), .fiber = direction, .sheet = side};
    const Document no_case("", "specimen");
    Problems problems(no_case);
    return {std::make_shared<Mesh>(mesh), layout, device_, problems};
}

PlaneWaveGauge::Reading PlaneWaveGauge::on_bar(const Bar& bar, const Vec3& diffusivity, int axis,
                                               double expected) const {
    const Discretization tissue = specimen(bar.mesh, {{1, 0, 0}}, bar.side);
    std::vector<double> distance(tissue.unknowns());
    std::ranges::transform(tissue.positions(), distance.begin(), [](const Vec3& at) { return at[0]; });
    Log silent;
    const Context context{device_, serial(), silent};
    const DiffusionOperator diffusion = make_stable_operator(tissue, starting_at(axis, diffusivity), numerics_, dt_,
                                                             numerics_.precision.value(), context);
    const auto solver = make_monodomain(diffusion, paced_at_one_end(distance, bar.layout), context);
    return {velocity_in(*solver, distance, tissue.mass(), bar.layout, expected), diffusion.safeguards.substeps};
}

std::optional<PlaneWaveGauge::Reading> PlaneWaveGauge::on_lattice(const Frame& frame, const Vec3& diffusivity, int axis,
                                                                  double expected) const {
    const Lattice& lattice = lattice_.value();
    const std::optional<Int3> planes = lattice.planes_across(frame.at(axis));
    if (!planes) return {};
    const BarLayout layout =
        BarLayout::for_spacing(std::max(1.5 * spacing_, 0.5));  // a chain is cheap, and may be long
    const Discretization block = specimen(lattice.block(), lattice.wave_vector(*planes), frame.at((axis + 1) % 3));
    const Diffusivities diffusivities = starting_at(axis, diffusivity);
    const Lattice::Chain chain = lattice.fold(block, diffusivities, *planes, layout.length, device_);
    Log silent;
    const Context context{device_, serial(), silent};
    const int substeps = std::max(stable_substeps(block, diffusivities, dt_, context), numerics_.fewest_substeps);
    const DiffusionOperator diffusion =
        operator_on_one_rank(chain.rows, chain.mass, dt_, substeps, numerics_.precision.value(), context);
    const auto solver = make_monodomain(diffusion, paced_at_one_end(chain.distance, layout), context);
    return Reading{velocity_in(*solver, chain.distance, chain.mass, layout, expected), substeps};
}

MonodomainProblem PlaneWaveGauge::paced_at_one_end(std::span<const double> distance, const BarLayout& layout) const {
    MonodomainProblem problem;
    problem.classes = {{.cell = cell_}};
    problem.cell_class.resize(distance.size());
    problem.numerics = numerics_;
    problem.dt = dt_;
    problem.thresholds.activation = weak_activation_voltage;  // one level, which every cell reaches
    problem.place = [](std::size_t) { return "while a velocity was tuned"; };
    std::vector<std::int32_t> end;
    for (std::int32_t unknown = 0; unknown < std::ssize(distance); ++unknown) {
        if (distance[unknown] <= layout.paced) end.push_back(unknown);
    }
    problem.add_stimulus({.amplitude = 60, .duration = std::max(2.0, dt_)}, end);
    return problem;
}

/// By a line through the activation times of the specimen's middle; 0 if the wave stops, or is far slower than
/// expected.
double PlaneWaveGauge::velocity_in(Monodomain& solver, std::span<const double> distance, std::span<const double> mass,
                                   const BarLayout& layout, double expected) const {
    const auto in_middle = [&](std::size_t i) { return distance[i] >= layout.from && distance[i] <= layout.to; };
    std::vector<double> times;
    std::ptrdiff_t waiting = std::ssize(distance);
    for (double time = 5;; time += layout.length / expected / 8) {
        while (solver.steps() < step_at(time, dt_)) solver.advance(time);
        times = solver.maps().activation_times(0);
        bool crossed = true;
        for (std::size_t i = 0; i < times.size(); ++i) crossed = crossed && (times[i] >= 0 || !in_middle(i));
        if (crossed) break;
        if (std::exchange(waiting, std::ranges::count(times, -1)) == std::ranges::count(times, -1)) return 0;
    }
    double w = 0, x = 0, t = 0, xx = 0, xt = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (!in_middle(i)) continue;
        w += mass[i];
        x += mass[i] * distance[i];
        t += mass[i] * times[i];
        xx += mass[i] * distance[i] * distance[i];
        xt += mass[i] * distance[i] * times[i];
    }
    return (w * xx - x * x) / (w * xt - x * t);
}

}  // namespace vivace::cardiac

#include "vivace/models/cardiac/plane_wave.hpp"

#include "vivace/core/random.hpp"
#include "vivace/models/cardiac/generate.hpp"
#include "vivace/models/cardiac/solver.hpp"

namespace vivace::cardiac {
namespace {

/// A few thousand of the region's elements, from all over it.
std::vector<std::int32_t> sample_of(const Tissue& tissue, std::size_t region) {
    constexpr std::size_t most = 4096;
    std::vector<std::int32_t> all;
    for (std::int32_t element = 0; element < std::ssize(tissue.mesh().tags); ++element) {
        if (tissue.is_in_region(element, region)) all.push_back(element);
    }
    if (all.size() <= most) return all;
    std::vector<std::int32_t> sample(most);
    const std::size_t stride = all.size() / most;
    for (std::uint32_t k = 0; k < most; ++k)  // unevenly, or it could meet the same element of every voxel
        sample[k] = all[k * all.size() / most + philox<std::uint32_t>(0, {k})[0] % stride];
    return sample;
}

Vec3 without_part_along(const Vec3& vector, const Vec3& unit) { return vector - dot(vector, unit) * unit; }

/// Picks the directions that a case leaves open: a wave mostly runs where its region is longest.
class Compass {
public:
    /// On a lattice the choice is among its axes.
    Compass(const Tissue& tissue, const Velocity& wanted, std::span<const std::int32_t> sample,
            const std::optional<Lattice>& lattice)
        : tissue_(tissue), wanted_(wanted), lattice_(lattice) {
        constexpr std::size_t most_points = 64;
        Vec3 center{};
        for (const std::int32_t element : sample)
            center += (1.0 / static_cast<double>(sample.size())) * tissue.mesh().centroid(element);
        for (std::size_t k = 0; k < most_points; ++k)
            offsets_.push_back(tissue.mesh().centroid(sample[k * sample.size() / most_points]) - center);
    }

    /// Along the fibers, across them, and normal to both.
    Frame frame_at(std::int32_t element) const {
        const bool isotropic = wanted_.across == wanted_.along && wanted_.normal == wanted_.along;
        std::optional<Vec3> fiber = tissue_.fiber(element);
        if (!fiber || (isotropic && lattice_ && !lattice_->planes_across(*fiber))) fiber = longest_across({});
        const Vec3 along = normalized(*fiber);
        std::optional<Vec3> sheet = wanted_.normal != wanted_.across ? tissue_.sheet(element) : std::nullopt;
        if (!sheet || norm(cross(*sheet, along)) == 0) sheet = longest_across(along);
        const Vec3 across = normalized(without_part_along(*sheet, along));
        return {along, across, cross(along, across)};
    }

private:
    Vec3 longest_across(const Vec3& unit) const {
        const auto reach = [&](const Vec3& direction) {
            const Vec3 rest = without_part_along(direction, unit);
            if (!(norm(rest) > 0.5 * norm(direction))) return -1.0;
            if (!lattice_) return norm(rest);
            Extent span;
            for (const Vec3& offset : offsets_) span += dot(offset, rest) / norm(direction);
            return span.high - span.low;
        };
        const Vec3 longest = std::ranges::max(lattice_ ? lattice_->edges() : std::span(offsets_), {}, reach);
        const Vec3 any_other = std::abs(unit[0]) < 0.7 ? Vec3{{1, 0, 0}} : Vec3{{0, 1, 0}};
        return reach(longest) < 0 ? any_other : longest;
    }

    const Tissue& tissue_;
    const Velocity& wanted_;
    const std::optional<Lattice>& lattice_;
    std::vector<Vec3> offsets_;  // from the region's center
};

}  // namespace

PlaneWaveGauge::PlaneWaveGauge(const Tissue& tissue, const Region& keys, std::size_t region,
                               const TissueNumerics& numerics, double dt, Device device)
    : cell_(keys.cell),
      numerics_(numerics),
      dt_(dt),
      device_(device.host()),
      dimensions_(tissue.mesh().corners - 1),
      spacing_(tissue.mean_edge(region) / generate_box(std::vector(dimensions_, 1.0), 1).mean_edge(0)),
      length_(spacing_ * std::ceil(std::max(10 / spacing_, 24.0))) {
    numerics_.diffusion_substeps.reset();
    numerics_.growth_check = false;
    const std::vector<std::int32_t> sample = sample_of(tissue, region);
    lattice_ = Lattice::find(tissue, sample);
    const Compass compass(tissue, keys.velocity.value(), sample, lattice_);
    const std::size_t count = lattice_ ? 6 : sample.size();  // a lattice takes a run for each
    for (std::size_t k = 0; k < count; ++k)
        frames_.push_back(compass.frame_at(sample[(2 * k + 1) * sample.size() / (2 * count)]));
    if (!lattice_) shaken_.emplace(tissue.mesh(), sample, frames_);
    if (std::ranges::count(frames_, frames_[0]) == std::ssize(frames_)) frames_.resize(1);
}

std::optional<PlaneWaveGauge::Reading> PlaneWaveGauge::read(const Vec3& diffusivity, int axis, double expected) const {
    if (!lattice_) {
        if (axis >= static_cast<int>(dimensions_)) return {};
        return on_bar(diffusivity, axis, expected);
    }
    Reading sum;
    int count = 0;
    for (const Frame& frame : frames_) {
        const std::optional<Int3> planes = lattice_->planes_across(frame.at(axis));
        if (!planes) continue;
        const Reading reading = on_lattice(diffusivity, axis, expected, *planes, frame.at((axis + 1) % 3));
        sum = {sum.velocity + reading.velocity, std::max(sum.substeps, reading.substeps)};
        ++count;
    }
    if (count == 0) return {};
    return Reading{sum.velocity / count, sum.substeps};
}

/// With one of the tensor's axes along `direction`, and the next toward `side`.
Tissue PlaneWaveGauge::specimen(Mesh mesh, const Vec3& diffusivity, int axis, const Vec3& direction,
                                const Vec3& side) const {
    SubstrateKeys keys;
    keys.numerics = numerics_;
    keys.regions.emplace_back().diffusivity = {
        {diffusivity[axis], diffusivity[(axis + 1) % 3], diffusivity[(axis + 2) % 3]}};
    keys.mesh.fiber = direction;
    keys.mesh.sheet = side;
    const Document no_case("", "specimen");
    Problems problems(no_case);
    return {std::move(mesh), keys, device_, problems};
}

PlaneWaveGauge::Reading PlaneWaveGauge::on_bar(const Vec3& diffusivity, int axis, double expected) const {
    const Vec3 side = dimensions_ == 2 && axis == 1 ? Vec3{{0, 0, 1}} : Vec3{{0, 1, 0}};
    const Tissue tissue = specimen(shaken_.value().bar(axis, length_, spacing_), diffusivity, axis, {{1, 0, 0}}, side);

    std::vector<double> distance(tissue.unknowns());
    std::ranges::transform(tissue.positions(), distance.begin(), [](const Vec3& at) { return at[0]; });
    Log silent;
    const auto [solver, safeguards] =
        make_solver(tissue, numerics_, paced_at_one_end(distance), {device_, serial(), silent});
    return {velocity_in(*solver, distance, tissue.mass(), expected), safeguards.substeps};
}

PlaneWaveGauge::Reading PlaneWaveGauge::on_lattice(const Vec3& diffusivity, int axis, double expected,
                                                   const Int3& planes, const Vec3& side) const {
    const Lattice& lattice = lattice_.value();
    const Tissue block = specimen(lattice.block(), diffusivity, axis, lattice.wave_vector(planes), side);
    const Lattice::Chain chain = lattice.fold(block, planes, length_, device_);
    Log silent;
    const Context context{device_, serial(), silent};
    const int substeps = std::max(stable_substeps(block, dt_, context), numerics_.fewest_substeps);
    Membranes membranes = paced_at_one_end(chain.distance);
    membranes.mass = chain.mass;
    const auto solver = make_on_one_rank(chain.rows, substeps, std::move(membranes), context);
    return {velocity_in(*solver, chain.distance, chain.mass, expected), substeps};
}

Membranes PlaneWaveGauge::paced_at_one_end(std::span<const double> distance) const {
    Membranes membranes;
    membranes.classes = {{cell_, cell_.initial_state(), {}}};
    membranes.cell_class.resize(distance.size());
    membranes.numerics = numerics_;
    membranes.dt = dt_;
    membranes.thresholds.activation = weak_activation_voltage;  // one level, which every cell reaches
    membranes.place = [](std::size_t) { return "while a velocity was tuned"; };
    const double paced = spacing_ * std::ceil(std::max(1.5 / spacing_, 2.0)) * (1 + 1e-6);
    std::vector<std::int32_t> end;
    for (std::int32_t unknown = 0; unknown < std::ssize(distance); ++unknown) {
        if (distance[unknown] <= paced) end.push_back(unknown);
    }
    add_stimulus(membranes, {60, std::max(2.0, dt_)}, end);
    return membranes;
}

/// By a line through the activation times of the specimen's middle; 0 if the wave stops, or is far slower than
/// expected.
double PlaneWaveGauge::velocity_in(Monodomain& solver, std::span<const double> distance, std::span<const double> mass,
                                   double expected) const {
    const auto in_middle = [&](std::size_t i) { return distance[i] >= 0.4 * length_ && distance[i] <= 0.8 * length_; };
    std::vector<double> times;
    std::ptrdiff_t waiting = std::ssize(distance);
    for (double time = 5;; time += length_ / expected / 8) {
        while (solver.steps() < step_at(time, dt_)) solver.advance(time);
        times = solver.beat_times(0, false);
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

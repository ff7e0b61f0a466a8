#include "vivace/models/receptors/dynamics/ensemble.hpp"

#include <bit>
#include <functional>
#include <numeric>

#include "vivace/device/team.hpp"
#include "vivace/engine/state/archive.hpp"
#include "vivace/models/receptors/dynamics/advance.hpp"
#include "vivace/models/receptors/dynamics/cluster_counts.hpp"

namespace vivace::receptors {
namespace {

/// A first guess, with room for some bonds. The lists grow when they must.
double expected_pairs(const System& system, const Method& method) {
    const double particles = system.particles();
    const double near = std::min(1.0, pi * square(method.reach(system, method.levels - 1)) / system.membrane.area());
    return particles * (0.25 + 0.6 * (particles - 1) * near);
}

struct LaunchShape {
    Formation formation;
    int groups;
};

LaunchShape on_threads(int threads, int particles, const Ensemble::Options& options) {
    const std::int64_t total = std::int64_t{particles} * options.replicas;
    const auto worth_barriers = static_cast<int>(std::min<std::int64_t>(threads, total / 8192));
    if (options.teaming == Ensemble::Teaming::together) return {{1, threads}, 1};
    if (options.teaming == Ensemble::Teaming::automatic && worth_barriers >= std::max(2 * options.replicas, 2))
        return {{1, worth_barriers}, 1};
    // A group should fill the SIMD lanes and still fit in the cache.
    const int teams = std::clamp(options.replicas, 1, threads);
    const std::int64_t groups_each = std::max<std::int64_t>(total / 4096 / teams, 1);
    return {{teams, 1}, static_cast<int>(std::clamp<std::int64_t>(options.replicas, 1, groups_each * teams))};
}

template <class Kernel> LaunchShape launch_shape(Device device, int particles, const Ensemble::Options& options) {
    if constexpr (cuda::built) {
        if (device.is_gpu()) {
            constexpr int smallest = 128;
            constexpr int largest = Kernel::most_threads;
            const int resident = cuda::resident_threads<Kernel>();
            const bool few_and_large =
                2 * options.replicas * std::int64_t{largest} <= resident && particles > 20 * largest;
            if (options.teaming == Ensemble::Teaming::together ||
                (options.teaming == Ensemble::Teaming::automatic && few_and_large))
                return {{1, resident}, 1};
            const int teams = std::clamp(options.replicas, 1, resident / smallest);
            const auto useful =
                std::min<std::int64_t>(resident / teams, std::int64_t{particles} * options.replicas / teams);
            return {{teams, static_cast<int>(std::bit_floor<unsigned>(std::clamp<int>(useful, smallest, largest)))},
                    teams};
        }
    }
    return on_threads(device.threads(), particles, options);
}

template <class Law> class EnsembleOf final : public Ensemble {
public:
    using Real = typename Law::Real;

    EnsembleOf(const System& system, const Method& method, const Options& options, Device device)
        : device_(device),
          membrane_(system.membrane),
          species_(system.species_of_particles()),
          ids_(options.replicas),
          shape_(launch_shape<Advance<Law>>(device, system.particles(), options)),
          groups_{.replicas = options.replicas,
                  .particles_each = system.particles(),
                  .count = shape_.groups,
                  .teams = shape_.formation.teams},
          columns_(device),
          particles_(device, species_.size() * options.replicas),
          status_(device, 1),
          clocks_(device, groups_.count),
          advance_{.law = Law(system, columns_),
                   .motion = motion_of(system, method, options),
                   .cells = cells_of(system, method)},
          count_clusters_{.law = advance_.law,
                          .box = advance_.motion.box,
                          .particles = advance_.motion.particles,
                          .cells = advance_.cells} {
        std::iota(ids_.begin(), ids_.end(), options.first_replica);
        set_up_advance(system, method);
        set_up_counting(system, options.sizes);
    }

    void place(int replica, std::span<const Pose> poses) override {
        std::vector<Particle<Real>> particles(species_.size());
        for (std::size_t i = 0; i < particles.size(); ++i) {
            const Vec2 point = membrane_.inside(poses[i]);
            particles[i] = {.x = to_word(point.x, 0),
                            .y = to_word(point.y, 1),
                            .angle = static_cast<std::uint32_t>(std::llround(poses[i].angle * units_per_radian)),
                            .species = species_[i],
                            .last_noise = {},
                            .partners = 0};
        }
        particles_.upload(particles, replica * species_.size());
    }

    std::vector<Pose> poses(int replica) const override {
        std::vector<Pose> poses;
        for (const Particle<Real>& particle : particles_.download(replica * species_.size(), species_.size())) {
            poses.push_back({{static_cast<double>(particle.x) * unit(0), static_cast<double>(particle.y) * unit(1)},
                             particle.angle / units_per_radian});
        }
        return poses;
    }

    StepCounters advance(std::int64_t from, std::int64_t to) override {
        clocks_.upload(std::vector(groups_.count, from));
        advance_.end = to;
        for (StepCounters tally;; reserve_pairs(2.0 * advance_.capacity)) {
            status_.zero();
            run_teams(device_, shape_.formation, advance_);
            const auto status = status_.download()[0];
            tally += status.tally;
            if (status.short_of_room == 0) return tally;
        }
    }

    CountLayout layout() const override { return count_clusters_.layout; }

    std::vector<std::int64_t> count() override {
        counts_.zero();
        run_teams(device_, shape_.formation, count_clusters_);
        return counts_.download();
    }

    /// Coordinates are stored as 64-bit fractions, so that a run of either precision can start from the other's.
    void state(Archive& archive) override {
        constexpr int shift = 64 - 8 * sizeof(Word<Real>);
        std::vector<Particle<Real>> particles = particles_.download();
        archive.table("replicas", ids_);
        const auto exchange = [&]<class Stored>(const std::string& name, Stored /*type*/, const auto& member,
                                                int up = 0) {
            std::vector<Stored> values(particles.size());
            const auto scale = static_cast<Stored>(std::uint64_t{1} << up);
            for (std::size_t i = 0; i < values.size(); ++i) values[i] = member(particles[i]) * scale;
            archive.array(name, values, species_.size());
            if (!archive.restoring()) return;
            for (std::size_t i = 0; i < values.size(); ++i) member(particles[i]) = values[i] / scale;
        };
        exchange("x", std::uint64_t{}, std::mem_fn(&Particle<Real>::x), shift);
        exchange("y", std::uint64_t{}, std::mem_fn(&Particle<Real>::y), shift);
        exchange("angle", std::uint32_t{}, std::mem_fn(&Particle<Real>::angle));
        for (int k = 0; k < 3; ++k) {
            exchange(std::array{"kick_x", "kick_y", "kick_angle"}[k], Real{},
                     [k](Particle<Real>& particle) -> Real& { return particle.last_noise[k]; });
        }
        if (archive.restoring()) particles_.upload(particles);
    }

private:
    /// Units along a side.
    double extent() const { return std::ldexp(1.0, 8 * sizeof(Word<Real>) - (membrane_.periodic() ? 0 : 1)); }
    double unit(int axis) const { return membrane_.size[axis] / extent(); }
    Word<Real> to_word(double x, int axis) const {
        return static_cast<Word<Real>>(std::min(x / unit(axis) + 0.5, std::nextafter(extent(), 0.0)));
    }

    Motion<Real> motion_of(const System& system, const Method& method, const Options& options) {
        const auto by_species = [&](double Species::*member, double factor) {
            return columns_.make<Real>(system.kinds(), [&](int s) { return system.species[s].*member * factor; });
        };
        return {.box = {.unit = {Real(unit(0)), Real(unit(1))},
                        .per_nm = {Real(1 / unit(0)), Real(1 / unit(1))},
                        .mirror = membrane_.periodic() ? 0 : ~Word<Real>{0}},
                .particles = particles_.view().data(),
                .first_id = static_cast<std::uint32_t>(options.first_replica * species_.size()),
                .seed = options.seed,
                .memory = Real(method.integrator == Integrator::leimkuhler_matthews ? 1 : 0),
                .mobility = by_species(&Species::diffusion, method.step),
                .rotational_mobility = by_species(&Species::rotational_diffusion, method.step),
                .max_drift = by_species(&Species::radius, 0.1)};
    }

    CellList<Real> cells_of(const System& system, const Method& method) {
        // No more than about eight cells a particle. The margin is for distances in single precision.
        const double side = std::max(method.reach(system, method.levels - 1) * (1 + 1e-5),
                                     std::sqrt(membrane_.area() / (8.0 * system.particles())));
        const auto along = [&](int axis) {
            const auto cells = static_cast<int>(std::min(membrane_.size[axis] / side, 8.0 * system.particles()));
            return cells < 3 ? 1 : cells;
        };
        return {.columns = along(0),
                .rows = along(1),
                .walls = !membrane_.periodic(),
                .groups = groups_,
                .heads = for_teams<std::int32_t>(std::size_t{1} * groups_.most_replicas * along(0) * along(1), fixed_),
                .nexts = for_teams<std::int32_t>(groups_.most_particles(), fixed_)};
    }

    Clearance<Real> clearance_of(const System& system, const Method& method) {
        const int kinds = system.kinds();
        const auto nearest_squared = columns_.make<Real>(kinds * kinds, [&](int row) {
            const int a = row / kinds;
            const int b = row % kinds;
            const double skin = method.reach(system, 0, a, b) - system.cutoff(a, b);
            const bool hard = system.gated || system.stiffness >= 100;  // 25 kT at half the contact distance
            return square(hard ? std::min(skin, system.contact(a, b) / 2) : skin);
        });
        const double reach = method.reach(system, 0);
        const double farthest = std::max(std::ranges::min(membrane_.size) - reach, 0.0);
        const double margin = membrane_.periodic() ? 0 : 2 * reach;
        // The plain scheme has no isolated pairs, and so checks them.
        return {.nearest_squared = nearest_squared,
                .farthest_squared = Real(method.scheme == Scheme::plain ? 0 : square(farthest)),
                .margin = {to_word(margin, 0), to_word(margin, 1)}};
    }

    void set_up_advance(const System& system, const Method& method) {
        const int kinds = advance_.kinds = system.kinds();
        advance_.span = method.span;
        advance_.levels = method.levels;
        advance_.plain = method.scheme == Scheme::plain;
        advance_.reach_squared = columns_.make<Real>((method.levels + 1) * kinds * kinds, [&](int row) {
            const int level = row / (kinds * kinds);
            const int a = row / kinds % kinds;
            const int b = row % kinds;
            return square(level < method.levels ? method.reach(system, level, a, b) : system.cutoff(a, b));
        });
        advance_.clearance = clearance_of(system, method);
        advance_.counters = for_teams<ListCounters>(1, fixed_);
        advance_.members =
            for_teams<std::int32_t>(std::size_t{1} * (method.levels + 2) * groups_.most_particles(), fixed_);
        advance_.before = for_teams<Position<Real>>(groups_.most_particles(), fixed_);
        advance_.status = status_.view().data();
        advance_.clocks = clocks_.view();
        reserve_pairs(16 + expected_pairs(system, method) * groups_.most_replicas);
    }

    void reserve_pairs(double pairs) {
        const std::size_t capacity = advance_.capacity = static_cast<int>(std::min(pairs, 2e9));
        growing_.clear();
        advance_.pairs = for_teams<ListedPair>(capacity * advance_.levels, growing_);
        advance_.fine_pairs = for_teams<Pair>(capacity, growing_);
        const std::size_t members = std::min<std::size_t>(groups_.most_particles(), 2 * capacity);
        const std::size_t bytes = device_.is_gpu() ? ManyBodyGroup<Law, 1>::bytes(members, capacity)
                                                   : ManyBodyGroup<Law, simd_width<Real>>::bytes(members, capacity);
        advance_.many_body_bytes = (bytes + 63) / 64 * 64;
        advance_.many_body = for_teams<std::byte>(advance_.many_body_bytes, growing_);
    }

    void set_up_counting(const System& system, int sizes) {
        const int motifs = static_cast<int>(system.motifs.size());
        const auto by_motif = [&](int Motif::*member) {
            return columns_.make<std::int32_t>(motifs, [&](int m) { return system.motifs[m].*member; });
        };
        count_clusters_.cutoff_squared = square(system.cutoff());
        count_clusters_.chains =
            columns_.make<std::int32_t>(system.kinds(), [&](int s) { return system.species[s].chains; });
        count_clusters_.center = by_motif(&Motif::center);
        count_clusters_.partner = by_motif(&Motif::partner);
        count_clusters_.at_least = by_motif(&Motif::at_least);
        count_clusters_.layout = {.rules = static_cast<int>(system.rules.size()), .motifs = motifs, .sizes = sizes};
        count_clusters_.scratch =
            for_teams<std::int32_t>(std::size_t{1} * groups_.most_particles() * count_clusters_.fields(), fixed_);
        counts_ = Buffer<std::int64_t>(device_, ids_.size() * count_clusters_.layout.width());
        count_clusters_.counts = counts_.view();
    }

    template <class T> View<T> for_teams(std::size_t each, std::vector<Buffer<std::byte>>& owner) {
        owner.emplace_back(device_, each * groups_.teams * sizeof(T));
        return View(reinterpret_cast<T*>(owner.back().view().data()));
    }

    Device device_;
    Membrane membrane_;
    std::vector<int> species_;  ///< of one replica's particles
    std::vector<std::uint64_t> ids_;
    LaunchShape shape_;
    Groups groups_;
    Columns columns_;
    std::vector<Buffer<std::byte>> fixed_, growing_;
    Buffer<Particle<Real>> particles_;
    Buffer<typename Advance<Law>::Status> status_;
    Buffer<std::int64_t> clocks_, counts_;
    Advance<Law> advance_;
    CountClusters<Law> count_clusters_;
};

template <class Real>
std::unique_ptr<Ensemble> ensemble_in(const System& system, const Method& method, const Ensemble::Options& options,
                                      Device device) {
    if (system.gated) return std::make_unique<EnsembleOf<GatedLaw<Real>>>(system, method, options, device);
    return std::make_unique<EnsembleOf<PatchyLaw<Real>>>(system, method, options, device);
}

}  // namespace

std::unique_ptr<Ensemble> Ensemble::make(const System& system, const Method& method, const Options& options,
                                         Device device) {
    return method.precision == Precision::single ? ensemble_in<float>(system, method, options, device)
                                                 : ensemble_in<double>(system, method, options, device);
}

double Ensemble::bytes_needed(const System& system, const Method& method, int replicas) {
    const double wider = method.precision == Precision::single ? 1 : 2;
    const double each_particle = 120 * wider + 56 + 4 * method.levels + 8.0 * static_cast<double>(system.motifs.size());
    const double each_pair = 72 * wider + 8 + 16 * method.levels;
    return replicas * (system.particles() * each_particle + expected_pairs(system, method) * each_pair);
}

}  // namespace vivace::receptors

#include "vivace/models/cardiac/operator/stability.hpp"

#include <numeric>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/random.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"
#include "vivace/models/cardiac/operator/moments.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {
namespace {

constexpr int most_substeps = 1 << 24;
constexpr int most_repair_rounds = 12;

/// A step d is stable if d rho <= 2, where rho is the spectral radius of A/m. By Gershgorin rho is at most the
/// largest G_i/m_i, with G_i the sum of row i's magnitudes. So raising m_i to d G_i/2 tames any sliver.
template <class Real> class Stabilizer {
public:
    Stabilizer(const Discretization& tissue, const Diffusivities& diffusivities, const Partition& partition,
               std::span<const std::uint8_t> halvings, double dt, const Context& context)
        : tissue_(tissue),
          partition_(partition),
          dt_(dt),
          context_(context),
          rows_(assemble(tissue, diffusivities, partition.owned, halvings, context.device)),
          total_mass_(std::accumulate(tissue.mass().begin(), tissue.mass().end(), 0.0)),
          coupling_(rows_.size()) {
        parallel_for(
            context.device, rows_.size(),
            [&](std::size_t row) {
                double diagonal = 0;
                for (const SparseMatrix::Entry& entry : rows_[row]) {
                    coupling_[row] += std::abs(entry.value);
                    diagonal += entry.value;
                }
                coupling_[row] += std::abs(diagonal);
            },
            4096);
    }

    double added_capacity(int substeps) const {
        return sum([&](std::size_t row) { return ExactSum((capacity(row, substeps, true) - mass(row)) / total_mass_); })
            .value();
    }

    /// The most that the floor adds to any one place, as a share of its capacity. A wave averages over the width of
    /// its front, and so does this, by diffusing the shares for as long as a front takes to pass.
    double densest_added_capacity(int substeps) const {
        constexpr double front_time = 0.5;  // ms
        Diffusion<Real> diffusion(build(substeps, true), context_);
        Buffer<Real> shares = diffusion.make_field();
        Buffer<Real> scratch = diffusion.make_field();
        shares.upload(diffusion.template for_rows<Real>([&](std::int32_t unknown) {
            return 1 - mass(row_of(unknown)) / capacity(row_of(unknown), substeps, true);
        }));
        for (std::int64_t step = 0; step < step_at(front_time, dt_); ++step) diffusion.step(shares, scratch, substeps);
        const std::vector<Real> smoothed = shares.download();
        return sum([&](std::size_t row) { return Extent{0, std::abs(smoothed[row])}; }).high;
    }

    /// The fewest for which the floor adds no more than that share.
    int floored_substeps(double allowed) const {
        int enough = 1;
        while (enough < most_substeps && !(added_capacity(enough) < allowed)) enough *= 2;
        for (int stride = enough / 4; stride > 0; stride /= 2) {
            if (added_capacity(enough - stride) < allowed) enough -= stride;
        }
        return enough;
    }

    /// dt rho; or a bound on it, if that is under `harmless`.
    double stiffness(double harmless) const {
        const double bound = dt_ * sum([&](std::size_t row) { return Extent{0, coupling_[row] / mass(row)}; }).high;
        if (bound <= harmless) return bound;
        const int substeps = static_cast<int>(std::min<double>(std::ceil(bound), most_substeps));
        Diffusion<Real> diffusion(build(substeps, false), context_);
        constexpr int stride = 10;
        const double growth = iterate(diffusion, substeps, false, 30, stride, 0).growth;
        return std::pow(growth, 1.0 / stride) * substeps;
    }

    /// No step cures an eigenvalue with a positive real part, and the finite volumes can have one on a bad mesh.
    /// Returns the unknowns, on all ranks, where such a mode is large.
    std::vector<std::int32_t> growing_unknowns(const DiffusionOperator::Matrix<Real>& matrix, int substeps,
                                               bool floored) const {
        Diffusion<Real> diffusion(matrix, context_);
        const auto [growth, mode, extent] = iterate(diffusion, substeps, floored, 40, 100, 1);
        if (growth < 1.001) return {};
        const std::vector<Real> values = mode.download();
        std::vector<std::int32_t> large;
        for (std::size_t row = 0; row < diffusion.rows().size(); ++row) {
            if (!(std::abs(values[row]) <= 0.2 * std::max(-extent.low, extent.high)))
                large.push_back(diffusion.rows().unknowns[row]);
        }
        return all_join(context_.ranks, large);
    }

    DiffusionOperator::Matrix<Real> build(int substeps, bool floored) const {
        std::vector<double> scale(rows_.size());
        for (std::size_t row = 0; row < scale.size(); ++row)
            scale[row] = dt_ / substeps / capacity(row, substeps, floored);
        return std::make_shared<DiffusionMatrix<Real>>(rows_, scale, partition_, context_);
    }

private:
    struct Iterated {
        double growth = 0;  ///< of the norm, in the last round
        Buffer<Real> field;
        Extent extent;
    };

    std::size_t row_of(std::int32_t unknown) const {
        return std::ranges::lower_bound(partition_.owned, unknown) - partition_.owned.begin();
    }
    double mass(std::size_t row) const { return tissue_.mass()[partition_.owned[row]]; }
    double capacity(std::size_t row, int substeps, bool floored) const {
        return std::max(mass(row), floored ? dt_ / substeps * coupling_[row] / 2 : 0);
    }
    template <class Term> auto sum(const Term& term) const {
        return all_sum(context_.ranks, parallel_sum(context_.device, rows_.size(), term));
    }

    /// Power iteration from a fixed pseudo-random field, which is brought to mean 0 and norm 1 before each round.
    Iterated iterate(Diffusion<Real>& diffusion, int substeps, bool floored, int rounds, int steps, Real keep) const {
        const double total = total_mass_ * (1 + (floored ? added_capacity(substeps) : 0));
        std::vector<Real> noise(diffusion.rows().size());
        std::vector<double> shares(diffusion.rows().size());
        parallel_for(
            context_.device, noise.size(),
            [&](std::size_t row) {
                const std::int32_t unknown = diffusion.rows().unknowns[row];
                noise[row] =
                    uniform<Real>(philox<std::uint32_t>(0, {static_cast<std::uint32_t>(tissue_.ids()[unknown])})[0]);
                shares[row] = capacity(row_of(unknown), substeps, floored) / total;
            },
            4096);
        const Buffer<double> share(context_.device, shares);
        Buffer<Real> scratch = diffusion.make_field();
        Iterated result{0, diffusion.make_field(), {}};
        result.field.upload(noise);
        for (int round = 0;; ++round) {
            const Moments moments =
                all_sum(context_.ranks, reduce(context_.device, diffusion.rows().size(),
                                               MomentsOf<Real>{.x = result.field.view(), .share = share.view()}));
            result.growth = std::sqrt(std::max(moments.mean_square.value() - square(moments.mean.value()), 0.0));
            result.extent = moments.extent;
            // On a tiny mesh one round leaves nothing but rounding; a wild mode overflows the sums.
            if (round == rounds || !(result.growth > (keep == 0 ? 0 : 1e-6))) return result;
            for_each(context_.device, diffusion.rows().size(),
                     Standardize<Real>{.x = result.field.view(),
                                       .mean = static_cast<Real>(moments.mean.value()),
                                       .scale = static_cast<Real>(1 / result.growth)});
            diffusion.step(result.field, scratch, steps, keep);
        }
    }

    const Discretization& tissue_;
    const Partition& partition_;
    double dt_;
    const Context& context_;
    SparseMatrix rows_;
    double total_mass_;
    std::vector<double> coupling_;  // G
};

constexpr double stability_margin = 1.8;

int substeps_for(double stiffness) {
    return static_cast<int>(std::clamp<double>(std::ceil(stiffness / stability_margin), 1, most_substeps));
}

struct Stepping {
    int substeps;
    bool floored;
};

/// The sub-steps that are stable as the mesh is; or fewer with the capacity floor, if that changes the effective
/// diffusivity nowhere by more than the share that numerics.capacity_floor allows. It can do so in two ways: by the
/// added capacity, and by Euler's error, which is about sigma d / 2 for a sub-step d in a foot that grows as
/// exp(sigma t).
template <class Real>
Stepping choose_stepping(const Stabilizer<Real>& stabilizer, const DiffusionNumerics& numerics, double dt) {
    constexpr double foot_rate = 5.3;  // sigma in 1/ms, as measured on a fine cable of TP06
    const double allowed = numerics.capacity_floor.value();
    const std::optional<int> given = numerics.diffusion_substeps;
    const double stiffness = stabilizer.stiffness(stability_margin * given.value_or(1));
    const int stable = std::max(substeps_for(stiffness), numerics.fewest_substeps);
    if (given) {
        if (stiffness <= 2.0 * *given || allowed > 0) return {*given, stiffness > 2.0 * *given};
        throw InputError(
            "numerics.diffusion_substeps = {} would be unstable on this mesh, which needs {}. Leave the key out, "
            "or set numerics.capacity_floor.",
            *given, stable);
    }
    if (allowed == 0) return {stable, false};
    const auto accurate = static_cast<int>(std::ceil(1 / (2 * allowed / (foot_rate * dt) + 1.0 / stable)));
    if (accurate >= stable) return {stable, false};
    for (int substeps = std::max({accurate, numerics.fewest_substeps, stabilizer.floored_substeps(allowed)});
         substeps < stable; substeps += substeps / 3 + 1) {
        if (stabilizer.densest_added_capacity(substeps) < allowed) return {substeps, true};
    }
    return {stable, false};
}

template <class Real>
DiffusionOperator stable_operator_in(const Discretization& tissue, const Diffusivities& diffusivities,
                                     const DiffusionNumerics& numerics, double dt, const Context& context) {
    const Partition parts = partition(tissue, context.ranks);
    const bool checked = tissue.scheme() == Scheme::fv && numerics.growth_check;
    const double total_mass = std::accumulate(tissue.mass().begin(), tissue.mass().end(), 0.0);
    std::vector<std::uint8_t> halvings;
    for (Safeguards safeguards; safeguards.repair_rounds <= most_repair_rounds; ++safeguards.repair_rounds) {
        const Stabilizer<Real> stabilizer(tissue, diffusivities, parts, halvings, dt, context);
        const auto [substeps, floored] = choose_stepping(stabilizer, numerics, dt);
        safeguards.substeps = substeps;
        if (substeps == most_substeps)
            throw InputError(
                "diffusion would need millions of sub-steps in each step. Check mesh.unit and the conductivities.");
        const auto matrix = stabilizer.build(substeps, floored);
        std::vector<std::int32_t> growing;
        if (checked) growing = stabilizer.growing_unknowns(matrix, substeps, floored);
        if (checked && growing.empty()) {
            // Where slivers force tiny steps, the check covers too little time. With the floor it covers more.
            if (const int fewer = stabilizer.floored_substeps(0.01); 4 * fewer < substeps) {
                growing = stabilizer.growing_unknowns(stabilizer.build(fewer, true), fewer, true);
            }
        }
        if (growing.empty()) {
            safeguards.added_capacity = floored ? stabilizer.added_capacity(substeps) : 0;
            for (std::size_t unknown = 0; unknown < halvings.size(); ++unknown) {
                if (halvings[unknown] > 0) safeguards.repaired_share += tissue.mass()[unknown] / total_mass;
            }
            if (floored && numerics.diffusion_substeps)
                safeguards.densest_added_capacity = stabilizer.densest_added_capacity(substeps);
            return {.matrix = matrix, .safeguards = safeguards};
        }
        halvings.resize(tissue.unknowns());
        for (const std::int32_t unknown : growing) ++halvings[unknown];
    }
    throw InputError(
        "the finite volumes are unstable on this mesh, even after {} rounds of repair. Use numerics.scheme = \"fem\", "
        "or a mesh with better elements.",
        most_repair_rounds);
}

}  // namespace

DiffusionOperator make_stable_operator(const Discretization& tissue, const Diffusivities& diffusivities,
                                       const DiffusionNumerics& numerics, double dt, Precision precision,
                                       const Context& context) {
    return precision == Precision::single ? stable_operator_in<float>(tissue, diffusivities, numerics, dt, context)
                                          : stable_operator_in<double>(tissue, diffusivities, numerics, dt, context);
}

void warn_of_safeguards(const Safeguards& safeguards, const DiffusionNumerics& numerics, Log& log) {
    if (const double densest = safeguards.densest_added_capacity; densest > numerics.capacity_floor.value()) {
        log.warn(
            "with numerics.diffusion_substeps = {} the capacity floor adds up to {:.2g}% to a part of the tissue, "
            "which "
            "slows the wave. Leave the key out.",
            safeguards.substeps, 100 * densest / (1 - densest));
    }
    if (safeguards.substeps > 50 && !numerics.diffusion_substeps) {
        log.warn(
            "diffusion needs {} sub-steps in each step, so the run will be slow. The mesh has slivers, or is very fine "
            "for its conductivity.",
            safeguards.substeps);
    }
    if (safeguards.repair_rounds > 0) {
        log.warn(
            "the finite volumes were unstable on this mesh, and were repaired in {:.2g}% of its volume, where they are "
            "less accurate.",
            100 * safeguards.repaired_share);
    }
}

int stable_substeps(const Discretization& tissue, const Diffusivities& diffusivities, double dt,
                    const Context& context) {
    const Partition parts = partition(tissue, context.ranks);
    return substeps_for(Stabilizer<float>(tissue, diffusivities, parts, {}, dt, context).stiffness(stability_margin));
}

}  // namespace vivace::cardiac

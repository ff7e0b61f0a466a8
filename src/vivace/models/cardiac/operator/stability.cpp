#include "vivace/models/cardiac/operator/stability.hpp"

#include <numeric>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/operator/assemble.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"
#include "vivace/models/cardiac/operator/power_iteration.hpp"
#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {
namespace {

constexpr int most_substeps = 1 << 24;
constexpr int most_repair_rounds = 12;
constexpr int checked_steps = 4000;  // within which a growing mode must show
constexpr double stability_margin = 1.8;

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
          total_mass_(tissue.total_mass()),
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

    /// Of the tissue's volume.
    double share_with(std::span<const std::uint8_t> halvings) const {
        return sum([&](std::size_t row) {
                   return ExactSum(halvings[partition_.owned[row]] > 0 ? mass(row) / total_mass_ : 0);
               })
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
        PowerIteration<Real> iteration = iteration_on(build(substeps, false), substeps, false);
        constexpr int stride = 10;
        for (int round = 0; round < 30 && iteration.growth() > 0; ++round) iteration.round(stride, 0);
        return std::pow(iteration.growth(), 1.0 / stride) * substeps;
    }

    /// No step cures an eigenvalue with a positive real part, and the finite volumes can have one on a bad mesh.
    /// Returns the numbers of the unknowns, on all ranks, where such a mode is large. `radius` is the matrix's spectral
    /// radius.
    std::vector<std::int32_t> growing_unknowns(const DiffusionOperator::Matrix<Real>& matrix, int substeps,
                                               bool floored, double radius) const {
        const Log::Stage stage(context_.log, "checking for growing modes");
        PowerIteration<Real> iteration = iteration_on(matrix, substeps, floored);
        for (const double speedup : {16, 8, 4}) {
            if (stays_bounded(iteration, speedup, radius)) return {};
            iteration.restart();
        }
        for (int round = 0; round < checked_steps / 100 && is_measurable(iteration); ++round) iteration.round(100, 1);
        if (iteration.growth() < 1.001) return {};
        std::vector<std::int32_t> large = iteration.unknowns_above(0.2);
        for (std::int32_t& unknown : large) unknown = partition_.number_of(unknown);
        return all_join(context_.ranks, large);
    }

    DiffusionOperator::Matrix<Real> build(int substeps, bool floored) const {
        const auto scale = tabulate(context_.device, rows_.size(),
                                    [&](std::size_t row) { return dt_ / substeps / capacity(row, substeps, floored); });
        return std::make_shared<DiffusionMatrix<Real>>(rows_, scale, partition_, context_);
    }

private:
    /// On a tiny mesh one round leaves nothing but rounding; a wild mode overflows the sums.
    static bool is_measurable(const PowerIteration<Real>& iteration) { return iteration.growth() > 1e-6; }

    /// The same check in far fewer steps. With the momentum (s - 1)/(s + 1), slow modes grow and decay s times as fast.
    /// The iteration is then stable for the eigenvalues in an ellipse s times as long as wide, which lies within the
    /// disk of a plain step. So a mesh that passes is sound, while one that fails may only have complex eigenvalues.
    static bool stays_bounded(PowerIteration<Real>& iteration, double speedup, double radius) {
        constexpr int rounds = 8;
        const double momentum = (speedup - 1) / (speedup + 1);
        const double stretch = std::max(stability_margin / radius, 1.0);
        const auto steps = static_cast<int>(std::max(1.2 * checked_steps / (rounds * speedup * stretch), speedup));
        for (int round = 0; round < rounds && is_measurable(iteration); ++round) {
            iteration.round_with_momentum(steps, momentum, (1 + momentum) * stretch);
            if (!(iteration.growth() < 1)) return false;
        }
        return true;
    }

    std::size_t row_of(std::int32_t unknown) const {
        if (partition_.owner.empty()) return unknown;
        return std::ranges::lower_bound(partition_.owned, unknown) - partition_.owned.begin();
    }
    double mass(std::size_t row) const { return tissue_.mass()[partition_.owned[row]]; }
    double capacity(std::size_t row, int substeps, bool floored) const {
        return std::max(mass(row), floored ? dt_ / substeps * coupling_[row] / 2 : 0);
    }
    template <class Term> auto sum(const Term& term) const {
        return all_sum(context_.ranks, parallel_sum(context_.device, rows_.size(), term));
    }

    PowerIteration<Real> iteration_on(DiffusionOperator::Matrix<Real> matrix, int substeps, bool floored) const {
        const double total = total_mass_ * (1 + (floored ? added_capacity(substeps) : 0));
        return {std::move(matrix), [&](std::int32_t unknown) { return tissue_.user_ids()[unknown]; },
                [&](std::int32_t unknown) { return capacity(row_of(unknown), substeps, floored) / total; }, context_};
    }

    const Discretization& tissue_;
    const Partition& partition_;
    double dt_;
    const Context& context_;
    SparseMatrix rows_;
    double total_mass_;
    std::vector<double> coupling_;  // G
};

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
Stepping choose_stepping(const Stabilizer<Real>& stabilizer, const DiffusionNumerics& numerics, double dt,
                         double stiffness) {
    constexpr double foot_rate = 5.3;  // sigma in 1/ms, as measured on a fine cable of TP06
    const double allowed = numerics.capacity_floor.value();
    const std::optional<int> given = numerics.diffusion_substeps;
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
    std::vector<std::uint8_t> halvings;
    for (Safeguards safeguards; safeguards.repair_rounds <= most_repair_rounds; ++safeguards.repair_rounds) {
        std::optional<Log::Stage> stage(std::in_place, context.log, "assembling the diffusion");
        const Stabilizer<Real> stabilizer(tissue, diffusivities, parts, halvings, dt, context);
        const double stiffness = stabilizer.stiffness(stability_margin * numerics.diffusion_substeps.value_or(1));
        const auto [substeps, floored] = choose_stepping(stabilizer, numerics, dt, stiffness);
        safeguards.substeps = substeps;
        if (substeps == most_substeps)
            throw InputError(
                "diffusion would need millions of sub-steps in each step. Check mesh.unit and the conductivities.");
        const auto matrix = stabilizer.build(substeps, floored);
        stage.reset();
        std::vector<std::int32_t> growing;
        if (checked) growing = stabilizer.growing_unknowns(matrix, substeps, floored, stiffness / substeps);
        if (checked && growing.empty()) {
            // Where slivers force tiny steps, the check covers too little time. With the floor it covers more.
            if (const int fewer = stabilizer.floored_substeps(0.01); 4 * fewer < substeps) {
                growing = stabilizer.growing_unknowns(stabilizer.build(fewer, true), fewer, true, stiffness / fewer);
            }
        }
        if (growing.empty()) {
            safeguards.added_capacity = floored ? stabilizer.added_capacity(substeps) : 0;
            if (!halvings.empty()) safeguards.repaired_share = stabilizer.share_with(halvings);
            if (floored && numerics.diffusion_substeps)
                safeguards.densest_added_capacity = stabilizer.densest_added_capacity(substeps);
            return {.matrix = matrix, .safeguards = safeguards};
        }
        halvings.resize(tissue.unknowns());
        for (const std::int32_t number : growing) {
            if (const std::int32_t unknown = parts.unknown_with(number); unknown >= 0) ++halvings[unknown];
        }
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

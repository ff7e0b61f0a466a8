#include "vivace/models/tumor/mixture/stepper.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/tumor/equations/cahn_hilliard.hpp"
#include "vivace/models/tumor/equations/free_space.hpp"
#include "vivace/models/tumor/equations/observables.hpp"
#include "vivace/models/tumor/equations/stroma.hpp"
#include "vivace/models/tumor/mixture/elasticity.hpp"

namespace vivace::tumor {
namespace {

constexpr double margin = 1e-9;  // days: times this close are the same
/// Steps. The flow moves an edge a quarter of a voxel in each at most, and fine blocks reach eight voxels beyond it.
constexpr int regrid_every = 16;
/// The share of its content that a voxel is meant to lose in a step, and the share at which the step is taken again.
constexpr double courant = 0.25;
constexpr double most_courant = 0.3;

/// Halves a step until the kill at a drug's mean level is the mean of its kill. For f = x/(x + ec50), the gap between
/// the two (Jensen's) is |f''|/2 times the variance of x. The bound is what a third of a half-life costs a strong drug.
double step_for(const Drug& given, double from, double step) {
    constexpr double most_error = 1e-4;  // in the logarithm of the surviving share
    const double first = given.level(from + 2 * margin) / given.ec50;
    while (step > 100 * margin) {
        const double last = given.level(from + step - 2 * margin) / given.ec50;
        const double gap = square(last - first) / (12 * cube(1 + std::min(first, last)));
        if (given.max_kill * step * gap <= most_error) break;
        step /= 2;
    }
    return step;
}

Exposure exposure_during(const MixtureCase& setup, double from, double to) {
    Exposure exposure;
    for (const Drug& given : setup.drugs) {
        exposure.drugs.at(exposure.drug_count++) = {given.mean_level(from, to) / given.ec50, given.max_kill};
    }
    const Immune& immune = setup.constants.immune;
    exposure.immune_kill = immune.kill / (1 + immune.suppression * (1 - setup.blockade_at((from + to) / 2)));
    return exposure;
}

}  // namespace

template <class Space>
Stepper<Space>::Stepper(const MixtureCase& setup, const Context& context)
    : state(setup, context), setup_(setup), c_(setup.constants), events_(setup.events()) {
    for (int axis = 0; axis < 3; ++axis) open_[axis] = {setup.grid.is_open(axis, 0), setup.grid.is_open(axis, 1)};
}

template <class Space> Stopping Stepper<Space>::stopping(int cycles) const {
    const Numerics& numerics = setup_.numerics;
    if (*numerics.fixed_cycles && state.steps % 64 != 0) return {.cycles = cycles};
    return {numerics.most_cycles, numerics.tolerance, state.steps == 0};
}

template <class Space> Darcy<typename Space::Real> Stepper<Space>::flow() {
    const Interface& interface = c_.interface;
    return {.tissue = tissue_.view(),
            .tumor_potential = state.tumor_potential,
            .matrix_potential = state.matrix_potential,
            .pressure = state.pressure,
            .tumor_weight = Real(interface.tumor_tension / (2 * interface.tumor_width)),
            .matrix_weight = Real(interface.matrix_tension / (2 * interface.matrix_width)),
            .mobility = Real(interface.flow_mobility),
            .open = open_,
            .spacing = space().spacings()};
}

/// Solves for the solutes that are not null, if oxygen is not. The edge is sharpened before it is coarsened.
template <class Space> Moments Stepper<Space>::update_solutes(const Solutes<Real>& unknown, const Stopping& effort) {
    GridField<Real> viable = space().scratch();
    GridField<Real> dead = space().scratch();
    const Moments moments{space().reduce(Sharpen<Real>{
        .tissue = tissue_.view(), .open = open_, .spacing = space().spacings(), .viable = viable, .dead = dead})};
    if (unknown[oxygen].data() == nullptr) return moments;
    Workspace<Real> work = state.workspace();
    const auto mean = [&](GridField<Real>& field) { return state.coarsened(field, work); };
    const TissueView<Real> seen{.viable = mean(viable),
                                .dead = mean(dead),
                                .matrix = mean(tissue_.matrix),
                                .blood = mean(tissue_.blood),
                                .lymph = unknown[fluid_pressure].data() != nullptr ? mean(tissue_.lymph) : View<Real>(),
                                .myofibroblasts = mean(tissue_.myofibroblasts),
                                .immune = {}};
    const CultureMedium medium =
        setup_.medium ? CultureMedium{.walls = open_, .stirring = setup_.stirring} : CultureMedium{};
    solve_solutes(unknown, state.solute_space(), work, seen, c_, medium, effort);
    return moments;
}

template <class Space> void Stepper<Space>::update_strain() {
    if (!state.elastic_potential || state.steps % *setup_.numerics.elastic_every != 0) return;
    Workspace<Real> work = state.workspace();
    Elasticity<Space> body(state.solute_space(), c_.matrix, open_, state.coarsened(tissue_.matrix, work),
                           state.displacement);
    body.equilibrate(work, *setup_.numerics.elastic_tolerance);
    body.respond(state.elastic_potential, {});
}

template <class Space> bool Stepper<Space>::fraction_is_due() const {
    return state.fractions_given < std::ssize(setup_.fractions) &&
           setup_.fractions[state.fractions_given].time <= state.time + margin;
}

template <class Space> void Stepper<Space>::irradiate(const Sampler<Real>& sample, Input<Real> oxygen_level) {
    for (; fraction_is_due(); ++state.fractions_given) {
        const RadiationFraction& fraction = setup_.fractions[state.fractions_given];
        const auto dose = space().template fields_of<1>(
            [&](const Vec3& point) { return std::array{setup_.dose_at(fraction, point)}; });
        space().for_each(Irradiate<Real>{.radiation = c_.radiation,
                                         .pressure_per_level = c_.oxygen.pressure_per_level,
                                         .sample = sample,
                                         .dose = dose[0],
                                         .oxygen_level = oxygen_level,
                                         .viable = tissue_.viable,
                                         .dead = tissue_.dead});
    }
}

/// What the first step has no earlier one to take from.
template <class Space> void Stepper<Space>::begin() {
    evaluate_potential(Phase::tumor, state.tumor_potential);
    evaluate_potential(Phase::matrix, state.matrix_potential);
    const auto totals = space().reduce(
        TissueObservables<Real>{c_.interface, c_.matrix, tissue_.view(), state.pressure, open_, space().spacings()});
    state.ledger = state.ledger_peak = totals.sum(observed::viable) + totals.sum(observed::dead);
}

/// Solves for the pressure, and finds the fastest rate of flow, growth or loss. Returns whether that allows the step,
/// which it then enters in the ledger.
template <class Space>
bool Stepper<Space>::find_flow(const Sources<Real>& sources, const Moments& moments, double step) {
    const auto allows = [&](double rate) {
        if (!(rate * margin < 0.025)) throw NumericalError("the flow or the death rate has grown without bound");
        state.fastest_rate = rate;
        return step * rate <= most_courant;
    };
    const double k = c_.interface.flow_mobility;
    GridField<Real> source = space().scratch();
    space().exchange({{tissue_.viable, tissue_.dead, tissue_.matrix}, Ghosts<Real>::bounded, 2});
    const auto growth = space().balance({{state.tumor_potential, state.matrix_potential}},
                                        PressureSource<Real>{.flow = flow(), .sources = sources, .source = source});
    double rate = growth.high(source_totals::fastest_rate);
    if (c_.growth.law == Growth::Law::full) {
        rate = std::max({rate, c_.growth.lysis, c_.matrix.enzyme_loss + c_.matrix.dead_loss + c_.matrix.turnover});
    }
    if (!allows(rate)) return false;

    const double all_growth = growth.sum(source_totals::of_tumor) + growth.sum(source_totals::of_matrix);
    const OpenWalls<Real> walls{
        .monopole = monopole_of(setup_.grid, moments, all_growth, k), .open = open_, .spacing = space().spacings()};
    Stopping effort = stopping(2);
    if (walls.monopole.strength != 0) {
        space().for_each(AddWallSource<Real>{.walls = walls, .flow_mobility = Real(k), .source = source});
        // The walls' terms are far the largest, but the tolerance is meant for the tissue's.
        const double from_walls = 2 * k * walls.monopole.bound(setup_.grid) / square(space().spacing());
        if (effort.tolerance) *effort.tolerance /= 1 + from_walls / growth.high(source_totals::largest_source);
    }
    if (k > 0) {
        const ScalarProblem<Real> problem{
            .unknown = state.pressure, .source = source, .conductivity = {k, k, k}, .fixed = open_};
        space().solve("pressure", problem, effort);
    }
    space().exchange({{state.pressure}});
    space().for_each(FillWallGhosts<Real>{.walls = walls, .pressure = state.pressure});
    const auto outflow = space().reduce(Outflow<Real>{flow()});
    if (!allows(std::max(outflow.high(0), rate))) return false;
    state.ledger += step * (growth.sum(source_totals::of_tumor) - outflow.sum(0));
    state.ledger_peak = std::max(state.ledger_peak, state.ledger);
    return true;
}

template <class Space>
GridField<typename Space::Real> Stepper<Space>::migrated(const Stroma& kind, View<Real> density, Solute signal,
                                                         const Sources<Real>& sources, double step) {
    const GridVector<Real> drift = [&] {
        GridField<Real> level = state.refined(state.solutes[signal]);
        space().exchange({{level}});
        return space().on_faces(StromaVelocity<Real>{flow(), level, Real(kind.chemotaxis)});
    }();
    const double spread = 2 * space().reduce(MaxOutflowRate<Real>{drift, space().spacings()}).high(0) +
                          2 * space().dimensions() * kind.diffusivity / square(space().spacing());
    const double substeps = std::max(1.0, std::ceil(step * spread / 0.9));
    if (!(substeps < 1e5)) throw NumericalError("vessels or stromal cells move too fast for the grid");

    const Turnover<Real> turnover{.tissue = tissue_.view(),
                                  .sample = sources.sample,
                                  .density = density,
                                  .pressure = state.pressure,
                                  .signal = sources.solutes[signal],
                                  .half_effect = Real(c_.angiogenic_factor.half_effect),
                                  .sprouting = Real(kind.sprouting),
                                  .over_capacity = Real(1 / kind.capacity),
                                  .renewal = Real(kind.renewal),
                                  .activation = Real(kind.activation),
                                  .recruitment = Real(kind.recruitment),
                                  .crushing = Real(kind.crushing),
                                  .crush_pressure = Real(kind.crush_pressure),
                                  .dead_loss = Real(kind.dead_loss),
                                  .decay = Real(kind.decay)};
    GridField<Real> moved;
    for (int substep = 0; substep < substeps; ++substep) {
        const View<Real> now = moved ? moved : density;
        GridField<Real> next = space().scratch();
        space().balance({{now}, Ghosts<Real>::bounded, 2},
                        StromaSubstep<Real>{turnover, drift, now, Real(step / substeps), Real(kind.diffusivity),
                                            space().spacings(), next});
        moved = std::move(next);
    }
    return moved;
}

/// The stroma and the fractions each move as the other stood at the start of the step.
template <class Space> void Stepper<Space>::transport(const Sources<Real>& sources, double step) {
    GridField<Real> immune;
    GridField<Real> myofibroblasts;
    if (c_.growth.law == Growth::Law::full) {
        // T cells come first, since they leave the blood vessels. The sources do not depend on the vessels.
        if (tissue_.immune) immune = migrated(c_.immune, tissue_.immune, growth_factor, sources, step);
        tissue_.blood = migrated(c_.blood, tissue_.blood, angiogenic_factor, sources, step);
        tissue_.lymph = migrated(c_.lymph, tissue_.lymph, angiogenic_factor, sources, step);
        myofibroblasts = migrated(c_.myofibroblasts, tissue_.myofibroblasts, growth_factor, sources, step);
    }
    Fractions<GridField<Real>> next{space().scratch(), space().scratch(), space().scratch()};
    space().balance({}, Transport<Real>{flow(), sources, Real(step), {next.viable, next.dead, next.matrix}});
    tissue_.viable = std::move(next.viable);
    tissue_.dead = std::move(next.dead);
    tissue_.matrix = std::move(next.matrix);
    if (immune) tissue_.immune = std::move(immune);
    if (myofibroblasts) tissue_.myofibroblasts = std::move(myofibroblasts);
}

/// It also brings the ghosts of the fractions.
template <class Space> void Stepper<Space>::evaluate_potential(Phase phase, View<Real> potential, View<Real> mobile) {
    std::array<View<Real>, 1> elastic{phase == Phase::matrix ? state.elastic_potential : View<Real>()};
    std::vector<GridField<Real>> copies;
    const Sampler<Real> sample = state.sampler(elastic, copies);
    space().for_each({{tissue_.viable, tissue_.dead, tissue_.matrix}},
                     Potential<Real>{.interface = c_.interface,
                                     .matrix = c_.matrix,
                                     .phase = phase,
                                     .tissue = tissue_.view(),
                                     .sample = sample,
                                     .elastic = elastic[0],
                                     .spacing = space().spacings(),
                                     .tail_length = Real(c_.tail_length()),
                                     .potential = potential,
                                     .mobile = mobile});
}

template <class Space> void Stepper<Space>::relax(Phase phase, double step) {
    const Interface& interface = c_.interface;
    const bool is_tumor = phase == Phase::tumor;
    const double mobility = is_tumor ? interface.tumor_mobility : interface.matrix_mobility;
    const View<Real> potential = is_tumor ? state.tumor_potential : state.matrix_potential;
    if (mobility == 0) return evaluate_potential(phase, potential);
    GridVector<Real> faces;
    {
        // The solve starts from the last step's potential. The source is far rougher, and a single cycle from there
        // leaves enough of that roughness to ripple the edge on fine grids.
        GridField<Real> source = space().scratch();
        {
            GridField<Real> mobile = is_tumor ? space().scratch() : GridField<Real>();
            evaluate_potential(phase, source, mobile);
            space().redo_seams({{tissue_.viable, tissue_.dead, tissue_.matrix}, Ghosts<Real>::bounded});
            if (is_tumor) space().exchange({{mobile}, Ghosts<Real>::bounded});
            faces = space().on_faces(Mobility<Real>{.mobile = is_tumor ? mobile : tissue_.matrix,
                                                    .half_step_mobility = Real(step * mobility / 2)});
        }
        GridField<Real> change = space().zeros();
        const PhaseProblem<Real> problem{change,
                                         potential,
                                         source,
                                         faces,
                                         2 * interface.well_depth + (is_tumor ? 0 : c_.matrix.restoring),
                                         square(is_tumor ? interface.tumor_width : interface.matrix_width)};
        Stopping effort = stopping(1);
        effort.light = !effort.tolerance && !is_tumor;  // the matrix is less mobile, and has no sharp edge
        space().solve(is_tumor ? "the tumor's adhesion" : "the matrix's adhesion", problem, effort);
    }
    const CahnHilliardFlux<Real> unlimited{.phase = phase,
                                           .tissue = tissue_.view(),
                                           .mobility = faces,
                                           .potential = potential,
                                           .spacing = space().spacings()};
    GridField<Real> outflow_ratio = space().scratch();
    GridField<Real> inflow_ratio = space().scratch();
    GridField<Real> living = space().scratch();
    GridField<Real> dead = is_tumor ? space().scratch() : GridField<Real>();
    space().balance({{potential}}, FluxLimiterRatios<Real>{unlimited, outflow_ratio, inflow_ratio});
    space().balance({{outflow_ratio, inflow_ratio}, Ghosts<Real>::bounded},
                    LimitedFluxUpdate<Real>{unlimited, outflow_ratio, inflow_ratio, living, dead});
    (is_tumor ? tissue_.viable : tissue_.matrix) = std::move(living);
    if (is_tumor) tissue_.dead = std::move(dead);
}

template <class Space> void Stepper<Space>::take_step(double until) {
    const double time = state.time;
    const auto event = std::ranges::upper_bound(events_, time + margin);
    const double stop = event == events_.end() || *event > until - margin ? until : *event;
    const auto fitted = [&](double longest) {
        if (state.fastest_rate * longest > courant) longest = courant / state.fastest_rate;
        return stop - time < longest + margin ? stop - time : longest;
    };
    double step = fitted(setup_.time.step);
    const bool reacts = c_.growth.law != Growth::Law::none;
    if (c_.growth.law == Growth::Law::full) {
        for (const Drug& given : setup_.drugs) step = step_for(given, time, step);
    }

    Moments moments;
    if (fraction_is_due()) {
        moments = update_solutes(state.solute_views(), converged());
    } else if (reacts) {
        const bool due = state.steps % *setup_.numerics.solutes_every == 0;
        moments = update_solutes(due ? state.solute_views() : Solutes<Real>{}, stopping(1));
    }
    update_strain();
    {
        Solutes<Real> levels = state.solute_views();
        std::vector<GridField<Real>> copies;
        const Sampler<Real> sample = state.sampler(levels, copies);
        irradiate(sample, levels[oxygen]);
        if (state.steps == 0) begin();
        // The sources depend on the step, and the step on the flow that they drive. The last step's flow is a good
        // guess, so there is seldom a second try.
        const auto sources = [&] {
            return Sources<Real>{.c = c_,
                                 .exposure = exposure_during(setup_, time, time + step),
                                 .step = Real(c_.growth.law == Growth::Law::full ? step : 0),
                                 .normalization = Real(moments.normalization()),
                                 .tissue = tissue_.view(),
                                 .sample = sample,
                                 .solutes = levels};
        };
        while (!find_flow(sources(), moments, step)) step = courant / state.fastest_rate;
        transport(sources(), step);
    }
    relax(Phase::tumor, step);
    relax(Phase::matrix, step);
    state.time = stop - (time + step) < margin ? stop : time + step;
    state.last_step = step;
    ++state.steps;
}

template <class Space> void Stepper<Space>::step(double until) {
    if (state.steps % regrid_every == 0) state.regrid();
    const std::int64_t before = state.cycles();
    try {
        take_step(until);
    } catch (const NumericalError& error) {
        fail(error.what());
    }
    state.last_cycles = state.cycles() - before;
}

template <class Space> typename Stepper<Space>::Diagnostics Stepper<Space>::diagnostics() {
    Space& on = state.solute_space();
    Diagnostics found{state.workspace()};
    const auto copy_of = [&](Input<Real> field) {
        const View<Real> copy = found.memory.take();
        on.for_each(Assign<Real>{copy, field});
        return copy;
    };
    for (int i = 0; i < solute_count; ++i) found.solutes[i] = copy_of(state.solutes[i]);
    found.dilation = copy_of({});
    Solutes<Real> unknown = found.solutes;
    if (setup_.medium) unknown[fluid_pressure] = {};
    try {
        found.moments = update_solutes(unknown, converged());
    } catch (const NumericalError& error) {
        fail(error.what());
    }
    if (state.elastic_potential) {
        Workspace<Real> work = state.workspace();
        Elasticity<Space> body(on, c_.matrix, open_, state.coarsened(tissue_.matrix, work), state.displacement);
        found.elastic_energy = body.respond({}, found.dilation) / static_cast<double>(on.whole().size());
    }
    return found;
}

template <class Space> void Stepper<Space>::fail(const std::string& what) {
    std::string place;
    for (const auto& [name, member] : Tissue<Real>::members) {
        if (!(tissue_.*member) || !place.empty()) continue;
        const std::vector<Real> values = space().download(tissue_.*member);
        const auto bad = std::ranges::find_if(values, [](Real value) { return !std::isfinite(value); });
        if (bad == values.end()) continue;
        const Vec3 point = space().center_of(static_cast<std::size_t>(bad - values.begin()));
        place = fmt::format(" The field {} is not finite at {} mm.", name, format_point(point));
    }
    throw NumericalError(
        "on day {:.6g}, in step {}, {}.{} Likely causes are a rate far from its default, too long a time.step, or too "
        "low a numerics.most_cycles.",
        state.time, state.steps + 1, what, std::ranges::max(all_gather_text(space().ranks(), place)));
}

VIVACE_TUMOR_SPACES(Stepper);

}  // namespace vivace::tumor

#include "vivace/models/tumor/stepper.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/tumor/adhesion.hpp"
#include "vivace/models/tumor/census.hpp"
#include "vivace/models/tumor/elasticity.hpp"
#include "vivace/models/tumor/settle.hpp"
#include "vivace/models/tumor/stroma.hpp"

namespace vivace::tumor {
namespace {

constexpr double margin = 1e-9;  // days: times this close are the same
/// Steps. The flow moves an edge a quarter of a voxel in each at most, and fine blocks reach eight voxels beyond it.
constexpr int regrid_every = 16;

Exposure exposure_during(const TumorCase& setup, double from, double to) {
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
Stepper<Space>::Stepper(const TumorCase& setup, const Context& context)
    : state(setup, context), setup_(setup), c_(setup.constants), events_(setup.events()) {
    for (int axis = 0; axis < 3; ++axis) open_[axis] = {setup.grid.is_open(axis, 0), setup.grid.is_open(axis, 1)};
}

template <class Space> Stopping Stepper<Space>::stopping(int cycles) const {
    const Numerics& numerics = setup_.numerics;
    if (*numerics.fixed_cycles && state.steps % 64 != 0) return {.cycles = cycles};
    return {numerics.most_cycles, numerics.tolerance, state.steps == 0};
}

template <class Space>
TissueView<typename Space::Real> Stepper<Space>::coarse_tissue(Workspace<Real>& work, bool with_lymph) {
    const auto mean = [&](GridField<Real>& field) { return state.coarsened(field, work); };
    return {mean(tissue_.viable),
            mean(tissue_.dead),
            mean(tissue_.matrix),
            mean(tissue_.blood),
            with_lymph ? mean(tissue_.lymph) : View<Real>(),
            mean(tissue_.myofibroblasts),
            {}};
}

template <class Space> Darcy<typename Space::Real> Stepper<Space>::flow() {
    const Interface& interface = c_.interface;
    Darcy<Real> darcy{tissue_.view(),
                      state.tumor_potential,
                      state.matrix_potential,
                      state.pressure,
                      Real(interface.tumor_tension / (2 * interface.tumor_width)),
                      Real(interface.matrix_tension / (2 * interface.matrix_width)),
                      Real(interface.flow_mobility),
                      {},
                      space().spacings()};
    for (int axis = 0; axis < 3; ++axis) darcy.on_wall[axis] = {Real(2 * open_[axis][0]), Real(2 * open_[axis][1])};
    return darcy;
}

template <class Space> void Stepper<Space>::settle_solutes_and_strain() {
    if (c_.growth.law != Growth::Law::none && state.steps % *setup_.numerics.solutes_every == 0) {
        Workspace<Real> work = state.workspace();
        const TissueView<Real> seen = coarse_tissue(work, false);
        settle(state.solute_views(), state.solute_space(), work, seen, c_, setup_.medium ? open_ : Walls{},
               stopping(1));
    }
    if (!state.elastic_potential || state.steps % *setup_.numerics.elastic_every != 0) return;
    Workspace<Real> work = state.workspace();
    Elasticity<Space> body(state.solute_space(), c_.matrix, state.coarsened(tissue_.matrix, work), state.displacement);
    body.equilibrate(work, *setup_.numerics.elastic_tolerance);
    body.respond(state.elastic_potential, {});
}

template <class Space> void Stepper<Space>::irradiate(const Sources<Real>& sources) {
    for (; state.fractions_given < std::ssize(setup_.fractions); ++state.fractions_given) {
        const Fraction& fraction = setup_.fractions[state.fractions_given];
        if (fraction.time > state.time + margin) break;
        const auto dose = space().template fields_of<1>(
            [&](const Vec3& point) { return std::array{setup_.dose_at(fraction, point)}; });
        space().for_each(Irradiate<Real>{c_.radiation, c_.oxygen.pressure_per_level, sources.sample, dose[0],
                                         sources.solutes[oxygen], tissue_.viable, tissue_.dead});
    }
}

/// What the first step has no earlier one to take from.
template <class Space> void Stepper<Space>::begin() {
    evaluate_potential(Phase::tumor, state.tumor_potential);
    evaluate_potential(Phase::matrix, state.matrix_potential);
    const auto totals = space().reduce(
        TissueCensus<Real>{c_.interface, c_.matrix, tissue_.view(), state.pressure, open_, space().spacings()});
    state.ledger = state.ledger_peak = totals.sum(census::viable) + totals.sum(census::dead);
}

/// Solves for the pressure. Returns the step, cut to what the flow and the losses allow, and enters it in the ledger.
template <class Space> double Stepper<Space>::find_flow(const Sources<Real>& sources, double step) {
    const double k = c_.interface.flow_mobility;
    GridField<Real> source = space().scratch();
    space().exchange({{tissue_.viable, tissue_.dead, tissue_.matrix}, Ghosts<Real>::bounded, 2});
    const auto growth = space().balance({{state.tumor_potential, state.matrix_potential}},
                                        PressureSource<Real>{flow(), sources, source});
    if (k > 0) {
        space().solve("pressure", ScalarProblem<Real>{state.pressure, source, {}, {k, k, k}, {}, open_}, stopping(2));
    }
    space().exchange({{state.pressure}});
    const auto outflow = space().reduce(Outflow<Real>{flow()});

    double rate = std::max(outflow.high(0), growth.high(0));
    if (c_.growth.law == Growth::Law::full) {
        rate = std::max({rate, c_.growth.lysis, c_.matrix.enzyme_loss + c_.matrix.dead_loss + c_.matrix.turnover});
    }
    if (!(rate * margin < 0.025)) throw NumericalError("the flow or the death rate has grown without bound");
    step = std::min(step, 0.25 / rate);
    state.ledger += step * (growth.sum(0) - outflow.sum(0));
    state.ledger_peak = std::max(state.ledger_peak, state.ledger);
    return step;
}

template <class Space>
GridField<typename Space::Real> Stepper<Space>::migrated(const Stroma& kind, View<Real> density, Solute signal,
                                                         const Sources<Real>& sources, double step) {
    const GridVector<Real> drift = [&] {
        GridField<Real> level = state.refined(state.solutes[signal]);
        space().exchange({{level}});
        return space().on_faces(Drift<Real>{flow(), level, Real(kind.chemotaxis)});
    }();
    const double spread = 2 * space().reduce(Departure<Real>{drift, space().spacings()}).high(0) +
                          2 * space().dimensions() * kind.diffusivity / square(space().spacing());
    const double substeps = std::max(1.0, std::ceil(step * spread / 0.9));
    if (!(substeps < 1e5)) throw NumericalError("vessels or stromal cells move too fast for the grid");

    const Turnover<Real> turnover{tissue_.view(),
                                  sources.sample,
                                  density,
                                  state.pressure,
                                  sources.solutes[signal],
                                  Real(c_.angiogenic_factor.half_effect),
                                  Real(kind.sprouting),
                                  Real(1 / kind.capacity),
                                  Real(kind.renewal),
                                  Real(kind.activation),
                                  Real(kind.recruitment),
                                  Real(kind.crushing),
                                  Real(kind.crush_pressure),
                                  Real(kind.dead_loss),
                                  Real(kind.decay)};
    GridField<Real> moved;
    for (int substep = 0; substep < substeps; ++substep) {
        const View<Real> now = moved ? moved : density;
        GridField<Real> next = space().scratch();
        space().balance({{now}, Ghosts<Real>::bounded, 2},
                        Migrate<Real>{turnover, drift, now, Real(step / substeps), Real(kind.diffusivity),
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
template <class Space> void Stepper<Space>::evaluate_potential(Phase phase, View<Real> potential) {
    std::array<View<Real>, 1> elastic{phase == Phase::matrix ? state.elastic_potential : View<Real>()};
    std::vector<GridField<Real>> copies;
    const Sampler<Real> sample = state.sampler(elastic, copies);
    space().for_each({{tissue_.viable, tissue_.dead, tissue_.matrix}},
                     Potential<Real>{c_.interface, c_.matrix, phase, tissue_.view(), sample, elastic[0],
                                     space().spacings(), potential});
}

template <class Space> void Stepper<Space>::relax(Phase phase, double step) {
    const Interface& interface = c_.interface;
    const bool is_tumor = phase == Phase::tumor;
    const double mobility = is_tumor ? interface.tumor_mobility : interface.matrix_mobility;
    const View<Real> potential = is_tumor ? state.tumor_potential : state.matrix_potential;
    if (mobility == 0) return evaluate_potential(phase, potential);
    const Attraction<Real> wanted{{phase, tissue_.view(), Real(step * mobility / 2)}, potential, space().spacings()};
    {
        // The solve starts from the last step's potential. The source is far rougher, and a single cycle from there
        // leaves enough of that roughness to ripple the edge on fine grids.
        GridField<Real> source = space().scratch();
        evaluate_potential(phase, source);
        space().redo_seams({{tissue_.viable, tissue_.dead, tissue_.matrix}, Ghosts<Real>::bounded});
        const GridVector<Real> faces = space().on_faces(wanted.mobility);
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
    GridField<Real> give = space().scratch();
    GridField<Real> take = space().scratch();
    GridField<Real> living = space().scratch();
    GridField<Real> dead = is_tumor ? space().scratch() : GridField<Real>();
    space().balance({{potential}}, Allowances<Real>{wanted, give, take});
    space().balance({{give, take}, Ghosts<Real>::bounded}, Trade<Real>{wanted, give, take, living, dead});
    (is_tumor ? tissue_.viable : tissue_.matrix) = std::move(living);
    if (is_tumor) tissue_.dead = std::move(dead);
}

template <class Space> void Stepper<Space>::take_step(double until) {
    const double time = state.time;
    const auto event = std::ranges::upper_bound(events_, time + margin);
    const double stop = event == events_.end() || *event > until - margin ? until : *event;
    double step = stop - time < setup_.time.step + margin ? stop - time : setup_.time.step;
    settle_solutes_and_strain();
    {
        Solutes<Real> levels = state.solute_views();
        std::vector<GridField<Real>> copies;
        const Sampler<Real> sample = state.sampler(levels, copies);
        const Sources<Real> sources{c_, exposure_during(setup_, time, time + step), tissue_.view(), sample, levels};
        irradiate(sources);
        if (state.steps == 0) begin();
        step = find_flow(sources, step);
        transport(sources, step);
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

template <class Space> typename Stepper<Space>::Survey Stepper<Space>::survey() {
    Space& on = state.solute_space();
    Survey found{state.workspace()};
    const auto copy_of = [&](Input<Real> field) {
        const View<Real> copy = found.memory.take();
        on.for_each(Assign<Real>{copy, field});
        return copy;
    };
    for (int i = 0; i < solute_count; ++i) found.solutes[i] = copy_of(state.solutes[i]);
    found.dilation = copy_of({});
    Solutes<Real> unknown = found.solutes;
    if (setup_.medium) unknown[fluid_pressure] = {};
    Workspace<Real> work = state.workspace();
    try {
        const Stopping converged{setup_.numerics.most_cycles, setup_.numerics.tolerance};
        settle(unknown, on, work, coarse_tissue(work, true), c_, setup_.medium ? open_ : Walls{}, converged);
    } catch (const NumericalError& error) {
        fail(error.what());
    }
    if (state.elastic_potential) {
        Elasticity<Space> body(on, c_.matrix, state.coarsened(tissue_.matrix, work), state.displacement);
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

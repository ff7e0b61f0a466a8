#include "vivace/models/tumor/mixture/stepper.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/tumor/equations/observables.hpp"
#include "vivace/models/tumor/mixture/elasticity.hpp"
#include "vivace/models/tumor/mixture/pressure.hpp"
#include "vivace/models/tumor/mixture/relaxation.hpp"
#include "vivace/models/tumor/mixture/solve_solutes.hpp"
#include "vivace/models/tumor/mixture/transport.hpp"

namespace vivace::tumor {
namespace {

/// Steps. The flow moves an edge a quarter of a voxel in each at most, and fine blocks reach eight voxels beyond it.
constexpr int regrid_every = 16;

Exposure exposure_during(const Parameters& parameters, double from, double to) {
    Exposure exposure;
    for (const Drug& given : parameters.therapy.drugs) {
        exposure.drugs.at(exposure.drug_count++) = {given.mean_level(from, to) / given.ec50, given.max_kill};
    }
    const Immune& immune = parameters.constants.immune;
    exposure.immune_kill =
        immune.kill / (1 + immune.suppression * (1 - parameters.therapy.blockade_at((from + to) / 2)));
    return exposure;
}

}  // namespace

template <class Space>
Stepper<Space>::Stepper(const Parameters& parameters, const Inputs& inputs, const Context& context)
    : state(parameters, inputs, context),
      parameters_(parameters),
      inputs_(inputs),
      c_(parameters.constants),
      events_(parameters.therapy.events()),
      open_(open_walls(parameters.grid)) {}

/// Under `fixed_cycles`, only every 64th step converges, and the one after a change.
template <class Space> Stopping Stepper<Space>::stopping(int cycles) const {
    const Numerics& numerics = parameters_.numerics;
    if (*numerics.fixed_cycles && state.steps % 64 != 0 && !state.just_changed) return {.cycles = cycles};
    return {numerics.most_cycles, numerics.tolerance, state.steps == 0};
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
        parameters_.medium ? CultureMedium{.walls = open_, .stirring = parameters_.stirring} : CultureMedium{};
    solve_solutes(unknown, state.solute_space(), work, seen, c_, medium, effort);
    return moments;
}

template <class Space> void Stepper<Space>::update_strain() {
    if (!state.elastic_potential || state.steps % *parameters_.numerics.elastic_every != 0) return;
    Workspace<Real> work = state.workspace();
    Elasticity<Space> body(state.solute_space(), c_.matrix, open_, state.coarsened(tissue_.matrix, work),
                           state.displacement);
    body.equilibrate(work, *parameters_.numerics.elastic_tolerance);
    body.respond(state.elastic_potential, {});
}

template <class Space> bool Stepper<Space>::fraction_is_due() const {
    return state.fractions_given < std::ssize(parameters_.therapy.fractions) &&
           parameters_.therapy.fractions[state.fractions_given].time <= state.time + time_tolerance;
}

template <class Space> void Stepper<Space>::irradiate(const Sampler<Real>& sample, Input<Real> oxygen_level) {
    for (; fraction_is_due(); ++state.fractions_given) {
        const RadiationFraction& fraction = parameters_.therapy.fractions[state.fractions_given];
        const auto dose = space().template fields_of<1>([&](const Vec3& point) {
            return std::array{inputs_.dose_maps.dose_at(fraction, parameters_.grid, point)};
        });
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
    evaluate_potential(state, c_, Phase::tumor, state.tumor_potential);
    evaluate_potential(state, c_, Phase::matrix, state.matrix_potential);
    const auto totals = space().reduce(TissueObservables<Real>{.interface = c_.interface,
                                                               .matrix = c_.matrix,
                                                               .tissue = tissue_.view(),
                                                               .pressure = state.pressure,
                                                               .open = open_,
                                                               .spacing = space().spacings()});
    state.ledger = state.ledger_peak = totals.sum(observed::viable) + totals.sum(observed::dead);
}

template <class Space> auto Stepper<Space>::next_step(double until) const -> PlannedStep {
    const double time = state.time;
    double stop = parameters_.time.next_landing(time);
    if (const auto event = std::ranges::upper_bound(events_, time + time_tolerance); event != events_.end())
        stop = std::min(stop, *event);
    if (!reached(until, stop)) stop = until;
    double step = parameters_.time.step;
    if (state.fastest_rate * step > courant) step = courant / state.fastest_rate;
    if (stop - time < step + time_tolerance) step = stop - time;
    return {.length = c_.growth.law == Growth::Law::full ? parameters_.therapy.resolving_step(time, step) : step,
            .stop = stop};
}

/// Lie splitting, of first order: the solutes and the strain, any radiation, growth with flow, and the relaxation of
/// the tumor and of the matrix.
template <class Space> void Stepper<Space>::take_step(double until) {
    const double time = state.time;
    const PlannedStep planned = next_step(until);
    double step = planned.length;
    const bool reacts = c_.growth.law != Growth::Law::none;
    Moments moments;
    if (fraction_is_due()) {
        moments = update_solutes(state.solute_views(), converged());
    } else if (reacts) {
        const bool due = state.steps % *parameters_.numerics.solutes_every == 0 || state.just_changed;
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
                                 .exposure = exposure_during(parameters_, time, time + step),
                                 .step = Real(c_.growth.law == Growth::Law::full ? step : 0),
                                 .normalization = Real(moments.normalization()),
                                 .tissue = tissue_.view(),
                                 .sample = sample,
                                 .solutes = levels};
        };
        while (!solve_pressure(state, parameters_, sources(), moments, step, stopping(2)))
            step = courant / state.fastest_rate;
        transport(state, darcy_flow(state, parameters_), sources(), step);
    }
    relax(state, c_, Phase::tumor, step, stopping(1));
    relax(state, c_, Phase::matrix, step, stopping(1));
    state.time = planned.stop - (time + step) < time_tolerance ? planned.stop : time + step;
    state.last_step = step;
    state.just_changed = false;
    ++state.steps;
}

template <class Space> void Stepper<Space>::step(double until) {
    if (state.steps % regrid_every == 0) state.regrid();
    step_on_these_blocks(until);
}

template <class Space> void Stepper<Space>::look_ahead(double time, const std::function<void()>& look) {
    state.tentatively([&] {
        while (!reached(state.time, time)) step_on_these_blocks(time);
        look();
    });
}

template <class Space> void Stepper<Space>::step_on_these_blocks(double until) {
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
        on.for_each(Assign<Real>{.to = copy, .from = field});
        return copy;
    };
    for (int i = 0; i < solute_count; ++i) found.solutes[i] = copy_of(state.solutes[i]);
    found.dilation = copy_of({});
    Solutes<Real> unknown = found.solutes;
    if (parameters_.medium) unknown[fluid_pressure] = {};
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

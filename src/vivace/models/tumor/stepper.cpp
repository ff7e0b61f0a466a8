#include "vivace/models/tumor/stepper.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/tumor/adhesion.hpp"
#include "vivace/models/tumor/census.hpp"
#include "vivace/models/tumor/flow.hpp"
#include "vivace/models/tumor/sources.hpp"
#include "vivace/models/tumor/stroma.hpp"
#include "vivace/numerics/resample.hpp"

namespace vivace::tumor {
namespace {

constexpr double margin = 1e-9;  // days: times this close are the same

Exposure exposure_during(const TumorCase& setup, double from, double to) {
    Exposure exposure;
    for (const Drug& given : setup.drugs) {
        exposure.drugs.at(exposure.drug_count++) = {given.mean_level(from, to) / given.ec50, given.max_kill};
    }
    const Immune& immune = setup.constants.immune;
    exposure.immune_kill = immune.kill / (1 + immune.suppression * (1 - setup.blockade_at((from + to) / 2)));
    return exposure;
}

template <class Real> std::vector<std::uint64_t> ids_of(const Grid<Real>& grid) {
    std::vector<std::uint64_t> ids;
    ids.reserve(grid.own().size());
    grid.own().each([&](const Int3& p) { ids.push_back(grid.whole().number(p)); });
    return ids;
}

}  // namespace

/// What lives from the sources of a step until its transport.
template <class Real> struct Stepper<Real>::Flow {
    Fractions<GridField<Real>> rates;
    double fastest_loss = 0;
    GridField<Real> angiogenic_factor, growth_factor;
    GridVector<Real> velocity;

    Fractions<Input<Real>> rate_views() const { return {rates.viable, rates.dead, rates.matrix}; }
};

template <class Real>
Stepper<Real>::Stepper(const TumorCase& setup, const Context& context)
    : setup_(setup),
      c_(setup.constants),
      events_(setup.events()),
      space_({context.device, context.ranks, setup.grid.dimensions(), setup.grid.cells(), setup.grid.spacing}) {
    for (int axis = 0; axis < 3; ++axis) open_[axis] = {setup.grid.is_open(axis, 0), setup.grid.is_open(axis, 1)};
    if (*setup.numerics.coarse_solutes) half_.emplace(space_.coarser());
    const auto starting = [&](const auto& value) {
        return space_.field_of([&](const Int3& p) { return value(setup.start_state.at(setup.grid.center_of(p))); });
    };
    const double cells = 1 - c_.matrix.rest_fraction;
    tissue.viable = starting([&](Start::Shares s) { return s.tumor < 1e-18 ? 0 : cells * s.tumor * (1 - s.dead); });
    tissue.dead = starting([&](Start::Shares s) { return s.tumor < 1e-18 ? 0 : cells * s.tumor * s.dead; });
    tissue.matrix = space_.field_of([&](const Int3&) { return c_.matrix.rest_fraction; });
    tissue.blood = starting([&](Start::Shares s) { return c_.blood.initial * s.vessels; });
    tissue.lymph = starting([&](Start::Shares s) { return c_.lymph.initial * s.vessels; });
    for (auto* field : {&tissue.myofibroblasts, &tissue.immune, &pressure, &tumor_potential_, &matrix_potential_}) {
        *field = space_.zeros();
    }
    for (int i = 0; i < (setup.drugs.empty() ? drug : lactate); ++i) solutes_[i] = solute_space().zeros();
    if (c_.matrix.elastic_weight > 0) {
        elasticity_.emplace(solute_space(), c_.matrix);
        elastic_potential_ = solute_space().zeros();
    }
}

template <class Real> Stopping Stepper<Real>::stopping(int cycles) const {
    const Numerics& numerics = setup_.numerics;
    if (*numerics.fixed_cycles && steps % 64 != 0) return {.cycles = cycles};
    return {numerics.most_cycles, numerics.tolerance, steps == 0};
}

template <class Real> GridField<Real> Stepper<Real>::refined(GridField<Real>& field) {
    return half_ ? interpolated(*half_, field, space_) : space_.copy_of(field);
}

/// Empty if the solutes share the tissue's grid.
template <class Real> Tissue<Real> Stepper<Real>::coarse_tissue() {
    Tissue<Real> coarse;
    for (const auto& [name, member] : Tissue<Real>::members) {
        if (half_ && member != &Tissue<Real>::immune) coarse.*member = averaged(space_, tissue.*member, *half_);
    }
    return coarse;
}

template <class Real> void Stepper<Real>::irradiate(Input<Real> oxygen_level) {
    for (; fractions_given_ < std::ssize(setup_.fractions); ++fractions_given_) {
        const Fraction& fraction = setup_.fractions[fractions_given_];
        if (fraction.time > time + margin) break;
        const GridField<Real> dose = space_.field_of([&](const Int3& p) { return setup_.dose_at(fraction, p); });
        space_.for_each(Irradiate<Real>{c_.radiation, c_.oxygen.pressure_per_level, dose, oxygen_level, tissue.viable,
                                        tissue.dead});
    }
}

/// Settles what is quasi-static, gives the radiation that is due, and finds the sources.
template <class Real> typename Stepper<Real>::Flow Stepper<Real>::grow(double step) {
    {
        Tissue<Real> coarse = coarse_tissue();
        Tissue<Real>& seen = half_ ? coarse : tissue;
        if (c_.growth.law != Growth::Law::none) {
            settle(solutes_, solute_space(), seen.view(), c_, setup_.medium ? open_ : Walls{}, stopping(1));
        }
        if (elasticity_ && steps % setup_.numerics.elastic_every == 0) {
            elasticity_->equilibrate(seen.matrix, *setup_.numerics.elastic_tolerance);
            elastic_potential_ = elasticity_->response(seen.matrix).potential;
        }
    }
    Solutes<Real> fine;
    for (int i = 0; i < solute_count; ++i) {
        if (solutes_[i] && (half_ || i == growth_factor || i == angiogenic_factor)) fine[i] = refined(solutes_[i]);
    }
    const auto levels = (half_ ? fine : solutes_).view();
    irradiate(levels[oxygen]);

    Flow flow{{space_.scratch(), space_.scratch(), space_.scratch()}, 0, {}, {}, {}};
    const Sources<Real> sources{c_,
                                exposure_during(setup_, time, time + step),
                                tissue.view(),
                                levels,
                                {flow.rates.viable, flow.rates.dead, flow.rates.matrix}};
    flow.fastest_loss = space_.reduce(sources).high(0);
    if (c_.growth.law == Growth::Law::full) {
        const double matrix_loss = c_.matrix.enzyme_loss + c_.matrix.dead_loss + c_.matrix.turnover;
        flow.fastest_loss = std::max({flow.fastest_loss, c_.growth.lysis, matrix_loss});
    }
    flow.growth_factor = std::move(fine[growth_factor]);
    flow.angiogenic_factor = std::move(fine[angiogenic_factor]);
    return flow;
}

template <class Real> void Stepper<Real>::find_flow(Flow& flow) {
    const Interface& interface = c_.interface;
    const double h = space_.spacing();
    const double k = interface.flow_mobility;
    const SurfaceForce<Real> force{tissue.view(), tumor_potential_, matrix_potential_,
                                   Real(interface.tumor_tension / (2 * interface.tumor_width * h)),
                                   Real(interface.matrix_tension / (2 * interface.matrix_width * h))};
    space_.exchange({{tissue.viable, tissue.dead, tissue.matrix}, 2});
    if (k > 0) {
        GridField<Real> source = space_.scratch();
        space_.for_each({{tumor_potential_, matrix_potential_}},
                        PressureSource<Real>{force, flow.rate_views(), Real(k / h), source});
        space_.solve("pressure", ScalarProblem<Real>{pressure, source, {}, {k, k, k}, {}, open_}, stopping(2));
    }
    space_.exchange({{pressure, flow.angiogenic_factor, flow.growth_factor}});
    flow.velocity = space_.scratch_vector();
    space_.for_each_face(Velocity<Real>{force, pressure, open_, Real(k), Real(1 / h), flow.velocity});
}

/// Shortens the step to what the flow and the losses allow, moves the stroma by it, and returns it.
template <class Real> double Stepper<Real>::migrate(Flow& flow, double step) {
    const double h = space_.spacing();
    struct Species {
        const Stroma& kind;
        GridField<Real>& density;
        const GridField<Real>& signal;
        bool present;
    };
    // T cells come first, since they leave the blood vessels as those were at the start of the step.
    const std::array<Species, 4> all{
        {{c_.immune, tissue.immune, flow.growth_factor, c_.immune.recruitment > 0 || setup_.start_from},
         {c_.blood, tissue.blood, flow.angiogenic_factor, true},
         {c_.lymph, tissue.lymph, flow.angiogenic_factor, true},
         {c_.myofibroblasts, tissue.myofibroblasts, flow.growth_factor, true}}};
    Outflows<Real> outflows{};
    for (std::size_t i = 0; i < all.size(); ++i)
        outflows.drifts[i] = {flow.velocity, all[i].signal, Real(all[i].kind.chemotaxis / h)};
    outflows.drifts.back().velocity = flow.velocity;
    const auto speeds = space_.reduce(outflows);
    const double rate = std::max(speeds.high(all.size()) / h, flow.fastest_loss);
    if (!(rate * margin < 0.025)) throw NumericalError("the flow or the death rate has grown without bound");
    step = std::min(step, 0.25 / rate);
    if (c_.growth.law != Growth::Law::full) return step;

    GridField<Real> production = space_.scratch();
    GridField<Real> removal = space_.scratch();
    GridField<Real> next = space_.scratch();
    for (int i = 0; i < std::ssize(all); ++i) {
        const auto& [kind, density, signal, present] = all[i];
        if (!present) continue;
        const double spread = 2 * speeds.high(i) / h + 2 * space_.dimensions() * kind.diffusivity / square(h);
        const double substeps = std::max(1.0, std::ceil(step * spread / 0.9));
        if (!(substeps < 1e5)) throw NumericalError("vessels or stromal cells move too fast for the grid");
        space_.for_each(Turnover<Real>{kind, c_.angiogenic_factor.half_effect, tissue.view(), density, pressure,
                                       flow.angiogenic_factor, flow.growth_factor, production, removal});
        for (int substep = 0; substep < substeps; ++substep) {
            space_.for_each({{density}, 2},
                            Migrate<Real>{outflows.drifts[i], density, production, removal, Real(step / substeps),
                                          Real(1 / h), Real(kind.diffusivity / h), next});
            std::swap(density, next);
        }
    }
    return step;
}

template <class Real> void Stepper<Real>::transport(Flow& flow, double step) {
    const double h = space_.spacing();
    ledger +=
        step * space_.reduce(TumorGain<Real>{tissue.view(), flow.rate_views(), flow.velocity, Real(1 / h)}).sum(0);
    ledger_peak = std::max(ledger_peak, ledger);
    // A voxel reads only its own rates, so the new fractions can take their place.
    Fractions<GridField<Real>>& next = flow.rates;
    space_.for_each(Transport<Real>{tissue.view(),
                                    flow.rate_views(),
                                    flow.velocity,
                                    Real(step),
                                    Real(step / h),
                                    {next.viable, next.dead, next.matrix}});
    std::swap(tissue.viable, next.viable);
    std::swap(tissue.dead, next.dead);
    std::swap(tissue.matrix, next.matrix);
}

template <class Real> void Stepper<Real>::evaluate_potential(Phase phase, GridField<Real>& potential) {
    const GridField<Real> elastic =
        elasticity_ && phase == Phase::matrix ? refined(elastic_potential_) : GridField<Real>();
    space_.for_each({{tissue.viable, tissue.dead, tissue.matrix}},
                    Potential<Real>{c_.interface, c_.matrix, phase, tissue.view(), elastic,
                                    Real(1 / square(space_.spacing())), potential});
}

template <class Real> void Stepper<Real>::relax(Phase phase, double step) {
    const Interface& interface = c_.interface;
    const bool is_tumor = phase == Phase::tumor;
    const double mobility = is_tumor ? interface.tumor_mobility : interface.matrix_mobility;
    GridField<Real>& potential = is_tumor ? tumor_potential_ : matrix_potential_;
    if (mobility == 0) return evaluate_potential(phase, potential);
    GridVector<Real> faces = space_.scratch_vector();
    {
        // The solve starts from the last step's potential. The source is far rougher, and a single cycle from there
        // leaves enough of that roughness to ripple the edge on fine grids.
        GridField<Real> source = space_.scratch();
        evaluate_potential(phase, source);  // which also brings the ghosts that the faces need
        space_.for_each_face(Mobility<Real>{phase, tissue.view(), Real(step * mobility / 2), faces});
        GridField<Real> change = space_.zeros();
        const PhaseProblem<Real> problem{change,
                                         potential,
                                         source,
                                         faces,
                                         2 * interface.well_depth + (is_tumor ? 0 : c_.matrix.restoring),
                                         square(is_tumor ? interface.tumor_width : interface.matrix_width)};
        Stopping effort = stopping(1);
        effort.light = !effort.tolerance && !is_tumor;  // the matrix is less mobile, and has no sharp edge
        space_.solve(is_tumor ? "the tumor's adhesion" : "the matrix's adhesion", problem, effort);
    }
    const Outgoing<Real> outgoing{faces, potential, Real(1 / square(space_.spacing()))};
    GridField<Real> give = space_.scratch();
    GridField<Real> take = space_.scratch();
    GridField<Real> dead_share = is_tumor ? space_.scratch() : GridField<Real>();
    space_.for_each({{potential}}, Allowances<Real>{phase, tissue.view(), outgoing, give, take, dead_share});
    space_.for_each({{give, take, dead_share}},
                    Trade<Real>{outgoing, give, take, dead_share, is_tumor ? tissue.viable : tissue.matrix,
                                is_tumor ? View<Real>(tissue.dead) : View<Real>()});
}

template <class Real> void Stepper<Real>::take_step(double until) {
    const auto event = std::ranges::upper_bound(events_, time + margin);
    const double stop = event == events_.end() || *event > until - margin ? until : *event;
    double step = stop - time < setup_.time.step + margin ? stop - time : setup_.time.step;
    {
        Flow flow = grow(step);
        if (steps == 0) {
            evaluate_potential(Phase::tumor, tumor_potential_);
            evaluate_potential(Phase::matrix, matrix_potential_);
            const auto totals =
                space_.reduce(TissueCensus<Real>{c_.interface, c_.matrix, tissue.view(), pressure, open_, 0});
            ledger = ledger_peak = totals.sum(census::viable) + totals.sum(census::dead);
        }
        find_flow(flow);
        step = migrate(flow, step);
        transport(flow, step);
    }
    relax(Phase::tumor, step);
    relax(Phase::matrix, step);
    time = stop - (time + step) < margin ? stop : time + step;
    last_step = step;
    ++steps;
}

template <class Real> void Stepper<Real>::step(double until) {
    const auto cycles = [&] { return space_.cycles + (half_ ? half_->cycles : 0); };
    const std::int64_t before = cycles();
    try {
        take_step(until);
    } catch (const NumericalError& error) {
        fail(error.what());
    }
    last_cycles = cycles() - before;
}

template <class Real> typename Stepper<Real>::Survey Stepper<Real>::survey() {
    Space<Real>& space = solute_space();
    Tissue<Real> coarse = coarse_tissue();
    Tissue<Real>& seen = half_ ? coarse : tissue;
    Survey found;
    for (int i = 0; i < solute_count; ++i) {
        if (i != fluid_pressure || !setup_.medium)
            found.solutes[i] = solutes_[i] ? space.copy_of(solutes_[i]) : space.zeros();
    }
    try {
        const Stopping converged{setup_.numerics.most_cycles, setup_.numerics.tolerance};
        settle(found.solutes, space, seen.view(), c_, setup_.medium ? open_ : Walls{}, converged);
    } catch (const NumericalError& error) {
        fail(error.what());
    }
    if (setup_.medium) found.solutes[fluid_pressure] = space.zeros();
    if (elasticity_) {
        auto response = elasticity_->response(seen.matrix);
        found.dilation = std::move(response.dilation);
        found.elastic_energy = response.energy / static_cast<double>(space.whole().size());
    } else {
        found.dilation = space.zeros();
    }
    return found;
}

template <class Real> void Stepper<Real>::fail(const std::string& what) {
    std::string place;
    for (const auto& [name, member] : Tissue<Real>::members) {
        const std::vector<Real> values = space_.download(tissue.*member);
        const auto bad = std::ranges::find_if(values, [](Real value) { return !std::isfinite(value); });
        if (bad == values.end() || !place.empty()) continue;
        const Vec3 point = setup_.grid.center_of(space_.own().voxel(bad - values.begin()));
        place = fmt::format(" The field {} is not finite at {} mm.", name, format_point(point));
    }
    throw NumericalError(
        "on day {:.6g}, in step {}, {}.{} Likely causes are a rate far from its default, too long a time.step, or too "
        "low a numerics.most_cycles.",
        time, steps + 1, what, std::ranges::max(all_gather_text(space_.ranks(), place)));
}

template <class Real> void Stepper<Real>::state(Archive& archive) {
    const auto list = [&](const Grid<Real>& grid, const std::string& name, GridField<Real>& field) {
        if (!field) return;
        std::vector<Real> values = archive.restoring() ? std::vector<Real>() : grid.download(field);
        archive.array(name, values);
        if (archive.restoring()) grid.upload(field, values);
    };
    for (int axis = 0; axis < 3; ++axis) {
        std::int64_t length = setup_.grid.cells()[axis];
        double spacing = space_.spacing();
        archive.value(fmt::format("cells_{}", "xyz"[axis]), length);
        if (axis == 0) archive.value("spacing", spacing);
        if (length == setup_.grid.cells()[axis] && spacing == space_.spacing()) continue;
        throw InputError("start_from names a run on another grid. Keep its grid.cells and grid.spacing.");
    }
    std::vector<std::uint64_t> ids = ids_of(space_);
    archive.table("voxels", ids);
    for (const auto& [name, member] : Tissue<Real>::members) list(space_, name, tissue.*member);
    if (archive.purpose() == Archive::Purpose::start_from) return;  // the rest follows from these, in the first step
    list(space_, "pressure", pressure);
    list(space_, "tumor_potential", tumor_potential_);
    list(space_, "matrix_potential", matrix_potential_);
    if (half_) archive.table("coarse_voxels", ids = ids_of(*half_));
    for (int i = 0; i < solute_count; ++i) list(solute_space(), solute_names[i], solutes_[i]);
    list(solute_space(), "elastic_potential", elastic_potential_);
    for (int axis = 0; elasticity_ && axis < 3; ++axis) {
        list(solute_space(), fmt::format("displacement_{}", "xyz"[axis]), elasticity_->displacement[axis]);
    }
    archive.value("time", time);
    archive.value("steps", steps);
    archive.value("last_step", last_step);
    archive.value("last_cycles", last_cycles);
    archive.value("fractions_given", fractions_given_);
    archive.value("ledger", ledger);
    archive.value("ledger_peak", ledger_peak);
}

template <class Real> std::vector<StateArray> Stepper<Real>::arrays() {
    std::vector<StateArray> all;
    const auto add = [&](const char* name, const Grid<Real>& grid, const GridField<Real>& field) {
        if (field) all.push_back(state_array(name, grid, field));
    };
    for (const auto& [name, member] : Tissue<Real>::members) add(name, space_, tissue.*member);
    add("pressure", space_, pressure);
    for (int i = 0; i < solute_count; ++i) add(solute_names[i], solute_space(), solutes_[i]);
    return all;
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace vivace::tumor

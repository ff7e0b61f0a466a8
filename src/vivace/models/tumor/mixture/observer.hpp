#pragma once

#include "vivace/device/host_loops.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/tumor/equations/fields.hpp"
#include "vivace/models/tumor/equations/observables.hpp"
#include "vivace/models/tumor/mixture/stepper.hpp"
#include "vivace/models/tumor/output/therapy_figures.hpp"

namespace vivace::tumor {

/// What is seen of a stepper's state: a row of the series, and the fields. Looking changes no bit. Every call but
/// forget() is collective.
template <class Space> class Observer {
public:
    using Real = typename Space::Real;

    Observer(const Parameters& parameters, const Inputs& inputs, Stepper<Space>& stepper, const Context& context)
        : parameters_(parameters), inputs_(inputs), context_(context), stepper_(stepper) {}

    /// Call it before the state changes.
    void forget() { diagnostics_.reset(); }

    Simulation::Row row() {
        const Constants& c = parameters_.constants;
        Tissue<Real>& tissue = state_.tissue;
        state_.space().exchange({{tissue.viable, tissue.dead, tissue.matrix}});
        const auto solid = state_.space().reduce(TissueObservables<Real>{.interface = c.interface,
                                                                         .matrix = c.matrix,
                                                                         .tissue = tissue.view(),
                                                                         .pressure = state_.pressure,
                                                                         .open = stepper_.open(),
                                                                         .spacing = state_.space().spacings()});
        const auto dissolved =
            state_.solute_space().reduce(SoluteObservables<Real>{.ions = c.ions, .solutes = diagnostics().solutes});
        const double volume = parameters_.grid.voxel_volume();
        const double tumor = solid.sum(observed::viable) + solid.sum(observed::dead);
        const auto in_tumor = [&](observed::Sum sum) { return tumor > 0 ? solid.sum(sum) / tumor : 0; };
        const double ledger_error = state_.ledger_peak > 0 ? std::abs(tumor - state_.ledger) / state_.ledger_peak : 0;
        const double elastic = diagnostics().elastic_energy * static_cast<double>(parameters_.grid.box().size());
        if (solid.high(observed::tumor_on_open_wall) > 0.01) {
            context_.log.warn("the tumor has reached an open wall, and what leaves is not counted. Use a larger grid.");
        }
        if (c.growth.law != Growth::Law::none && diagnostics().moments.normalization() > 2) {
            context_.log.warn(
                "the tumor is smaller than its edge, so it may grow too slowly or not at all. Lower "
                "interface.tumor_width, matrix_width and grid.spacing together.");
        }
        const Isosurface cut = outline();
        if (ledger_error > 1e-3) {
            context_.log.warn("the mass ledger is off by more than 0.1%. Try numerics.fixed_cycles = false.");
        }
        Simulation::Row row{{"viable", volume * solid.sum(observed::viable)},
                            {"dead", volume * solid.sum(observed::dead)},
                            {"volume", volume * cut.voxels},
                            {"matrix_excess", volume * solid.sum(observed::matrix_excess)},
                            {"radius_axis", radius(1, cut.level)},
                            {"radius_diagonal", radius(parameters_.grid.dimensions(), cut.level)},
                            {"oxygen_min", -c.oxygen.pressure_per_level * dissolved.high(observed::negated_oxygen)},
                            {"glucose_min", -dissolved.high(observed::negated_glucose)},
                            {"lactate_max", dissolved.high(observed::lactate)},
                            {"ph_min", -dissolved.high(observed::negated_ph)},
                            {"matrix_max", solid.high(observed::matrix)},
                            {"myofibroblast_max", solid.high(observed::myofibroblasts)},
                            {"blood_in_tumor", in_tumor(observed::blood_in_tumor)},
                            {"lymph_in_tumor", in_tumor(observed::lymph_in_tumor)},
                            {"immune_in_tumor", in_tumor(observed::immune_in_tumor)},
                            {"blood_max", solid.high(observed::blood)},
                            {"pressure_max", solid.high(observed::pressure)},
                            {"fluid_pressure_max", dissolved.high(observed::fluid_pressure)},
                            {"energy", volume * (solid.sum(observed::energy) + elastic)},
                            {"fraction_min", -solid.high(observed::negated_fraction)},
                            {"ledger_error", ledger_error},
                            {"step", state_.last_step},
                            {"cycles", static_cast<double>(state_.last_cycles)}};
        for (const Drug& given : parameters_.therapy.drugs)
            row.emplace_back(plasma_column(given), given.level(state_.time));
        return row;
    }

    /// On a uniform grid, at a VoxelSample with this stride.
    std::vector<Field> fields(const std::vector<std::string>& names, int stride) {
        stride_ = stride;
        std::vector<Field> all;
        all.reserve(names.size());
        for (const std::string& name : names)
            all.push_back({{name, std::string(field_kind(name).unit)}, values_of(name), shown()});
        return all;
    }

    /// The level of the tumor's share of the cells that encloses its volume.
    double outline_level() { return outline().level; }

private:
    using Values = std::vector<float>;

    /// `function` of each voxel's values.
    template <class Function, class... Rest>
    Values combined(const Function& function, Values first, const Rest&... rest) const {
        const auto combine = [&](std::size_t i) { first[i] = static_cast<float>(function(first[i], rest[i]...)); };
        parallel_for(context_.device, first.size(), combine, light_grain);
        return first;
    }

    typename Stepper<Space>::Diagnostics& diagnostics() {
        return diagnostics_ ? *diagnostics_ : diagnostics_.emplace(stepper_.diagnostics());
    }

    struct Isosurface {
        double voxels;  ///< the sum of the tumor's share of the cells
        double level;   ///< of that share, which encloses as many
    };

    /// Newton's method, within a bracket.
    Isosurface outline() {
        Space& space = state_.space();
        GridField<Real> share = space.scratch();
        Isosurface cut{.voxels = space.reduce(TumorShare<Real>{.tissue = state_.tissue.view(), .share = share}).sum(0),
                       .level = 0.5};
        space.exchange({{share}});
        for (double low = 0, high = 1; high - low > 1e-6;) {
            const auto enclosed = space.reduce(Enclosed<Real>{.field = share, .level = Real(cut.level)});
            const double excess = enclosed.sum(0) - cut.voxels;
            if (!(std::abs(excess) > 1e-6 * std::max(cut.voxels, 1.0))) break;
            (excess > 0 ? low : high) = cut.level;
            const double next = cut.level + excess / enclosed.sum(1);
            cut.level = low < next && next < high ? next : (low + high) / 2;
        }
        return cut;
    }

    /// From the center, along a line that rises on the first `axes` axes, to where the tumor's share last has a level.
    double radius(int axes, double level) {
        const Domain& grid = parameters_.grid;
        const Vec3& center = inputs_.initial.center();
        std::vector<Int3> line;
        Vec3 direction{};
        Int3 p = grid.voxel_at(center);
        for (int axis = 0; axis < axes; ++axis) direction[axis] = p[axis] + 1 < grid.lengths[axis] ? 1 : -1;
        while (grid.box().contains(p)) {
            line.push_back(p);
            for (int axis = 0; axis < axes; ++axis) p[axis] += static_cast<int>(direction[axis]);
        }
        std::vector<double> share = state_.space().probe(state_.tissue.viable, line);
        const std::vector<double> dead = state_.space().probe(state_.tissue.dead, line);
        const std::vector<double> matrix = state_.space().probe(state_.tissue.matrix, line);
        for (std::size_t i = 0; i < line.size(); ++i) share[i] = (share[i] + dead[i]) / (1 - matrix[i]);
        for (std::size_t i = line.size(); i-- > 0;) {
            if (share[i] < level) continue;
            const double further = i + 1 < line.size() ? (share[i] - level) / (share[i] - share[i + 1]) : 0.5;
            return dot(grid.center_of(line[i]) - center, normalized(direction)) +
                   further * grid.spacing * norm(direction);
        }
        return 0;
    }

    /// This rank's part of a frame: its own box of a uniform grid, or all of it on the root.
    Box shown() {
        if constexpr (Space::is_uniform) {
            return VoxelSample{parameters_.grid.cells(), stride_}.within(state_.space().own());
        } else {
            return context_.ranks.is_root() ? inputs_.window.grid.box() : Box{};
        }
    }
    Values shown(GridField<Real>& field) {
        if constexpr (Space::is_uniform) {
            return state_.space().rounded(field, stride_);
        } else {
            return state_.space().picture(field, inputs_.window.level, inputs_.window.box);
        }
    }
    Values shown(GridField<Real>&& field) { return shown(field); }

    Values values_of(const std::string& name) {
        const Constants& c = parameters_.constants;
        Space& space = state_.space();
        const auto solute = [&](int which) { return shown(state_.refined(diagnostics().solutes[which])); };
        for (const auto& [known, member] : Tissue<Real>::members) {
            if (name == known) return state_.tissue.*member ? shown(state_.tissue.*member) : Values(shown().size());
        }
        if (name == "pressure") return shown(state_.pressure);
        if (name == "dilation") return shown(state_.refined(diagnostics().dilation));
        if (name == "oxygen")
            return combined([&](double n) { return c.oxygen.pressure_per_level * n; }, solute(oxygen));
        if (name == "fluid_speed") {
            GridField<Real> pressure = state_.refined(diagnostics().solutes[fluid_pressure]);
            GridField<Real> slopes = space.scratch();
            space.for_each({{pressure}}, Slope<Real>{.field = pressure, .spacing = space.spacings(), .slope = slopes});
            return combined([&](double slope) { return c.fluid.conductivity * slope; }, shown(slopes));
        }
        if (name == "host") {
            Values host = combined([](double viable) { return 1 - viable; }, values_of("viable"));
            for (const char* other : {"dead", "matrix"})
                host = combined(std::minus(), std::move(host), values_of(other));
            return host;
        }
        if (name == "ph") {
            const Values base = solute(bicarbonate);
            const auto ph = [&](double acid, double b) { return ph_of<Batch<double, 1>>(b, acid, c.ions).raw; };
            return combined(ph, solute(carbon_dioxide), base);
        }
        if (name == "sodium" || name == "chloride") {
            // Both are in equilibrium with the plasma, at the potential that keeps the tissue neutral.
            const auto level = [&](double ph, double anions) {
                const double charge = anions + c.ions.other_anions - std::pow(10, 3 - ph);
                return std::sqrt(square(charge) / 4 + c.ions.sodium * c.ions.chloride) +
                       (name == "sodium" ? 0.5 : -0.5) * charge;
            };
            Values anions = solute(lactate);
            anions = combined(std::plus(), std::move(anions), solute(bicarbonate));
            return combined(level, values_of("ph"), anions);
        }
        return solute(static_cast<int>(std::ranges::find(solute_names, name) - solute_names.begin()));
    }

    const Parameters& parameters_;
    const Inputs& inputs_;
    const Context& context_;
    Stepper<Space>& stepper_;
    State<Space>& state_ = stepper_.state;
    int stride_ = 1;                                                   // of the fields that are being found
    std::optional<typename Stepper<Space>::Diagnostics> diagnostics_;  // of the present state
};

}  // namespace vivace::tumor

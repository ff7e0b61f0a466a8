#pragma once

#include "vivace/models/agents/mechanics/forces.hpp"
#include "vivace/models/agents/phenotype/plugin_step.hpp"
#include "vivace/models/agents/setup/parameters.hpp"
#include "vivace/models/agents/setup/sites.hpp"
#include "vivace/models/agents/setup/vocabulary.hpp"
#include "vivace/models/agents/state/cells.hpp"

namespace vivace::agents {

/// Cells that are given one by one.
struct ListedCells {
    std::vector<ListedCell> cells;
    std::vector<int> behaviors;  ///< for which a file gives values
    std::vector<double> values;  ///< by cell, then by those behaviors; NaN keeps the type's
    std::vector<Extent> ranges;  ///< of those values, by those behaviors
    double largest_volume = 0;
};

/// A [[cells]] table.
struct Group {
    Sites sites{};
    std::shared_ptr<const ListedCells> list;  ///< empty unless the shape is a list; runs may share it

    /// For use on the host.
    Sites on_host() const {
        Sites view = sites;
        view.listed = View<const ListedCell>(list->cells.data());
        return view;
    }
};

struct CompiledSubstance {
    std::string name;
    SubstanceKeys keys;
    const Drug* drug;
    double per_micromolar;  ///< of the drug, in the substance's unit
    int every;              ///< mechanics steps between implicit solves
};

/// A type's plug-in, with its names resolved.
struct CompiledPlugin {
    int type;
    Plugin code;
    std::vector<Signal> signals;
    std::vector<int> columns;  ///< of its state, and then of its behaviors

    bool reads_neighbors() const { return code.table().kernels[PluginStep::remember] != nullptr; }
};

/// The fastest that any cell can change, in 1/min. The default steps follow from these.
struct FastestRates {
    double events = 0;     ///< deaths, changes of type, repair, and cycles of one phase
    double renewal = 0;    ///< multiplication and repair, which no chance makes exact at every step
    double phases = 0;     ///< the exit from one of several phases
    double volumes = 0;    ///< the relaxation of a compartment
    double stiffness = 0;  ///< the slope of a pair's speed over its overlap
};

/// A case with its names resolved and its files read: all that a Tissue is made from.
struct CompiledModel {
    const Parameters* parameters = nullptr;  ///< with their defaults filled in; they must outlive this
    std::int64_t seed = 0;
    Space space{};

    TimeKeys stated_time;     ///< before the steps that the case leaves out were derived
    double dt = 0;            ///< of the mechanics
    int diffusion_steps = 1;  ///< in a mechanics step
    int phenotype_every = 1;

    Vocabulary vocabulary;
    std::vector<CellType> types;
    std::vector<double> base;     ///< by type, then behavior
    std::vector<bool> regulated;  ///< likewise: whether a rule or a plug-in sets it
    std::vector<int> column;      ///< by behavior: its place in `behavior_columns`, or -1
    std::vector<Column> behavior_columns;
    std::vector<bool> names_migration;  ///< by type: whether the case gives it a speed or a chemotactic response
    std::vector<Response> responses;
    std::vector<Rule> rules;
    std::vector<CompiledPlugin> plugins;
    std::vector<CompiledSubstance> substances;
    std::vector<Group> groups;
    double initial_cells = 0;  ///< roughly, for a large ball

    // What the cells can do, so that nothing is spent on the rest.
    Law law = Law::none;
    ForceConstants forces{};
    bool cuts_off = false;        ///< the cortex force, at the largest diameter
    bool passive = false;         ///< all cells follow their pair forces and nothing else
    bool uniform_traits = false;  ///< their forces differ by their radii alone
    bool affinities = false, transforms = false, senses_contact = false, contact_events = false;
    bool has_motility = false, has_damage = false;
    double gradient_floor = 0;  ///< chemotaxis fades out below this gradient
    RangeRule range{};
    FastestRates fastest;

    std::size_t place_of(int type, int which) const { return type * vocabulary.number().behaviors() + which; }
    double base_of(int type, int which) const { return base[place_of(type, which)]; }
    bool is_regulated(int type, int which) const { return regulated[place_of(type, which)]; }
    double phenotype_dt() const { return dt * phenotype_every; }
    bool keeps_lineage() const { return parameters->lineage.value_or(false); }
    bool needs_traits() const { return senses_contact || contact_events || (law != Law::none && !uniform_traits); }

    /// On the device, with neighbor lists of this width.
    double bytes_per_cell(const Columns& columns, int width) const {
        const double work = 66 + (needs_traits() ? 16 : 0) + (contact_events ? 16 : 0) +
                            (affinities ? 4 * vocabulary.number().types : 0) + 4 * width;
        const auto cells = static_cast<std::size_t>(std::min(initial_cells, 1e15)) + 8;
        const double spare = static_cast<double>(with_spare(cells)) / static_cast<double>(cells);
        return (static_cast<double>(columns.bytes_per_cell()) + work) * spare;
    }
};

}  // namespace vivace::agents

#pragma once

#include "vivace/engine/case/drug.hpp"
#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/agents/mechanics/forces.hpp"
#include "vivace/models/agents/phenotype/plugin_step.hpp"
#include "vivace/models/agents/setup/keys.hpp"
#include "vivace/models/agents/setup/sites.hpp"
#include "vivace/models/agents/setup/vocabulary.hpp"

namespace vivace::agents {

/// A [[cells]] table, with what its Sites will view on a device.
struct Group {
    Sites sites{};
    std::vector<ListedCell> listed;
    std::vector<double> values;
    std::vector<int> behaviors;

    /// For use on the host.
    Sites on_host() const {
        Sites view = sites;
        view.listed = View<const ListedCell>(listed.data());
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
    Space space{};
    std::optional<Int3> decomposition;
    bool soft_wall = false;

    double dt = 0;
    int diffusion_steps = 1;  ///< in a mechanics step
    int phenotype_every = 1;
    double tolerance = 0;
    bool rules_first = false, lineage = false;
    bool exponential_chances = false;
    bool before_1_14 = false;   ///< it follows those releases of PhysiCell
    double gradient_floor = 0;  ///< chemotaxis fades out below this gradient
    double attack_spring = 0;   ///< 1/min

    Vocabulary vocabulary;
    std::vector<CellType> types;
    std::vector<double> base;
    std::vector<int> column, conserved;
    std::vector<Response> responses;
    std::vector<Rule> rules;
    std::vector<CompiledPlugin> plugins;
    std::vector<CompiledSubstance> substances;
    std::vector<Group> groups;
    double initial_cells = 0;  ///< roughly, for a large ball

    // What the cells can do, so that nothing is spent on the rest.
    OptionalColumns columns;
    Law law = Law::none;
    ForceConstants forces{};
    bool cuts_off = false;
    bool passive = false, uniform_traits = false, affinities = false;
    bool transforms = false, senses_contact = false, contact_events = false;
    RangeRule range{};
    FastestRates fastest;

    bool needs_traits() const { return senses_contact || contact_events || (law != Law::none && !uniform_traits); }
    /// On the device, with lists of this width.
    double bytes_per_cell(int width) const;
};

}  // namespace vivace::agents

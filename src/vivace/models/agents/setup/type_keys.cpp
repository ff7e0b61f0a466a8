#include "vivace/models/agents/setup/type_keys.hpp"

#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {
namespace {

/// Lets a key take whatever a behavior or a signal can measure. Which it must be is known once names are resolved.
Key& with_any_unit(Key& key) {
    key.units = {own_unit, "1/min", "min", "um/min", "um^3", "um^3/min", "uM", "mmHg"};
    return key;
}

}  // namespace

void RuleKeys::declare(Keys& keys) {
    keys.add("signal", signal, "What the cell senses.").required();
    keys.add("increases", increases, "The behavior that a high signal raises.");
    keys.add("decreases", decreases, "The behavior that a high signal lowers.");
    with_any_unit(keys.add("to", to, "The behavior's value when the signal saturates.")).required();
    keys.add("shape", shape, "Of the response.").choices({"hill", "ramp", "step"});
    with_any_unit(keys.add("half_max", half_max, "The signal at half the response; or where a step is taken."))
        .above(0);
    keys.add("power", power, "The Hill power.").above(0);
    with_any_unit(keys.add("from", from, "The signal at which a ramp begins."));
    with_any_unit(keys.add("until", until, "The signal at which a ramp saturates."));
    keys.add("dead", dead, "Whether the rule applies to dead cells too.");
}

void RuleKeys::check(Problems& problems) const {
    if (increases.has_value() == decreases.has_value()) problems.add("", "needs one of increases and decreases.");
    const bool is_ramp = shape == RuleShape::ramp;
    if (half_max.has_value() == is_ramp || power.has_value() != (shape == RuleShape::hill) ||
        from.has_value() != is_ramp || until.has_value() != is_ramp) {
        problems.add("", "takes {}, and no other numbers, for its shape.",
                     is_ramp                    ? "from and until"
                     : shape == RuleShape::step ? "half_max"
                                                : "half_max and power");
    }
}

void TypeKeys::Rates::declare(Keys& keys) {
    keys.add("fluid", fluid, "Of the fluid.").unit("1/min").at_least(0);
    keys.add("nuclear", nuclear, "Of the nuclear solid.").unit("1/min").at_least(0);
    keys.add("cytoplasm", cytoplasm, "Of the cytoplasmic solid.").unit("1/min").at_least(0);
}

void TypeKeys::Force::declare(Keys& keys) {
    keys.add("law", law, "All types that have a force share one law.")
        .choices({"quadratic", "cortex", "spring", "none"});
    keys.add("cutoff", cutoff, "Cortex: its whole range, or only up to the largest diameter, as in BioDynaMo.")
        .choices({"full", "largest_diameter"});
    keys.add("density", density, "Cortex: mass per volume.").above(0).changeable();
    keys.add("mass", mass, "Cortex: a fixed mass, in place of the density.").above(0).changeable();
    keys.add("adherence", adherence, "Cortex: the force that it takes to move the cell.").at_least(0).changeable();
    keys.add("stiffness", stiffness, "Spring: speed per overlap.").unit("1/min").at_least(0).changeable();
}

void TypeKeys::Force::check(Problems& problems) const {
    if (law == Law::spring && !stiffness)
        problems.add("", "needs a stiffness, as in {{ law = \"spring\", stiffness = 1 }}.");
}

void TypeKeys::Volume::declare(Keys& keys) {
    keys.add("law", law,
             "Fluid and two solids that relax; growth at the `growth rate` up to division.diameter; or no change.")
        .choices({"compartments", "linear", "constant"});
    keys.add("total", total, "At the start; by default 2494.").unit("um^3").above(0).at_most(1e11);
    keys.add("diameter", diameter, "At the start, in place of the total.").unit("um").above(0).at_most(5000);
    keys.add("nucleus", nucleus, "Its volume; by default 540/2494 of the total.").unit("um^3").at_least(0);
    keys.add("fluid_fraction", fluid_fraction, "Of a live cell.").at_least(0).at_most(1).changeable();
    keys.add("rates", rates, "At which a live cell's compartments relax.").changeable();
}

double TypeKeys::Volume::size() const { return diameter ? ball_factor * cube(*diameter / 2) : total.value_or(2494); }

void TypeKeys::Volume::check(Problems& problems) const {
    if (total && diameter) problems.add("diameter", "cannot be given along with a total.");
}

void TypeKeys::Cycle::declare(Keys& keys) {
    std::vector<std::string> names;
    names.reserve(cycle_models.size());
    for (const CycleModel& known : cycle_models) names.emplace_back(known.name);
    keys.add("model", model, "By default live with compartments, and otherwise none.").choices(names);
    keys.add("fixed", fixed, "The phases, from 0, that last exactly 1/rate. By default the model's own.")
        .at_least(0)
        .or_single();
}

void TypeKeys::Division::declare(Keys& keys) {
    keys.add("diameter", diameter, "Linear volume: a larger cell divides.").unit("um").above(0).at_most(5000);
    keys.add("probability", probability, "That a division which is due takes place.").at_least(0).at_most(1);
    keys.add("fallback", fallback, "The type that the cell becomes if it does not.");
}

void TypeKeys::Death::declare(Keys& keys) {
    keys.add("apoptosis_duration", apoptosis_duration, "Until an apoptotic cell is removed.").unit("min").at_least(0);
    keys.add("lysed_duration", lysed_duration, "Until a burst cell is removed.").unit("min").at_least(0);
    keys.add("apoptosis_fixed", apoptosis_fixed, "Whether that duration is exact, or the mean of a random one.");
    keys.add("lysed_fixed", lysed_fixed, "Likewise for a burst cell.");
    keys.add("rupture", rupture, "A necrotic cell bursts at this multiple of its volume at death.").at_least(0);
    keys.add("apoptotic", apoptotic, "The compartments' rates in apoptosis.");
    keys.add("swelling", swelling, "Their rates in necrosis, until the cell bursts.");
    keys.add("lysed", lysed, "Their rates after that.");
}

void TypeKeys::Motility::declare(Keys& keys) {
    keys.add("enabled", enabled,
             "Whether it migrates. By default if `set` or a rule names its migration speed or a chemotactic response.");
    keys.add("normalize_gradients", normalize_gradients, "Whether chemotaxis weighs only each gradient's direction.");
    keys.add("fixed_chemotaxis", fixed_chemotaxis,
             "Whether it keeps the chemotactic responses in `set`, whatever rules or a file of cells say.");
    keys.add("step_length", step_length, "Of a jump in a random direction at every step.")
        .unit("um")
        .at_least(0)
        .at_most(1000);
    keys.add("step_cube", step_cube, "A jump at every step of up to this much along each axis.")
        .unit("um")
        .at_least(0)
        .at_most(1000);
}

void TypeKeys::declare(Keys& keys) {
    keys.add("force", force, "Between cells.").shorthand("law");
    keys.add("volume", volume, "Its size, and how that changes.").shorthand("law");
    keys.add("cycle", cycle, "Its phases. Their exit rates are behaviors.").shorthand("model");
    keys.add("division", division, "When it divides.").changeable();
    keys.add("death", death, "What follows death. The death rates are behaviors.").changeable();
    keys.add("motility", motility, "Its own motion. Speed, bias and persistence are behaviors.")
        .shorthand("enabled")
        .changeable();
    keys.add("sensing_radius", sensing_radius,
             "It is in contact with the centers this near, in place of the cells within adhesion distance.")
        .unit("um")
        .above(0)
        .at_most(5000)
        .changeable();
    keys.add("id", id, "Its number in a cells.csv; by default its place among the types, from 0.").at_least(0);
    with_any_unit(keys.add("set", set, "Base values of behaviors, by their names. A bare number is in um and min."))
        .changeable();
    keys.add("custom", custom, "Variables of your own, and their values at the start.").changeable();
    keys.add("conserved", conserved, "The custom variables that are shared out at division, and gained by eating.")
        .or_single();
    keys.add("rules", rules, "How behaviors follow signals.").changeable();
    keys.add("rules_file", rules_file, "A cell_rules.csv. Each row applies to the type that it names.");
    plugin_keys.declare(keys, "A behavior of your own: a C++ header, after `vivace compile`.");
}

void TypeKeys::check(Problems& problems) {
    plugin = plugin_keys.load(PluginKind::behavior, problems);
    for (std::size_t i = 0; plugin && i < plugin->state_names().size(); ++i) {  // its state is custom variables
        const std::string& name = plugin->state_names()[i];
        if (std::ranges::count(custom, name, &std::pair<std::string, double>::first) == 0)
            custom.emplace_back(name, plugin->table().state.values[i]);
    }
    if (!cycle.model) cycle.model = volume.law == VolumeLaw::compartments ? "live" : "none";
    for (const int phase : cycle.fixed.value_or(std::vector<int>())) {
        if (phase >= cycle_model().phases)
            problems.add("cycle.fixed", "names phase {}, but the {} cycle has {}, counted from 0.", phase, *cycle.model,
                         cycle_model().phases);
    }
}

const CycleModel& TypeKeys::cycle_model() const {
    return *std::ranges::find_if(cycle_models, [&](const CycleModel& known) { return known.name == *cycle.model; });
}

}  // namespace vivace::agents

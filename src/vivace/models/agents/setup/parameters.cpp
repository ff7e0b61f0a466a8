#include "vivace/models/agents/setup/parameters.hpp"

#include "vivace/core/text.hpp"

namespace vivace::agents {

void Parameters::declare(Keys& keys) {
    keys.add("replicas", replicas, "Runs that differ in their random numbers. The results are their means.")
        .at_least(1)
        .at_most(100000);
    keys.add("lineage", lineage,
             "Whether to keep every birth, for lineage.csv. By default up to a million initial cells.");
    keys.add("rules_file", rules_file, "A cell_rules.csv as PhysiCell reads it.");
    keys.add("conventions", conventions,
             "For an imported project: the release of PhysiCell to follow. 1.13 stands for all before 1.14.")
        .choices(convention_names);
    keys.add("attack_spring", attack_spring, "How quickly an attack draws its two cells together, per distance.")
        .unit("1/min")
        .at_least(0)
        .changeable();
    keys.add("drug_time_unit", drug_time_unit,
             "Lets the times of a [[drug]] in this file be bare numbers, as they are in a resolved case.")
        .choices({"day"});
    keys.add("domain", domain, "Space.").required();
    keys.add("time", time, "How long, and in what steps.");
    keys.add("substance", substances, "What diffuses, by name.");
    keys.add("type", types, "The cell types, by name.");
    keys.add("cells", groups, "The cells at the start, and those that a change adds.").or_single().changeable();
    keys.add("drug", drugs, "Dosing schedules, for a substance's dirichlet.drug. Here their times need units.")
        .changeable();
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("output", output, "What is written, and when.");
}

void Parameters::check(Problems& problems, Accuracy accuracy) {
    if (types.empty()) problems.add("type", "is missing. Describe a cell type, as in [type.tumor].");
    if (types.size() > Status::most_types) problems.add("type", "lists more than {} types.", Status::most_types);
    for (const auto& [name, keys] : types) {  // PhysiCell lets such a cell settle at the volume of its nucleus
        const std::optional<double> nucleus = keys.volume.nucleus;
        if (!conventions && (nucleus == 0 || nucleus > keys.volume.size()))
            problems.add("type." + name + ".volume.nucleus", "must be above 0, and not larger than the cell.");
    }
    numerics.tolerance = numerics.tolerance.value_or(accuracy == Accuracy::fast ? 1e-4 : 1e-8);

    std::vector<std::string> names;
    for (const auto& [name, keys] : substances) {
        if (trimmed(name).empty() || name.find('/') != std::string::npos || name == ".")
            problems.add("substance." + name, "needs a name, without a slash in it.");
        names.push_back(name);
    }
    output.fields = *(output.substances = output.substances.value_or(names));
    for (const std::string& name : output.fields) {
        if (std::ranges::count(names, name) == 0)
            problems.add("output.fields", "names \"{}\", which is no substance; {}", name, suggestion(name, names));
    }
    output.settle(time.end, time.step);
}

}  // namespace vivace::agents

#include "vivace/models/agents/setup/changes.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/describe_keys.hpp"
#include "vivace/models/agents/setup/time_steps.hpp"

namespace vivace::agents {
namespace {

/// Returns whether they are the same.
bool check_names(const std::string& table, const std::vector<std::string>& before,
                 const std::vector<std::string>& after, Problems& problems) {
    for (const std::string& name : after) {
        if (std::ranges::count(before, name) == 0)
            problems.add(key_path(table, name), "is new, but a change cannot add a {}. Define it in the case.", table);
    }
    return before == after;
}

void check_placed_groups(const Parameters& before, const Parameters& after, Problems& problems) {
    const auto values_of = [](GroupKeys keys) { return resolved(slot_of(keys)); };
    for (std::size_t i = 0; i < before.groups.size(); ++i) {
        if (i < after.groups.size() && values_of(before.groups[i]) == values_of(after.groups[i])) continue;
        return problems.add(fmt::format("cells[{}]", i),
                            "has been placed already, and cannot change. To add cells, set cells[{}].",
                            before.groups.size());
    }
}

void check_drug_files(const Parameters& before, const Parameters& after, Problems& problems) {
    for (std::size_t i = 0; i < after.drugs.size(); ++i) {
        if (after.drugs[i].file && (i >= before.drugs.size() || after.drugs[i].file != before.drugs[i].file))
            problems.add(fmt::format("drug[{}].file", i), "is read only at the start. Set the drug's own keys.");
    }
}

/// Whether a type migrates was decided at the start, so a speed alone would do nothing.
void check_motility(const CompiledModel& before, const CompiledModel& after, Problems& problems) {
    for (std::size_t type = 0; type < after.types.size(); ++type) {
        const bool stays_still = !before.types[type].motile && !after.types[type].motile;
        if (stays_still && after.names_migration[type] && !before.names_migration[type])
            problems.add("type." + after.vocabulary.types()[type] + ".motility.enabled",
                         "is false, so the new migration would have no effect. Set it to true in the same change.");
    }
}

void check_steps(const CompiledModel& original, const CompiledModel& after, Problems& problems) {
    const TimeKeys& taken = after.parameters->time;
    const TimeKeys needed = with_derived_steps(original.stated_time, after);
    const auto is_too_long = [](double step, double longest) { return step > longest * (1 + 1e-9); };
    if (!is_too_long(taken.step, needed.step) && !is_too_long(*taken.phenotype_step, *needed.phenotype_step)) return;
    const bool is_exponential = after.parameters->numerics.chances == Chances::exponential;
    problems.add(
        "time",
        "has steps that suit the rates at the start, but a change needs shorter ones, and steps cannot change in "
        "mid-run. State time.step = {:.12g} and time.phenotype_step = {:.12g} in the case{}.",
        needed.step, *needed.phenotype_step, is_exponential ? R"(, with numerics.chances = "exponential")" : "");
}

}  // namespace

void check_change(const CompiledModel& original, const CompiledModel& before, const CompiledModel& after,
                  Problems& problems) {
    check_names("substance", before.vocabulary.substances(), after.vocabulary.substances(), problems);
    if (check_names("type", before.vocabulary.types(), after.vocabulary.types(), problems))
        check_motility(before, after, problems);
    check_placed_groups(*before.parameters, *after.parameters, problems);
    check_drug_files(*before.parameters, *after.parameters, problems);
    check_steps(original, after, problems);
}

}  // namespace vivace::agents

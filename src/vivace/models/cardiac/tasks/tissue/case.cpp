#include "vivace/models/cardiac/tasks/tissue/case.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/setup/sites.hpp"
#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

namespace vivace::cardiac {

void TissueCase::declare(Keys& keys) {
    declare_start_from(keys);
    TissueKeys::declare(keys);
}

void TissueCase::check(Problems& problems) {
    settle(accuracy, problems);
    if (start_from && prepacing)
        problems.add("prepacing", "has no effect with start_from, which sets every cell's state; keep one.");
}

void TissueCase::find_sites(Log& log, Problems& problems) {
    const Bounds bounds = bounds_of(tissue().mesh().points);
    const std::string extent =
        fmt::format("The mesh reaches from {} to {} mm", format_point(bounds.low), format_point(bounds.high));
    for (const Stimulus& stimulus : stimuli) {
        const std::string name = fmt::format("stimulus[{}]", stimulated_.size());
        if (stimulus.start >= time.end)
            log.warn("{} starts at {} ms, which is not before time.end.", name, stimulus.start);
        if (!stimulated_.emplace_back(select_unknowns(tissue(), stimulus)).empty()) continue;
        const bool volumes = numerics.scheme == Scheme::fv;
        const std::string reason =
            stimulus.box || stimulus.ball
                ? fmt::format("{}, and a {} must lie inside.", extent, volumes ? "tetrahedron's center" : "node")
            : stimulus.nodes && volumes ? "With finite volumes, all four nodes of a tetrahedron must be in the file."
                                        : "`vivace inspect` lists a mesh's tags and surfaces.";
        problems.add(name, "selects nothing that conducts. {}", reason);
    }
    for (const Probe& probe : probes) {
        const Vec3& nearest = tissue().positions()[probed_.emplace_back(nearest_unknowns(tissue(), probe.at))[0]];
        if (norm(nearest - probe.at) <= 2 * tissue().mean_edge()) continue;
        log.warn("probe \"{}\" is {:.3g} mm from conducting tissue, and reads it at {}.", probe.name,
                 norm(nearest - probe.at), format_point(nearest));
    }
    if (stimuli.empty() && !start_from) log.warn("the case has no [[stimulus]], so the tissue will stay at rest.");
}

Plan TissueCase::prepare(const Context& context, Problems& problems) {
    Plan plan;
    settle_levels(maps, "maps", time.step, problems);
    substrate_.emplace(*this, Substrate::Use{time.step, maps, maps.beats.value(), 1, context.sharers()}, context, plan,
                       problems);
    output.igb = output.igb.value_or(substrate().is_from_opencarp());
    find_sites(context.log, problems);
    plan.sizes.emplace_back("steps", std::to_string(step_at(time.end, time.step)));
    plan.files = {"maps.vtkhdf", "probes.csv", "ecg.csv", "voltage.igb", "activation.dat"};
    return plan;
}

MonodomainProblem TissueCase::problem(const Context& context) const {
    MonodomainProblem result = substrate().problem(context);
    for (std::size_t i = 0; i < stimuli.size(); ++i) add_stimulus(result, stimuli[i], stimulated_[i]);
    return result;
}

std::unique_ptr<Job> TissueCase::start(const Context& context) {
    auto simulation = std::make_unique<TissueSimulation>(*this, context);
    if (!context.ranks.is_root()) simulation->forget_tissue();  // the root waits for its results folder
    return time_loop(std::move(simulation), time.end, output, context.ranks);
}

}  // namespace vivace::cardiac

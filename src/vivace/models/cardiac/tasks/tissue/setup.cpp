#include "vivace/models/cardiac/tasks/tissue/setup.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/text.hpp"

namespace vivace::cardiac {
namespace {

void find_sites(const TissueKeys& keys, TissueSetup& setup, Log& log, Problems& problems) {
    const Discretization& tissue = *setup.substrate.whole();
    const Bounds bounds = bounds_of(tissue.mesh().points);
    const std::string extent =
        fmt::format("The mesh reaches from {} to {} mm", format_point(bounds.low), format_point(bounds.high));
    for (const Stimulus& stimulus : keys.stimuli) {
        const std::string name = fmt::format("stimulus[{}]", setup.stimulated.size());
        if (stimulus.start >= keys.time.end)
            log.warn("{} starts at {} ms, which is not before time.end.", name, stimulus.start);
        if (!setup.stimulated.emplace_back(select_unknowns(tissue, stimulus.place)).empty()) continue;
        const bool volumes = tissue.scheme() == Scheme::fv;
        const std::string reason =
            stimulus.place.box || stimulus.place.ball
                ? fmt::format("{}, and a {} must lie inside.", extent, volumes ? "tetrahedron's center" : "node")
            : stimulus.place.nodes && volumes
                ? "With finite volumes, all four nodes of a tetrahedron must be in the file."
                : "`vivace inspect` lists a mesh's tags and surfaces.";
        problems.add(name, "selects nothing that conducts. {}", reason);
    }
    for (const Probe& probe : keys.probes) {
        const Vec3& nearest = tissue.positions()[setup.probed.emplace_back(nearest_unknowns(tissue, probe.at))[0]];
        if (norm(nearest - probe.at) <= 2 * tissue.mean_edge()) continue;
        log.warn("probe \"{}\" is {:.3g} mm from conducting tissue, and reads it at {}.", probe.name,
                 norm(nearest - probe.at), format_point(nearest));
    }
}

/// Settles how many frames there are, and returns the bytes on disk while they are gathered.
double plan_output(TissueKeys& keys, const Substrate& substrate) {
    constexpr double compression = 0.5;
    TissueOutput& output = keys.output;
    const double field = sizeof(float) * static_cast<double>(substrate.tissue().user_places());
    const double frames = output.fit_frames(field * static_cast<double>(output.fields.size()), keys.time.end);
    if (!substrate.whole()) return 0;  // the root's plan counts
    const double maps = 3 * field * (1 + keys.maps.beats.value());
    const double igb = output.igb.value() ? frames : 0;
    const double traces =
        25 * keys.time.end / std::max(output.trace_every, keys.time.step) * static_cast<double>(keys.probes.size());
    const double gathered = substrate.mesh_file_bytes() * (frames > 0 ? 2 : 1) + compression * frames;
    return gathered + std::max(compression * frames, substrate.mesh_file_bytes() + compression * maps +
                                                         substrate.checkpoint_bytes() + igb + traces);
}

}  // namespace

TissueSetup set_up_tissue(TissueKeys& keys, const Context& context, Plan& plan, Problems& problems) {
    try_cells(keys, keys.time.step, keys.maps, "maps", context, problems);
    const Substrate::Use use{.dt = keys.time.step,
                             .thresholds = keys.maps,
                             .kept_beats = keys.maps.beats.value(),
                             .copies = 1,
                             .parts = context.sharers()};
    TissueSetup setup{.substrate = {keys, use, context, plan, problems}};
    keys.output.igb = keys.output.igb.value_or(setup.substrate.is_from_opencarp());
    fail_together(context.ranks, [&] {
        if (setup.substrate.whole()) find_sites(keys, setup, context.log, problems);
        problems.raise();
    });
    setup.stimulated.resize(keys.stimuli.size());
    setup.probed.resize(keys.probes.size());
    for (std::vector<std::int32_t>& unknowns : setup.stimulated)
        std::erase(unknowns = setup.substrate.located(unknowns, context.ranks), -1);
    for (std::vector<std::int32_t>& unknowns : setup.probed)
        unknowns = setup.substrate.located(unknowns, context.ranks);
    plan.sizes.emplace_back("steps", std::to_string(step_at(keys.time.end, keys.time.step)));
    plan.disk = plan_output(keys, setup.substrate);
    plan.files = {"maps.vtkhdf", "probes.csv", "ecg.csv", "voltage.igb", "activation.dat"};
    return setup;
}

MonodomainProblem TissueSetup::problem(const TissueKeys& keys, const LocalRows& rows, const Context& context) const {
    MonodomainProblem result = substrate.problem(rows, context);
    for (std::size_t i = 0; i < keys.stimuli.size(); ++i) result.add_stimulus(keys.stimuli[i], stimulated[i]);
    return result;
}

}  // namespace vivace::cardiac

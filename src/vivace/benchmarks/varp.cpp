#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/cardiac/tasks/varp/case.hpp"
#include "vivace/models/cardiac/tasks/varp/study.hpp"

namespace vivace::cardiac {
namespace {

Json timed_study(const std::string& keys, const Context& context) {
    const Stopwatch setup;
    LoadedCase loaded(model(), Document("model = 'cardiac'\ntask = 'varp'\n" + keys, "benchmark"));
    loaded.prepare(context);
    const VarpSetup& prepared = dynamic_cast<const VarpCase&>(loaded.parameters()).setup();
    PacingStudy study(prepared, context);
    const double setup_seconds = setup.seconds();
    const Stopwatch solve;
    while (!study.finished()) study.work();
    Json facts{{"unknowns", prepared.tissue().unknowns()},  {"setup_seconds", setup_seconds},
               {"solve_seconds", solve.seconds()},          {"steps", study.progress().steps},
               {"peak_bytes", context.device.peak_bytes()}, {"bytes_per_lone_step", study.round().bytes_per_step()}};
    for (std::size_t site = 0; site < study.round().scans().size(); ++site) {
        std::string verdicts;  // from the longest interval down: I induced, c captured, - not
        for (const Trial& trial : study.round().scans()[site].record.trials)
            verdicts += "-cI"[static_cast<int>(trial.verdict)];
        facts["verdicts"][prepared.sites[site].name] = verdicts;
    }
    return facts;
}

/// Reference accuracy takes many times as long, so the verdicts are compared on a smaller study.
Json coarse_verdicts(const Context& context) {
    Json verdicts;
    for (const std::string accuracy : {"fast", "reference"}) {
        verdicts["coarse_verdicts_" + accuracy] = timed_study("accuracy = '" + accuracy + R"('
            mesh = { heart = {}, spacing = 1.25 }
            time.step = 0.04
            protocol = { exhaustive = true, train.beats = 2, premature = { beats = 1, longest = 380, shortest = 320 } }
            site = [{ standard = "apex", radius = 2 }])",
                                                              context)["verdicts"]["apex"];
    }
    return verdicts;
}

Json varp_benchmark(const Context& context) {
    Json facts = timed_study(R"(
        mesh = { heart = {}, spacing = 0.5 }
        protocol = { exhaustive = true, premature.beats = 1 }
        site = [{ standard = "apex" }, { standard = "mid_inferoseptal" }])",
                             context);
    context.log.note("two sites: {}", facts.dump());
    const double seconds = facts["solve_seconds"];
    facts["minutes_for_19_sites"] = (facts["setup_seconds"].get<double>() + seconds * 19 / 2) / 60;
    // As if each branch read the matrix for itself, so sharing it can take this above 1.
    facts["share_of_copy_bandwidth"] = facts["steps"].get<double>() * facts["bytes_per_lone_step"].get<double>() /
                                       seconds / all_sum(context.ranks, context.device.measure_bandwidth());
    facts["error"] = coarse_verdicts(context);
    return facts;
}

Json adult_study(const Context& context) {
    Json facts = timed_study("mesh = { heart = { size = 1.6 }, spacing = 0.35 }\nnumerics.scheme = 'fem'", context);
    facts["minutes"] = (facts["setup_seconds"].get<double>() + facts["solve_seconds"].get<double>()) / 60;
    context.log.note("{}", facts.dump());
    facts["error"] = coarse_verdicts(context);
    return facts;
}

}  // namespace
}  // namespace vivace::cardiac

vivace::Benchmarks vivace::varp_benchmarks() {
    using namespace cardiac;
    return {{"varp", "Every S2 at two sites of the generated heart, with 2 million tetrahedra.", varp_benchmark},
            {"varp-adult", "S2 to S4 at all 19 sites of an adult's ventricles, on 4.8 million nodes.", adult_study}};
}

#include "vivace/models/cardiac/population/population.hpp"

#include <nlohmann/json.hpp>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/models/cardiac/ionic/built_in_cells.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::cardiac {
namespace {

/// With five conductances each between half and twice the model's.
std::vector<Population::Member> varied_cells(const CellKind& published, std::size_t count) {
    std::vector<Population::Member> members(count, {published, {.amplitude = 52, .duration = 1, .start = 10}});
    RandomStream random(1, 0);
    for (Population::Member& member : members) {
        for (const char* name : {"gNa", "gCaL", "gKr", "gKs", "gto"})
            *member.cell.parameter(name) *= std::exp2(2 * random.uniform() - 1);
    }
    return members;
}

Json timed_population(const CellKind& published, Precision precision, Device device) {
    constexpr int beats = 20;
    constexpr std::size_t compared = 64;
    const double tolerance = published.model->description().limits.tolerance;
    const std::size_t count = device.is_gpu() ? 400'000 : 1024 * device.threads();
    const Stopwatch setup;
    Population cells(varied_cells(published, count), {precision, tolerance}, device);
    cells.advance(0, 0);  // which loads a GPU's code
    device.synchronize();
    const double setup_seconds = setup.seconds();
    const Stopwatch solve;
    cells.advance(beats - 1, Population::whole_beat);
    device.synchronize();
    const double seconds = solve.seconds();

    Population reference(varied_cells(published, compared), {Precision::full, tolerance / 100}, Device::cpu());
    reference.advance(beats - 1, Population::whole_beat);
    double error = 0;
    double steps = 0;
    for (std::size_t i = 0; i < compared; ++i) {
        error = std::max(error, std::abs(cells.biomarkers(i).apd90 - reference.biomarkers(i).apd90));
        steps += cells.states()[i].lane.steps[0];
    }
    return {{"cells", count},
            {"setup_seconds", setup_seconds},
            {"solve_seconds", seconds},
            {"beats_per_second", static_cast<double>(count) * beats / seconds},
            {"steps_a_beat", steps / (compared * beats)},
            {"error", {{"apd90", error}}}};
}

Json population_benchmark(const Context& context) {
    Json facts;
    for (const CellKind& cell : built_in_cells()) {
        const std::string& name = cell.model->description().name;
        if (name != "tp06" && name != "ord") continue;
        facts[name] = {{"single", timed_population(cell, Precision::single, context.device)},
                       {"double", timed_population(cell, Precision::full, context.device)}};
    }
    facts["peak_bytes"] = context.device.peak_bytes();
    return facts;
}

}  // namespace
}  // namespace vivace::cardiac

vivace::Benchmarks vivace::population_benchmarks() {
    return {{"cardiac-population",
             "Twenty beats of lone TP06 and ORd cells with varied conductances, in both precisions.",
             cardiac::population_benchmark}};
}

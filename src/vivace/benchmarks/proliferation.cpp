// Workloads of the size of the published bone marrow experiment, on generated histograms.

#include <ctime>
#include <nlohmann/json.hpp>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/device/arithmetic.hpp"
#include "vivace/models/proliferation/branching/streams.hpp"
#include "vivace/models/proliferation/fit/misfit.hpp"
#include "vivace/models/proliferation/lineages/simulator.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {
namespace {

PopulationModel marrow() {
    return {{{"quiescent", 0.06},
             {"slow", 0.47, Law{Shape::normal, 63.7, 28.9}},
             {"fast", 0.47, Law{Shape::normal, 41.1, 14.3}}},
            {},
            Start::procell};
}

/// 60,000 log-normal founders in 1,024 channels, chased for 10 days.
Dilution ten_days() {
    std::vector<Histogram::Row> rows(1024);
    const auto up_to = [](int channel) { return std::round(60000 * normal_cdf((channel - 770) / 80.0)); };
    for (int i = 0; i < 1024; ++i) rows[i] = {std::pow(10, i / 256.0), (i < 1023 ? up_to(i + 1) : 60000) - up_to(i)};
    return {Histogram(rows), std::make_shared<Cytometer>(Bins(100, 10, 1e4), 11), 240};
}

Json benchmark_fit(const Context& context) {
    const Dilution dilution = ten_days();
    RandomStream random(1, stream::bootstrap);
    const std::vector<double> truth = expected_observables(marrow(), dilution, reference_resolution).histogram();
    const std::vector<Sample> samples{
        {"", dilution, Observation(draw_multinomial(50856, truth, random), dilution.cytometer())}};
    const Candidate candidate("SFQ", {named_populations("SFQ", Shape::normal), {}, Start::procell});
    const auto fit = [&](std::uint32_t number, Resolution search, Resolution last) {
        Misfit rough(samples, Measure::hellinger, search);
        Misfit fine(samples, Measure::hellinger, last);
        const SwarmResult swarm = search_by_swarm(candidate.dimensions(), rough.objective_of(candidate), {50, 100},
                                                  {1, stream::swarm, number});
        return std::sqrt(levenberg_marquardt(fine.residuals_of(candidate), swarm.best.point).value / 8);
    };
    constexpr int fits = 20;
    std::vector<double> distances(fits);
    const std::clock_t start = std::clock();
    for (int i = 0; i < fits; ++i) distances[i] = fit(i, search_resolution, fast_resolution);
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / fits;
    const double reference = fit(0, reference_resolution, reference_resolution);
    const auto reached =
        std::ranges::count_if(distances, [&](double distance) { return distance < reference + 0.005; });
    return {{"threads", 1},
            {"cpu_seconds_per_fit", seconds},
            {"microseconds_per_histogram", 1e6 * seconds / (50 * 101)},
            {"peak_bytes", context.device.host().peak_bytes()},
            {"procell_distance", std::ranges::min(distances)},
            {"error_against_reference", std::abs(std::ranges::min(distances) - reference)},
            {"fits_that_reach_it", fmt::format("{} of {}", reached, fits)}};
}

Json benchmark_simulation(const Context& context) {
    const PopulationModel model = marrow();
    const Dilution dilution = ten_days();
    const int ranks = context.ranks.size();
    const int simulations = context.device.is_gpu() ? 5000 : 100;
    const auto simulate = [&](LineageSimulator& simulator, int first, int count) {
        std::vector<SimulationRequest> requests;
        for (int i = first + context.ranks.rank(); i < first + count; i += ranks)
            requests.push_back({&model, std::uint32_t(i)});
        double cells = 0;
        if (requests.empty()) return cells;
        for (const Observables& observables : simulator.grow(requests)) cells += observables.cells();
        return cells;
    };
    LineageSimulator simulator(dilution, {}, 1, Accuracy::fast, context.device);
    LineageSimulator reference(dilution, {}, 1, Accuracy::reference, context.device);
    const double error =
        all_sum(context.ranks, simulate(simulator, 0, 20)) / all_sum(context.ranks, simulate(reference, 0, 20)) - 1;

    constexpr int batch = 1000;
    const Stopwatch watch;
    const std::clock_t start = std::clock();
    double cells = 0;
    for (int first = 0; first < simulations; first += batch)
        cells += simulate(simulator, first, std::min(batch, simulations - first));
    cells = all_sum(context.ranks, cells) / simulations;
    const double seconds = watch.seconds();
    const double divisions = expected_divisions(model, dilution);
    constexpr double operations = 40 + 2 * 45;  // in a division: Philox, and two waiting times by inversion
    return {{"simulations", simulations},
            {"divisions_each", divisions},
            {"seconds", seconds},
            {"cpu_seconds", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC},
            {"divisions_per_second", divisions * simulations / seconds},
            {"share_of_arithmetic",
             operations * divisions * simulations / ranks / seconds / measure_arithmetic(context.device)},
            {"peak_bytes", context.device.peak_bytes()},
            {"error_against_reference", std::abs(error)},
            {"mean_against_exact", cells / expected_observables(model, dilution, reference_resolution).cells() - 1}};
}

}  // namespace
}  // namespace vivace::proliferation

vivace::Benchmarks vivace::proliferation_benchmarks() {
    using namespace proliferation;
    return {{"proliferation-fit", "Three populations fitted by 50 particles in 100 iterations, on one core.",
             benchmark_fit},
            {"proliferation-gpu", "5,000 simulations of a million divisions (100 on a CPU).", benchmark_simulation}};
}

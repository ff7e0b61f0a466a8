#include "vivace/models/cardiac/benchmarks.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/cardiac/tissue_simulation.hpp"
#include "vivace/models/cardiac/varp/benchmark.hpp"

namespace vivace::cardiac {
namespace {

struct Timed {
    double setup_seconds, solve_seconds, steps, unknowns, bytes_per_step;
    int substeps;
    std::array<Probes::Beats, 2> probes;  ///< along the fibers and across them, from the stimulus

    double seconds_a_step() const { return solve_seconds / steps; }
};

Timed run_wave(const std::string& keys, double end, const char* accuracy, const Context& context) {
    const std::string text = fmt::format("model = 'cardiac'\naccuracy = '{}'\ntime.end = {}\n{}", accuracy, end, keys);
    const Stopwatch setup;
    LoadedCase loaded(model(), Document(text, "benchmark"));
    loaded.prepare(context);
    const auto& parameters = dynamic_cast<const TissueCase&>(loaded.parameters());
    TissueSimulation simulation(parameters, context);
    context.device.synchronize();
    const double setup_seconds = setup.seconds();
    const Stopwatch solve;
    advance_to(simulation, end);
    const Probes& probes = simulation.probes();
    return {setup_seconds,
            solve.seconds(),
            static_cast<double>(simulation.steps()),
            static_cast<double>(parameters.tissue().unknowns()),
            all_sum(context.ranks, simulation.solver().bytes_per_step()),
            simulation.safeguards().substeps,
            {probes.beats(0), probes.beats(1)}};
}

/// Niederer's settings on a slab of any size, at 0.25 mm.
Timed run_slab(const Vec3& size, double end, const char* accuracy, const Context& context) {
    constexpr auto keys = R"(
        mesh = {{ box = [{}, {}, {}], spacing = 0.25 }}
        stimulus = [{{ box = {{ min = [0, 0, 0], max = [1.5, 1.5, 1.5] }}, amplitude = "50000 uA/cm^3", duration = 2 }}]
        probe = [{{ name = "along", at = [{}, 0, 0] }}, {{ name = "across", at = [0, {}, 0] }}])";
    return run_wave(fmt::format(keys, size[0], size[1], size[2], size[0] / 2, size[1] / 2), end, accuracy, context);
}

Json speed_of(const Timed& fast, const Context& context) {
    const auto peak_bytes =
        static_cast<double>(all_sum(context.ranks, context.device.peak_bytes()));  // before the copy test adds to it
    const double limit = all_sum(context.ranks, context.device.measure_bandwidth());
    return {{"unknowns", std::llround(fast.unknowns)},
            {"setup_seconds", fast.setup_seconds},
            {"solve_seconds", fast.solve_seconds},
            {"steps", std::llround(fast.steps)},
            {"ns_per_cell_step", 1e9 * fast.seconds_a_step() / fast.unknowns},
            {"peak_bytes_per_cell", peak_bytes / fast.unknowns},
            {"moved_bytes_per_cell_step", fast.bytes_per_step / fast.unknowns},
            {"copy_bytes_per_second", limit},
            {"share_of_copy_bandwidth", fast.bytes_per_step / fast.seconds_a_step() / limit}};
}

/// By the time of arrival at a probe.
double velocity_error_percent(const Timed& fast, const Timed& reference, std::size_t probe) {
    return 100 * (reference.probes[probe].activation.at(0) / fast.probes[probe].activation.at(0) - 1);
}

Json errors_of(const Timed& fast, const Timed& reference, const Timed& fast_beat, const Timed& reference_beat) {
    return {{"velocity_along_percent", velocity_error_percent(fast, reference, 0)},
            {"velocity_across_percent", velocity_error_percent(fast, reference, 1)},
            {"duration_ms", fast_beat.probes[0].duration.at(0) - reference_beat.probes[0].duration.at(0)}};
}

Json cardiac_gpu(const Context& context) {
    const Vec3 slab{{40, 40, 20}};
    const Timed fast = run_slab(slab, 1000, "fast", context);
    Json facts = speed_of(fast, context);
    facts["seconds_per_simulated_second"] = fast.solve_seconds;
    const Timed reference =
        run_slab(slab, 340, "reference", context);  // until the first probe repolarizes; its steps all cost the same
    facts["reference_seconds_per_simulated_second"] = reference.seconds_a_step() * fast.steps;
    facts["error"] = errors_of(fast, reference, fast, reference);
    return facts;
}

Json cardiac_heart(const Context& context) {
    constexpr auto keys = R"(
        mesh = { ventricle = { radius = 20, depth = 48, wall = 7.5, base = 10 }, spacing = 0.31 }
        stimulus = [{ ball = { center = [23.75, 0, 0], radius = 1.5 }, amplitude = "50000 uA/cm^3", duration = 2 }]
        probe = [{ name = "along", at = [22.4, 7.9, 0] }, { name = "across", at = [23.7, 0, -4] }])";
    const Timed fast = run_wave(keys, 200, "fast", context);
    Json facts = speed_of(fast, context);
    facts["diffusion_substeps"] = fast.substeps;
    facts["seconds_per_simulated_second"] = fast.solve_seconds * 5;
    const Timed reference = run_wave(keys, 20, "reference", context);
    facts["error"] = {{"velocity_along_percent", velocity_error_percent(fast, reference, 0)},
                      {"velocity_across_percent", velocity_error_percent(fast, reference, 1)}};
    return facts;
}

Json cardiac_cpu(const Context& context) {
    // The wave's crossing is timed, which is when the lazy cell model saves least. A whole beat is run on a bar.
    const Vec3 slab{{20, 7, 3}};
    const Vec3 bar{{8, 1.5, 1.5}};
    const Timed fast = run_slab(slab, 45, "fast", context);
    Json facts = speed_of(fast, context);
    const Timed reference = run_slab(slab, 20, "reference", context);
    facts["reference_ns_per_cell_step"] = 1e9 * reference.seconds_a_step() / reference.unknowns;
    facts["error"] =
        errors_of(fast, reference, run_slab(bar, 320, "fast", context), run_slab(bar, 320, "reference", context));
    return facts;
}

}  // namespace

std::vector<Model::Benchmark> benchmarks() {
    return {{"cardiac-gpu", "One beat, 1 s, in a slab of 12.29 million tetrahedra.", cardiac_gpu},
            {"cardiac-heart", "The first 200 ms of a beat in an unstructured ventricle of that size.", cardiac_heart},
            {"cardiac-cpu", "The wave crossing Niederer's slab at 0.25 mm.", cardiac_cpu},
            {"varp", "Every S2 at two sites of the generated heart, with 2 million tetrahedra.", varp_benchmark}};
}

}  // namespace vivace::cardiac

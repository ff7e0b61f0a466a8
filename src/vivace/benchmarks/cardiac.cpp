#include <nlohmann/json.hpp>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/cardiac/tasks/tissue/case.hpp"
#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

namespace vivace::cardiac {
namespace {

struct Timed {
    double setup_seconds, solve_seconds, steps, unknowns, bytes_per_step, active_share, excited_share;
    int substeps;
    std::array<Probes::Beats, 2> probes;  ///< along the fibers and across them, from the stimulus

    double seconds_a_step() const { return solve_seconds / steps; }
};

/// Times the steps from `start` to `end`.
Timed run_wave(const std::string& keys, double end, const char* accuracy, const Context& context, double start = 0) {
    const std::string text = fmt::format("model = 'cardiac'\naccuracy = '{}'\ntime.end = {}\n{}", accuracy, end, keys);
    const Stopwatch setup;
    LoadedCase loaded(model(), Document(text, "benchmark"));
    loaded.prepare(context);
    const auto& parameters = dynamic_cast<const TissueCase&>(loaded.parameters());
    TissueSimulation simulation(parameters.keys(), parameters.setup(), context);
    context.device.synchronize();
    const double setup_seconds = setup.seconds();
    advance_to(simulation, start);
    const std::int64_t first = simulation.steps();
    const double bytes_before = simulation.solver().work().bytes_per_step * static_cast<double>(first);
    const double active_before = simulation.solver().work().active_share * static_cast<double>(first);
    const Stopwatch solve;
    advance_to(simulation, end);
    const double solve_seconds = solve.seconds();
    const auto all_steps = static_cast<double>(simulation.steps());
    const auto steps = static_cast<double>(simulation.steps() - first);
    const Monodomain& solver = simulation.solver();
    return {
        setup_seconds,
        solve_seconds,
        steps,
        static_cast<double>(parameters.setup().substrate.tissue().total_unknowns()),
        all_sum(context.ranks, solver.work().bytes_per_step * all_steps - bytes_before) / steps,
        all_sum(context.ranks, solver.work().active_share * all_steps - active_before) / steps / context.ranks.size(),
        simulation.observers().moments.of(solver).flagged.value(),
        simulation.diffusion().safeguards.substeps,
        {simulation.probes().beats(0), simulation.probes().beats(1)}};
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
            {"diffusion_substeps", fast.substeps},
            {"busy_share", fast.active_share},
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
    context.log.note("{}", facts.dump());
    const Timed reference =
        run_slab(slab, 340, "reference", context);  // until the first probe repolarizes; its steps all cost the same
    facts["reference_seconds_per_simulated_second"] = reference.seconds_a_step() * fast.steps;
    facts["error"] = errors_of(fast, reference, fast, reference);
    return facts;
}

Json cardiac_heart(const Context& context) {
    constexpr auto keys = R"(
        mesh = {{ ventricle = {{ radius = {}, depth = {}, wall = {}, base = {} }}, spacing = 0.31 }}
        stimulus = [{{ ball = {{ center = [{}, 0, 0], radius = 1.5 }}, amplitude = "50000 uA/cm^3", duration = 2 }}]
        probe = [{{ name = "along", at = [{}, {}, 0] }}, {{ name = "across", at = [{}, 0, {}] }}])";
    const Timed fast = run_wave(fmt::format(keys, 20, 48, 7.5, 10, 23.75, 22.4, 7.9, 23.7, -4), 1000, "fast", context);
    Json facts = speed_of(fast, context);
    facts["seconds_per_simulated_second"] = fast.solve_seconds;
    context.log.note("{}", facts.dump());
    // A whole beat at reference accuracy would take minutes, so the error is that of a smaller ventricle.
    const std::string small = fmt::format(keys, 3, 6, 2, 1, 4, -4, 0, 0.1, -7);
    const Timed small_fast = run_wave(small, 340, "fast", context);
    const Timed reference = run_wave(small, 340, "reference", context);
    facts["error"] = errors_of(small_fast, reference, small_fast, reference);
    return facts;
}

Json cardiac_reentry(const Context& context) {
    // A plane wave, and then a pulse across its tail. A short action potential lets the scroll fit in the slab.
    constexpr auto keys = R"(
        mesh = {{ box = [40, 40, {0}], spacing = 0.25, fiber_turn = 120 }}
        maps.activation = -30  # such weak beats may not reach 0 mV
        region = [{{ cell = {{ type = "endo", scale = {{ gKr = 6, gKs = 6, gCaL = 0.15 }} }} }}]
        stimulus = [{{ box = {{ min = [0, 0, 0], max = [1, 40, {0}] }}, amplitude = 80 }},
                    {{ box = {{ min = [0, 0, 0], max = [40, 20, {0}] }}, amplitude = 80, start = {1} }}]
        probe = [{{ name = "near", at = [5, 35, 0] }}, {{ name = "far", at = [35, 35, 0] }}])";
    constexpr double pulse = 120;
    // Scroll waves are chaotic, so the error is that of the first turn, in a thinner slab.
    const Timed reference = run_wave(fmt::format(keys, 1, pulse), pulse + 200, "reference", context);
    const auto travel = [](const Timed& run) { return run.probes[1].activation.at(1) - pulse; };
    const Timed fast = run_wave(fmt::format(keys, 20, pulse), pulse + 650, "fast", context, pulse + 150);
    const Timed thin = run_wave(fmt::format(keys, 1, pulse), pulse + 200, "fast", context);
    Json facts = speed_of(fast, context);
    facts["seconds_per_simulated_second"] = 2 * fast.solve_seconds;
    facts["excited_share_at_the_end"] = fast.excited_share;
    facts["activations_at_a_probe"] = fast.probes[1].activation;
    facts["error"] = {{"velocity_percent", 100 * (travel(reference) / travel(thin) - 1)},
                      {"duration_ms", thin.probes[0].duration.at(0) - reference.probes[0].duration.at(0)}};
    return facts;
}

/// An adult's ventricles with their ECG, or at `size` a smaller heart. The probes lie in the septum and the lateral
/// wall.
std::string adult_heart(double size, const std::string& stimuli) {
    return fmt::format(R"(
        mesh = {{ heart = {{ size = {} }}, spacing = 0.35 }}
        numerics.scheme = "fem"
        ecg = {{}}
        probe = [{{ name = "septum", at = [{}, 0, {}] }}, {{ name = "wall", at = [0, {}, {}] }}]
        stimulus = [{}])",
                       size, -17 * size, -10 * size, 19 * size, -10 * size, stimuli);
}

Json errors_in_beat(const Timed& fast, const Timed& reference, std::size_t beat, double pulse) {
    Json errors;
    for (std::size_t probe = 0; probe < fast.probes.size(); ++probe) {
        const Probes::Beats& own = fast.probes.at(probe);
        const Probes::Beats& known = reference.probes.at(probe);
        errors["velocity_percent"].push_back(
            100 * ((known.activation.at(beat) - pulse) / (own.activation.at(beat) - pulse) - 1));
        errors["duration_ms"].push_back(own.duration.at(beat) - known.duration.at(beat));
    }
    return errors;
}

Json cardiac_adult(const Context& context) {
    const std::string sinus = "{ surface = 4, amplitude = 80, start = 5 }";
    const Timed fast = run_wave(adult_heart(1.6, sinus), 1000, "fast", context);
    Json facts = speed_of(fast, context);
    facts["seconds_per_simulated_second"] = fast.solve_seconds;
    context.log.note("{}", facts.dump());
    const std::string small = adult_heart(0.8, sinus);
    facts["error"] =
        errors_in_beat(run_wave(small, 500, "fast", context), run_wave(small, 500, "reference", context), 0, 5);
    return facts;
}

Json cardiac_tachycardia(const Context& context) {
    const auto paced = [](double size, int beats) {
        return adult_heart(
            size, fmt::format("{{ {0}, period = 600, beats = {1} }}, {{ {0}, start = {2} }}",
                              fmt::format("ball = {{ center = [0, 0, {}], radius = 2 }}, amplitude = 100", -40 * size),
                              beats, 600 * (beats - 1) + 370));
    };
    const Timed fast = run_wave(paced(1.6, 8), 8000, "fast", context, 5500);
    Json facts = speed_of(fast, context);
    facts["seconds_per_simulated_second"] = fast.solve_seconds / 2.5;
    facts["activations_at_a_probe"] = fast.probes[0].activation;
    context.log.note("{}", facts.dump());
    // The error is that of the premature beat, in a smaller heart after one beat.
    facts["error"] = errors_in_beat(run_wave(paced(0.8, 1), 900, "fast", context),
                                    run_wave(paced(0.8, 1), 900, "reference", context), 1, 370);
    return facts;
}

Json cardiac_cpu(const Context& context) {
    // The wave's crossing is timed, which is when the multirate scheme saves least. A whole beat is run on a bar.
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
}  // namespace vivace::cardiac

vivace::Benchmarks vivace::cardiac_benchmarks() {
    using namespace cardiac;
    return {{"cardiac-gpu", "One beat, 1 s, in a slab of 12.29 million tetrahedra.", cardiac_gpu},
            {"cardiac-heart", "The same in an unstructured ventricle of that size.", cardiac_heart},
            {"cardiac-reentry", "Half a second of a scroll wave in the slab, with fibers that turn.", cardiac_reentry},
            {"cardiac-adult", "A beat of an adult's ventricles on 4.8 million nodes, with the ECG.", cardiac_adult},
            {"cardiac-tachycardia", "Sustained re-entry in that heart, after a premature beat.", cardiac_tachycardia},
            {"cardiac-cpu", "The wave crossing Niederer's slab at 0.25 mm.", cardiac_cpu}};
}

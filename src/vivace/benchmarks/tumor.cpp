#include <ctime>
#include <nlohmann/json.hpp>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/models/tumor/mixture/case.hpp"
#include "vivace/models/tumor/mixture/simulation.hpp"
#include "vivace/models/tumor/model.hpp"
#include "vivace/numerics/multigrid/manufactured.hpp"

namespace vivace::tumor {
namespace {

/// A tumor in a cube of voxels.
class Workload {
public:
    Workload(const Context& context, int cells, double spacing, const std::string& keys)
        : context_(context),
          voxels_(cube(1.0 * cells)),
          loaded_(model(), Document(fmt::format("model = 'tumor'\ntime.end = 10\noutput.fields = []\n"
                                                "grid.cells = [{0}, {0}, {0}]\ngrid.spacing = {1}\n{2}",
                                                cells, spacing, keys),
                                    "benchmark.toml")) {
        loaded_.prepare(context);
        const auto& prepared = dynamic_cast<const MixtureCase&>(loaded_.parameters());
        simulation_ = make_simulation(prepared.parameters, *prepared.inputs, context);
    }

    Simulation& simulation() { return *simulation_; }

    /// Times what `work` does to the simulation.
    template <class Work> Json timed(const Work& work) {
        context_.device.synchronize();
        const std::int64_t before = simulation_->steps();
        const Stopwatch watch;
        work();
        context_.device.synchronize();
        const auto steps = static_cast<double>(simulation_->steps() - before);
        const double seconds = watch.seconds() / steps;
        const auto bytes = static_cast<double>(all_sum(context_.ranks, context_.device.peak_bytes()));
        return {{"steps", steps},
                {"seconds_per_step", seconds},
                {"voxel_steps_per_second", voxels_ / seconds},
                {"bytes_per_voxel", bytes / voxels_}};
    }

    /// By a count of the fields that the kernels of a fast step read and write, each once.
    double share_of_bandwidth(double seconds_per_step) const {
        constexpr double fields_moved = 262;  // adhesion 99, stroma 72, pressure 30, solutes 30, the rest 31
        return fields_moved * sizeof(float) * voxels_ / seconds_per_step / context_.device.measure_bandwidth();
    }

    double observed(const std::string& name) {
        const Simulation::Row row = simulation_->observe();
        return std::ranges::find(row, name, &Simulation::Row::value_type::first)->second;
    }

private:
    Context context_;
    double voxels_;
    LoadedCase loaded_;
    std::unique_ptr<Simulation> simulation_;
};

Json whole_model(const Context& context) {
    Json facts;
    {
        Workload fast(context, 256, 0.02, "initial.box = { center = [2.56, 2.56, 2.56], half = [0.8, 0.8, 0.8] }");
        advance_to(fast.simulation(), 9);
        facts = fast.timed([&] { advance_to(fast.simulation(), 10); });
        facts["share_of_bandwidth"] = fast.share_of_bandwidth(facts["seconds_per_step"]);
        for (const char* name : {"viable", "ledger_error"}) facts[name] = fast.observed(name);
    }
    // By symmetry an octant gives the same answer, for an eighth of the work.
    Workload reference(context, 128, 0.02,
                       "accuracy = 'reference'\ngrid.low = 'mirror'\n"
                       "initial.box = { center = [0, 0, 0], half = [0.8, 0.8, 0.8] }");
    advance_to(reference.simulation(), 10);
    facts["viable_error"] = facts["viable"].get<double>() / reference.observed("viable") - 1;
    return facts;
}

Json large(const Context& context) {
    Workload workload(context, 1024, 0.02, "initial.ball = { center = [10.24, 10.24, 10.24], radius = 5.12 }");
    Simulation& simulation = workload.simulation();
    Json facts = workload.timed([&] {
        while (simulation.steps() < 20) simulation.advance(simulation.time() + 0.005);  // one step, if the flow allows
    });
    facts["share_of_bandwidth"] = workload.share_of_bandwidth(facts["seconds_per_step"]);
    facts["ledger_error"] = workload.observed("ledger_error");
    return facts;
}

Json adaptive(const Context& context) {
    const auto run = [&](int levels) {
        Workload workload(context, 512, 0.04,
                          "initial.ball = { center = [10.24, 10.24, 10.24], radius = 0.5 }\nrefinement.levels = " +
                              std::to_string(levels));
        Json facts = workload.timed([&] { advance_to(workload.simulation(), 5); });
        facts["seconds"] = facts["steps"].get<double>() * facts["seconds_per_step"].get<double>();
        for (const char* name : {"viable", "dead", "ledger_error"}) facts[name] = workload.observed(name);
        return facts;
    };
    Json facts = run(4);  // first, since the peak of memory never falls
    const Json uniform = run(0);
    const auto share = [&](const char* name) { return facts[name].get<double>() / uniform[name].get<double>(); };
    facts["share_of_uniform_time"] = share("seconds");
    facts["share_of_uniform_memory"] = share("bytes_per_voxel");
    facts["viable_error"] = share("viable") - 1;
    facts["dead_error"] = share("dead") - 1;
    facts["uniform"] = uniform;
    return facts;
}

Json manufactured_problem(const Context& context) {
    constexpr int cells = 128;
    Grid<double> grid(context.device, context.ranks, 3, {cells, cells, cells}, 1.0 / cells);
    Manufactured manufactured(grid);
    Json best;
    for (int trial = 0; trial < 3; ++trial) {
        const ScalarProblem<double> problem = manufactured.problem();
        const Stopwatch watch;
        const std::clock_t start = std::clock();
        const Convergence result = Multigrid<double>(grid).solve(problem, {.tolerance = 1e-8, .full_start = true});
        const double processor_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        if (trial > 0 && watch.seconds() > best["seconds"]) continue;
        best = {{"seconds", watch.seconds()},
                {"processor_seconds", processor_seconds},
                {"cycles", result.cycles},
                {"residual", result.residual}};
    }
    best["largest_error"] = manufactured.largest_error();
    best["peak_bytes"] = context.device.peak_bytes();
    // A cycle makes two passes over six fields, and a seventh as much on the coarser levels.
    const double bytes = best["cycles"].get<double>() * 12 * 8 / 7 * sizeof(float) * cube(1.0 * cells);
    best["share_of_bandwidth"] = bytes / best["seconds"].get<double>() / context.device.measure_bandwidth();
    return best;
}

}  // namespace
}  // namespace vivace::tumor

vivace::Benchmarks vivace::tumor_benchmarks() {
    using namespace tumor;
    return {{"tumor-gpu", "The whole tumor model on 256^3 voxels, from day 9 to day 10.", whole_model},
            {"tumor-large", "The first 20 steps of a large tumor on 1024^3 voxels.", large},
            {"tumor-adaptive", "Five days of a small tumor in a box of 2 cm, on blocks and on 512^3 voxels.", adaptive},
            {"multigrid-cpu", "Diffusion with a varying coefficient on 128^3 voxels, to a residual of 1e-8.",
             manufactured_problem}};
}

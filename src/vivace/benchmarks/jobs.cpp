// Whole jobs: what a user waits for, from reading the case to the report, with the default output.

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/catalog/models.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/core/temporary_folder.hpp"
#include "vivace/engine/run.hpp"

namespace vivace {
namespace {

struct WholeJob {
    std::string text;
    /// Settings for the two runs, at either accuracy, that give the errors. They make it small enough for `reference`.
    std::vector<std::string> smaller;
    std::vector<std::string> compared;  ///< results

    LoadedCase loaded(const std::vector<std::string>& settings = {}) const {
        return load_case(Document(text, "benchmark.toml"), parse_settings(settings));
    }

    /// Into a folder within the current one, since the disk is part of the job.
    Json timed(const Context& context) const {
        std::optional<TemporaryFolder> place;
        on_root(context.ranks, [&] { place.emplace("vivace-bench", "."); });
        const std::filesystem::path out = all_gather_text(context.ranks, place ? (*place / "results").string() : "")[0];
        const Stopwatch watch;
        LoadedCase job = loaded();
        const Json cost = run(job, context, {.out = out}).summary["performance"];
        Json facts{{"whole_seconds", watch.seconds()},
                   {"setup_seconds", cost["setup_seconds"]},
                   {"stepping_seconds", cost["solve_seconds"]},
                   {"stages", cost["stages"]},
                   {"peak_bytes", cost["peak_bytes"]}};
        on_root(context.ranks, [&] {
            std::uintmax_t bytes = 0;
            for (const auto& entry : std::filesystem::recursive_directory_iterator(out))
                bytes += entry.is_regular_file() ? entry.file_size() : 0;
            facts["bytes_written"] = bytes;
        });
        return facts;
    }

    Json measured(const Context& context) const {
        Json facts = timed(context);
        const auto results_at = [&](const std::string& accuracy) {
            std::vector<std::string> settings = smaller;
            settings.insert(settings.end(), {"accuracy=" + accuracy, "output.fields=[]"});
            LoadedCase twin = loaded(settings);
            return run(twin, context).outcome.results;
        };
        const Json fast = results_at("fast");
        const Json reference = results_at("reference");
        on_root(context.ranks, [&] {
            for (const std::string& name : compared)
                facts["relative_error"][name] =
                    value_at(fast, name).get<double>() / value_at(reference, name).get<double>() - 1;
        });
        return facts;
    }
};

Json adult_beat(const Context& context) {
    return WholeJob{R"(
        model = "cardiac"
        mesh = { heart = { size = 1.6 }, spacing = 0.35 }
        numerics.scheme = "fem"
        time.end = "1000 ms"
        stimulus = [{ surface = 4, amplitude = 80, start = 5 }]
        ecg = {})",
                    {"mesh.heart.size=0.6"},
                    {"activation.mean", "duration.mean", "ecg.qt"}}
        .measured(context);
}

Json slab_beat(const Context& context) {
    return WholeJob{R"(
        model = "cardiac"
        mesh = { box = [40, 40, 20], spacing = 0.25 }
        time.end = "1000 ms"
        output.fields = []
        stimulus = [{ box = { min = [0, 0, 0], max = [1.5, 1.5, 1.5] }, amplitude = "50000 uA/cm^3", duration = 2 }])",
                    {"mesh.box=[20,10,5]"},
                    {"activation.last", "duration.mean"}}
        .measured(context);
}

Json treated_tumor(const Context& context) {
    return WholeJob{R"(
        model = "tumor"
        grid = { cells = [256, 256, 256], spacing = 0.04 }
        time.end = "10 days"
        initial = [{ ball = { center = [5.12, 5.12, 5.12], radius = 2 } }]
        drug = [{ name = "d", half_life = "12 h", ec50 = "0.3 uM", max_kill = "1/day", doses = [{ time = 3, concentration = "1 uM" }] }]
        radiation.fractions = [{ time = 7, dose = "2 Gy" }]
        immune.recruitment = 1)",
                    {"grid.cells=[128,128,128]", "grid.low=mirror", "initial[0].ball.center=[0,0,0]"},  // an octant
                    {"viable", "dead"}}
        .measured(context);
}

Json immune_attack(const Context& context) {
    return WholeJob{R"(
        model = "agents"
        domain = { min = [-1300, -1300, -1300], max = [1300, 1300, 1300], soft_wall = true }
        time.end = "6 h"
        output.every = "3 h"
        substance.oxygen = { diffusion = 1e5, decay = 0.01, initial = 38, dirichlet = 38 }
        substance.chemokine = { diffusion = 1000, decay = 0.05 }
        cells = [{ type = "tumor", ball = { radius = 850, spacing = 16 } },
                 { type = "T", random_box = { count = 100000, min = [-1250, -1250, -1250], max = [1250, 1250, 1250] } },
                 { type = "macrophage", random_box = { count = 20000, min = [-1250, -1250, -1250], max = [1250, 1250, 1250] } }]
        [type.tumor]
        cycle = "live"
        set = { "cycle entry" = 0, "oxygen uptake" = 1, "chemokine secretion" = 1 }
        rules = [{ signal = "oxygen", increases = "cycle entry", to = 0.001, half_max = 15, power = 4 },
                 { signal = "damage", increases = "apoptosis", to = 0.05, half_max = 20, power = 4 }]
        [type.T]
        cycle = "none"
        volume.total = 480
        set = { apoptosis = 0, "cell-cell adhesion" = 0, "migration speed" = 2, "chemotactic response to chemokine" = 1, "migration bias" = 0.25, "attack tumor" = 0.02 }
        [type.macrophage]
        cycle = "none"
        volume.total = 4900
        set = { apoptosis = 0, "cell-cell adhesion" = 0, "migration speed" = 1, "phagocytose apoptotic cell" = 0.05 })",
                    {"time.end=90", "output.cells=none"},
                    {"live", "substances.oxygen.mean"}}
        .measured(context);
}

}  // namespace

Benchmarks job_benchmarks() {
    return {
        {"job-heart", "A paced beat of an adult's ventricles on 4.8 million nodes, with its ECG; whole.", adult_beat},
        {"job-slab", "A beat in a slab of 12.3 million finite volumes, without frames; whole.", slab_beat},
        {"job-tumor", "Ten days of a tumor on 256^3 voxels, with a drug, radiation and T cells; whole.", treated_tumor},
        {"job-immune", "Six hours of 0.9 million cells of three types and two substances; whole.", immune_attack}};
}

}  // namespace vivace

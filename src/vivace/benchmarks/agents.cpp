#include <ctime>
#include <nlohmann/json.hpp>
#include <numeric>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/core/error.hpp"
#include "vivace/models/agents/case.hpp"
#include "vivace/models/agents/model.hpp"
#include "vivace/models/agents/output/measurements.hpp"
#include "vivace/models/agents/stages/stages.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {
namespace {

/// Crowded cells that relax, on a lattice of 14 um.
std::string block_case(const Int3& count) {
    const int half = 7 * std::ranges::max(count) + 60;
    return fmt::format(
        "domain = {{ min = [-{0}, -{0}, -{0}], max = [{0}, {0}, {0}] }}\n"
        "type.cell = {{ cycle = 'none', set = {{ apoptosis = 0 }} }}\n"
        "cells.lattice = {{ count = [{1}, {2}, {3}], spacing = 14, jitter = 2, disorder = 'residues' }}\n",
        half, count[0], count[1], count[2]);
}

/// Cells that divide with oxygen and room, and die without oxygen.
std::string spheroid_case(double radius, double half, const char* oxygen, double uptake) {
    return fmt::format(
        "domain = {{ min = [-{0}, -{0}, -{0}], max = [{0}, {0}, {0}] }}\n"
        "substance.oxygen = {{ diffusion = 1e5, initial = 15, dirichlet = 15, {2} }}\n"
        "cells.ball = {{ radius = {1}, spacing = 15 }}\n"
        "[type.tumor]\nset = {{ 'oxygen uptake' = {3}, 'cycle entry' = 0, necrosis = 0.0028 }}\n"
        "rules = [{{ signal = 'oxygen', increases = 'cycle entry', to = 0.002, half_max = 10, power = 4 }},"
        "{{ signal = 'pressure', decreases = 'cycle entry', to = 0, half_max = 2, power = 4 }},"
        "{{ signal = 'oxygen', decreases = 'necrosis', to = 0, half_max = 5, power = 8 }}]\n",
        half, radius, oxygen, uptake);
}

class Workload {
public:
    Workload(const Context& context, const std::string& keys)
        : context_(context),
          loaded_(model(), Document("model = 'agents'\ntime.end = 1\nlineage = false\n" + keys, "benchmark.toml")) {
        loaded_.prepare(context);
        tissue_.emplace(dynamic_cast<const AgentsCase&>(loaded_.parameters()).compiled(), all_stages(), 1, context);
    }

    /// Times the steps up to `end` minutes, the making of lists included.
    Json run(double end) {
        const Stopwatch watch;
        const std::clock_t start = std::clock();
        const std::int64_t steps = std::llround(end / tissue_->model().dt);
        while (tissue_->steps() < steps) {
            if (!tissue_->step()) throw InputError("{}", tissue_->shortage());
        }
        const double seconds = watch.seconds();
        const double processor_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        const Timing timing = all_sum(context_.ranks, tissue_->timing());
        Json facts{{"cells", tissue_->ledger().cells()},
                   {"steps", steps},
                   {"seconds", seconds},
                   {"processor_seconds", processor_seconds},
                   {"updates_per_second", timing.cell_steps / seconds},
                   {"list_builds", tissue_->timing().list_builds}};
        const double total = std::accumulate(timing.seconds.begin(), timing.seconds.end(), 0.0);
        for (int part = 0; part < Timing::parts; ++part) {
            if (timing.seconds[part] > 0) facts["share_of_time"][Timing::names[part]] = timing.seconds[part] / total;
        }
        return facts;
    }

    double observed(const std::string& name) {
        const Observables observables = measure_observables(*tissue_);
        return std::ranges::find(observables.readings, name, column_of)->value;
    }

    void add_memory(Json& facts) const {
        const auto bytes = static_cast<double>(all_sum(context_.ranks, context_.device.peak_bytes()));
        facts["peak_bytes"] = bytes;
        facts["bytes_per_cell"] = bytes / facts["cells"].get<double>();
    }

    /// By the bytes that a step between two builds must move: a list of 21, and 130 of state.
    static void add_bandwidth(Json& facts, Device device) {
        facts["share_of_bandwidth"] =
            (21 * 4 + 130) * facts["updates_per_second"].get<double>() / device.measure_bandwidth();
    }

private:
    Context context_;
    LoadedCase loaded_;
    std::optional<Tissue> tissue_;
};

constexpr double physicell_gyration = 224.276992;

/// 32^3 cells for 10 min, and the error of their radius of gyration against PhysiCell's double precision.
Json small_block(const Context& context, const std::string& accuracy = "fast") {
    Workload block(context, "accuracy = '" + accuracy + "'\n" + block_case({32, 32, 32}));
    Json facts = block.run(10);
    facts["radius_of_gyration_error"] = block.observed("radius_of_gyration") - physicell_gyration;
    return facts;
}

/// `accuracy` changes only the implicit solver's tolerance, so the error is that of the lowest oxygen.
double oxygen_error(const Context& context, const std::string& keys, double minutes) {
    const auto lowest = [&](const std::string& accuracy) {
        Workload spheroid(context, "accuracy = '" + accuracy + "'\n" + keys);
        spheroid.run(minutes);
        return spheroid.observed("substances.oxygen.min");
    };
    return std::abs(lowest("fast") / lowest("reference") - 1);
}

Json on_one_core(const Context& context) {
    Json facts{{"block", small_block(context)}};
    const auto keys = [](const std::string& solver) {
        return spheroid_case(75, 180, ("decay = 0.1, solver = '" + solver + "'").c_str(), 20);
    };
    for (const std::string solver : {"implicit", "lod"}) {
        Workload spheroid(context, keys(solver));
        Json& found = facts["spheroid_" + solver] = spheroid.run(1440);
        for (const char* name : {"live", "radius_of_gyration", "substances.oxygen.min"})
            found[name] = spheroid.observed(name);
    }
    facts["peak_bytes"] = context.device.peak_bytes();
    facts["error_against_reference"] = oxygen_error(context, keys("implicit"), 60);
    Workload::add_bandwidth(facts["block"], context.device);
    return facts;
}

Json large_block(const Context& context, int side, double minutes) {
    Json facts;
    {
        Workload block(context, block_case({side, side, side}));
        facts = block.run(minutes);
        block.add_memory(facts);
    }
    Workload::add_bandwidth(facts, context.device);
    const auto gyration = [&](const std::string& accuracy) {
        return small_block(context, accuracy)["radius_of_gyration_error"].get<double>();
    };
    const double fast = gyration("fast");
    facts["radius_of_gyration_error"] = fast;
    facts["error_against_reference"] = std::abs(fast - gyration("reference")) / physicell_gyration;
    return facts;
}

/// Half a billion cells, or as many as fit.
Json largest_block(const Context& context) {
    const double share = context.device.is_gpu() ? 0.99 : 0.5;
    const double own = share * static_cast<double>(context.device.free_bytes()) / 280 / context.ranks_on_host;
    const double cells = std::ranges::min(all_gather(context.ranks, own)) * context.ranks.size();
    return large_block(context,
                       std::min(794, static_cast<int>(std::cbrt(cells / (context.ranks.size() > 1 ? 1.3 : 1)))), 2);
}

Json growth(const Context& context) {
    // With a small spheroid's uptake nearly all would die. This one leaves a small necrotic core, and most cells
    // dividing.
    const std::string keys = spheroid_case(2005, 2400, "decay = 0", 0.2);
    Json facts;
    {
        Workload spheroid(context, keys);
        facts = spheroid.run(360);
        spheroid.add_memory(facts);
        for (const char* name : {"births", "deaths", "substances.oxygen.min"}) facts[name] = spheroid.observed(name);
    }
    Workload::add_bandwidth(facts, context.device);
    facts["error_against_reference"] = oxygen_error(context, keys, 12);
    return facts;
}

Json halo_share(const Context& context) {
    const int side = 2 * static_cast<int>(std::ceil(std::cbrt(1e5 * context.ranks.size()) / 2));
    return Workload(context, block_case({side, side, side})).run(30);
}

}  // namespace
}  // namespace vivace::agents

vivace::Benchmarks vivace::agents_benchmarks() {
    using namespace agents;
    return {
        {"agents-cpu", "32,768 crowded cells for 10 min, and a spheroid's day with each of two solvers.", on_one_core},
        {"agents-gpu", "Ten million crowded cells for 10 min.",
         [](const Context& context) { return large_block(context, 216, 10); }},
        {"agents-large", "Half a billion crowded cells, or as many as fit, for 2 min.", largest_block},
        {"agents-growth", "A spheroid of ten million cells divides, dies and takes up oxygen for 6 h.", growth},
        {"agents-halo-cpu", "100,000 crowded cells for each rank, for 30 min: the share of halo work.", halo_share}};
}

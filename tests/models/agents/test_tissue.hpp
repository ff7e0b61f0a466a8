#pragma once

#include <map>

#include "support.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/setting.hpp"
#include "vivace/models/agents/case.hpp"
#include "vivace/models/agents/model.hpp"
#include "vivace/models/agents/output/measurements.hpp"
#include "vivace/models/agents/output/stored_cells.hpp"
#include "vivace/models/agents/simulation.hpp"
#include "vivace/models/agents/stages/stages.hpp"

namespace vivace::agents {

inline Context alone() {
    static Log log;
    return {Device::cpu(), serial(), log};
}

/// A prepared case, from its keys and some --set's.
class PreparedCase {
public:
    PreparedCase(const Context& context, const std::string& keys, const std::vector<std::string>& settings = {})
        : loaded_(model(), document(keys, settings)) {
        loaded_.prepare(context);
    }
    const CompiledModel& compiled() const { return dynamic_cast<const AgentsCase&>(loaded_.parameters()).compiled(); }
    std::unique_ptr<Simulation> simulation(const Context& context, StageList stages = all_stages()) const {
        return make_simulation(compiled(), stages, context);
    }

private:
    static Document document(const std::string& keys, const std::vector<std::string>& settings) {
        Document read(keys, "case.toml");
        for (const char* setting : {"model=agents", "time.end=1"}) read.set(parse_setting(setting));
        for (const std::string& setting : settings) read.set(parse_setting(setting));
        return read;
    }
    LoadedCase loaded_;
};

/// One tissue under way.
struct TestTissue {
    PreparedCase prepared;
    Tissue tissue;

    TestTissue(const Context& context, const std::string& keys, const std::vector<std::string>& settings = {},
               StageList stages = all_stages())
        : prepared(context, keys, settings), tissue(prepared.compiled(), stages, prepared.compiled().seed, context) {}

    TestTissue& at(double minutes) {
        while (tissue.steps() < std::llround(minutes / tissue.model().dt) && tissue.step()) {
        }
        return *this;
    }

    std::map<std::string, double> observables() {
        std::map<std::string, double> values;
        for (const Observables::Reading& reading : measure_observables(tissue).readings)
            values[column_of(reading)] = reading.value;
        return values;
    }

    /// By id, on every rank.
    Records cells() {
        Records all = own_cells(tissue);
        all.words = all_join(tissue.context().ranks, all.words);
        all.sort_by_id();
        return all;
    }
    double value(std::size_t row, const std::string& column) {
        return cells().get<double>(row, tissue.cells().column(column));
    }
    std::vector<Vec3> positions() {
        const Records all = cells();
        std::vector<Vec3> points(all.size());
        for (std::size_t row = 0; row < all.size(); ++row) points[row] = all.position(row);
        return points;
    }
    double distance(std::size_t a, std::size_t b) {
        const std::vector<Vec3> points = positions();
        return norm(points[a] - points[b]);
    }
    double level(int substance, const Int3& voxel) const {
        const Field own = tissue.substance(substance).field();
        const double value = own.box.contains(voxel) ? own.values[own.box.number(voxel)] : 0;
        return tissue.substance(substance).is_whole() ? value : all_sum(tissue.context().ranks, value);
    }
};

inline std::string cube_of(double half) {
    return fmt::format("domain = {{ min = [-{0}, -{0}, -{0}], max = [{0}, {0}, {0}] }}\n", half);
}
inline std::string example(const std::string& name) {
    return std::string(resource("examples/agents/" + name + "/case.toml"));
}

/// A type that neither cycles nor dies.
inline const std::string inert = "type.a = { cycle = 'none', set.apoptosis = 0 }\n";

/// 515 cells that divide with oxygen and room, and die without oxygen.
inline const std::string spheroid = cube_of(180) + R"(
substance.oxygen = { diffusion = 1e5, decay = 0.1, initial = 15, dirichlet = 15 }
cells = [{ ball = { radius = 75, spacing = 15 } }]
[type.tumor]
set = { 'oxygen uptake' = 20, 'cycle entry' = 0, necrosis = 0.0028 }
rules = [{ signal = 'oxygen', increases = 'cycle entry', to = 0.002, half_max = 10, power = 4 },
         { signal = 'pressure', decreases = 'cycle entry', to = 0, half_max = 2, power = 4 },
         { signal = 'oxygen', decreases = 'necrosis', to = 0, half_max = 5, power = 8 }]
)";

}  // namespace vivace::agents

#include "vivace/models/cardiac/ionic/plugin_model.hpp"

#include <nlohmann/json.hpp>

#include "vivace/io/files.hpp"
#include "vivace/models/cardiac/adaptive/paced_beats.hpp"

namespace vivace::cardiac {
namespace {

constexpr const char* limits_file = "limits.json";

CellDescription description_of(const Plugin& plugin) {
    const PluginTable& table = plugin.table();
    CellDescription cell = declared_cell(table.parameters, table.state, table.cell);
    cell.name = "plugin_" + plugin.checksum();
    cell.limits = stored_limits(plugin).value_or(CellLimits{.lazy_time = 0, .resting_time = 0});
    cell.title = plugin.source().filename();
    for (CellDescription::State& state : cell.states) state.unit = spelled_alike(state.name, "Ca_i") ? "mM" : "";
    return cell;
}

class PluginModel final : public IonicModel {
public:
    explicit PluginModel(const Plugin& plugin)
        : IonicModel(description_of(plugin), plugin.table().cell), plugin_(plugin) {}

    CellKernels kernels(Device device) const override {
        const PluginKernels compiled = plugin_.on(device);
        const auto run = [compiled]<class Real>(const LazyStep<Real>& step, std::size_t first, std::size_t end) {
            compiled.run(plugin_kernel<Real>, &step, first, end);
        };
        return {run, run};
    }

    PacedKernels paced_kernels(Device device) const override {
        const PluginKernels compiled = plugin_.on(device);
        const auto run = [compiled]<class Real>(const PacedBeats<Real>& beats, std::size_t count) {
            compiled.run(paced_plugin_kernel<Real>, &beats, 0, count);
        };
        return {run, run};
    }

private:
    Plugin plugin_;
};

}  // namespace

CellKind plugin_cell(const Plugin& plugin) {
    CellKind cell = published_cell(std::make_shared<PluginModel>(plugin));
    cell.type = WallLayer::unnamed;
    return cell;
}

std::optional<CellLimits> stored_limits(const Plugin& plugin) {
    const std::filesystem::path file = plugin.folder() / limits_file;
    if (!exists(file)) return {};
    const Json stored = Json::parse(read_file(file));
    return CellLimits{.lazy_time = stored.at("lazy_time"),
                      .resting_time = stored.at("resting_time"),
                      .is_single = stored.at("is_single"),
                      .tolerance = stored.at("tolerance"),
                      .longest_step = stored.at("longest_step"),
                      .caution = stored.at("caution")};
}

void store_limits(const Plugin& plugin, const CellLimits& limits) {
    const Json stored{{"lazy_time", limits.lazy_time},       {"resting_time", limits.resting_time},
                      {"is_single", limits.is_single},       {"tolerance", limits.tolerance},
                      {"longest_step", limits.longest_step}, {"caution", limits.caution}};
    publish(plugin.folder() / limits_file, [&](const std::filesystem::path& file) { write_file(file, stored.dump()); });
}

}  // namespace vivace::cardiac

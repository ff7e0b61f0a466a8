#include "vivace/models/cardiac/ionic/plugin_model.hpp"

namespace vivace::cardiac {
namespace {

CellDescription description_of(const Plugin& plugin) {
    const PluginTable& table = plugin.table();
    CellDescription cell = declared_cell(table.parameters, table.state, table.cell);
    cell.name = plugin.folder().filename();  // which begins with the source's checksum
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

private:
    Plugin plugin_;
};

}  // namespace

CellKind plugin_cell(const Plugin& plugin) {
    CellKind cell = published_cell(std::make_shared<PluginModel>(plugin));
    cell.type = WallLayer::unnamed;
    return cell;
}

}  // namespace vivace::cardiac

// What `vivace compile` compiles, after the user's header: once with the C++ compiler, and once with nvcc.

#include "vivace/plugin/behavior.hpp"
#include "vivace/plugin/cell_model.hpp"

namespace vivace::plugin {

template <class Model, PluginKind Kind> PluginTable table_of() {
    PluginTable table{};
    table.version = plugin_version;
    table.kind = Kind;
    table.parameters = declared<Model::template Parameters>(Model::ParametersText);
    table.state = declared<Model::template State>(Model::StateText);
    if constexpr (Kind == PluginKind::cell_model) {
        add_cell_model<Model>(table);
    } else {
        add_behavior<Model>(table);
    }
    return table;
}

}  // namespace vivace::plugin

// NOLINTNEXTLINE(misc-definitions-in-headers): this is the unit itself, named so that the build leaves it out
extern "C" __attribute__((visibility("default"))) const vivace::PluginTable* vivace_plugin() {
    using namespace vivace::plugin;
    static const vivace::PluginTable table = table_of<Completed<VivacePlugin>, vivace_plugin_kind>();
    return &table;
}

// What `vivace compile` compiles, after the user's header: once with the C++ compiler, and once with nvcc.

#include "vivace/plugin/behavior.hpp"
#include "vivace/plugin/cell_model.hpp"

namespace vivace::plugin {

template <class Model> struct WithoutParameters : Model {
    template <class T> using Parameters = NoMembers<T>;
    static constexpr const char* ParametersText = "";  // NOLINT(readability-identifier-naming): as the macro names it
};
template <class Model> inline constexpr bool has_parameters = requires { Model::ParametersText; };
template <class Model> using Completed = std::conditional_t<has_parameters<Model>, Model, WithoutParameters<Model>>;

template <class Model, PluginKind Kind> PluginTable table_of() {
    static const typename Model::template Parameters<double> parameters{};
    static const typename Model::template State<double> state;
    PluginTable table{};
    table.version = plugin_version;
    table.kind = Kind;
    table.parameters = {Model::ParametersText, members<double>(parameters), sizeof parameters / sizeof(double)};
    table.state = {Model::StateText, members<double>(state), sizeof state / sizeof(double)};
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

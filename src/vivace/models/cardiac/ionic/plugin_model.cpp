#include "vivace/models/cardiac/ionic/plugin_model.hpp"

#include "vivace/models/cardiac/ionic/plugin_contract.hpp"

namespace vivace::cardiac {
namespace {

CellDescription description_of(const Plugin& plugin) {
    const PluginNumbers& declared = plugin.table().state;
    // A library is loaded once and stays, so its table's address tells it from any other.
    CellDescription description{.name = fmt::format("plug-in at {}", static_cast<const void*>(&plugin.table())),
                                .title = "a plug-in",
                                .states = {},
                                .conductances = {},
                                .variants = {}};
    CellDescription::Variant& variant = description.variants.emplace_back();
    variant.initial.voltage = declared.values[0];
    for (std::size_t k = 1; k < declared.count; ++k) {
        const std::string& name = plugin.state_names()[k];
        const double base = base_of_state(declared.values[k]);
        // With its base in its stored name, no other model can take the state for a different number.
        description.states.push_back({.name = name,
                                      .unit = spelled_alike(name, "Ca_i") ? "mM" : "",
                                      .stored_as = fmt::format("{} less {}", name, base)});
        variant.initial.states.push_back(declared.values[k] - base);
        variant.bases.push_back(base);
    }
    return description;
}

class PluginModel final : public IonicModel {
public:
    explicit PluginModel(const Plugin& plugin) : IonicModel(description_of(plugin)), plugin_(plugin) {}

    std::optional<std::size_t> find_parameter(std::string_view name) const override {
        Plugin copy = plugin_;
        const double* found = copy.parameter(name);
        if (found == nullptr) return {};
        return found - copy.parameters().data();
    }

    std::string no_such_parameter(std::string_view name) const override { return plugin_.no_such_parameter(name); }

    std::vector<double> constants(std::span<const double> parameters, CellType /*type*/) const override {
        std::vector<double> constants(plugin_.table().constant_count);
        plugin_.table().derive(parameters.data(), constants.data());
        return constants;
    }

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
    return {.model = std::make_shared<PluginModel>(plugin), .parameters = plugin.parameters()};
}

}  // namespace vivace::cardiac

#pragma once

#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/cardiac/ionic/tp06_equations.hpp"

namespace vivace::cardiac {

/// All that there is to one cell at one time.
struct CellState {
    double voltage = 0;
    std::vector<double> states;  ///< as they are stored: less their bases
};

/// A case's description of a cell.
struct CellKeys {
    enum class Type { endo, mid, epi };
    struct Scale {
        std::array<double, tp06::conductances> factors{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
        void declare(Keys& keys);
    };

    std::string model = "tp06";
    Type type = Type::epi;
    Scale scale;
    PluginKeys plugin_keys;
    std::optional<Plugin> plugin;  ///< loaded by check(), with the scale applied

    void declare(Keys& keys);
    void check(Problems& problems);
    /// Throws InputError unless the cell can run there.
    void require(Device device) const;

    /// The number that a drug which blocks `name` multiplies; null if there is none.
    double* blocked_by(const std::string& name);
    /// What the kernel reads: TP06's parameters, or a plug-in's constants.
    std::vector<double> parameters() const;

    /// The published initial state. It is not a steady state at any pacing rate.
    CellState initial_state() const;
    /// As in its CellML file, without the voltage.
    std::vector<std::string> state_names() const;
    /// What each state is stored as an offset from.
    std::vector<double> bases() const;
    /// Which state is the free calcium in the cytoplasm.
    std::optional<std::size_t> calcium() const;
    /// A state by its names, with the bases added.
    std::vector<std::pair<std::string, double>> named(const CellState& state) const;
};

/// In the order of `CellKeys::Scale::factors`.
std::vector<std::string> conductance_names();

}  // namespace vivace::cardiac

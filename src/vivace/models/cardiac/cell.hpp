#pragma once

#include "vivace/core/keys.hpp"
#include "vivace/models/cardiac/tp06.hpp"

namespace vivace::cardiac {

/// All that there is to one cell at one time.
struct CellState {
    double voltage = 0;
    tp06::States<double> states{};
};

/// A case's description of a cell.
struct Cell {
    enum class Type { endo, mid, epi };
    struct Scale {
        std::array<double, tp06::conductances> factors{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
        void declare(Keys& keys);
    };

    std::string model = "tp06";
    Type type = Type::epi;
    Scale scale;

    void declare(Keys& keys);

    std::array<double, tp06::parameter_count> parameters() const;
    /// The published initial state. It is not a steady state at any pacing rate.
    CellState initial_state() const;
    /// A state by its CellML names, with sodium and potassium in full.
    std::vector<std::pair<std::string, double>> named(const CellState& state) const;
};

/// In the order of `Cell::Scale::factors`.
std::vector<std::string> conductance_names();

/// The CellML name of a state.
std::string state_name(int state);

}  // namespace vivace::cardiac

#pragma once

#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/cardiac/ionic/built_in_cells.hpp"

namespace vivace::cardiac {

/// The [cell] table: which ionic model, and with what values.
class CellKeys {
public:
    /// A factor for each conductance of the built-in cells.
    struct Scale {
        std::vector<double> factors;

        Scale();
        double& operator[](std::string_view conductance);
        void declare(Keys& keys);
    };

    std::string model = built_in_cells().front().model->description().name;
    std::optional<WallLayer> type;
    Scale scale;
    std::optional<std::filesystem::path> plugin;
    Named<double> parameters, initial;

    void declare(Keys& keys);
    void check(Problems& problems);

    /// With its parameters set, and then scaled.
    CellKind kind() const;
    const IonicModel& equations() const { return *published().model; }

private:
    const CellKind& published() const;
    void check_values(const IonicModel& equations, Problems& problems) const;

    std::optional<CellKind> loaded_;  // the plug-in's, from check()
};

/// The end of a message about a parameter that the model lacks, or about a value that it cannot have; else empty.
std::string parameter_fault(const IonicModel& model, std::string_view name, double value);

}  // namespace vivace::cardiac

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
    CellType type = CellType::epi;
    Scale scale;
    PluginKeys plugin;

    void declare(Keys& keys);
    void check(Problems& problems);

    /// With the scale applied.
    CellKind kind() const;

private:
    CellKind unscaled() const;

    std::optional<CellKind> loaded_;  // the plug-in's, from check()
};

}  // namespace vivace::cardiac

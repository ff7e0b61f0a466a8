#include "vivace/models/cardiac/ionic/built_in_cells.hpp"

#include "vivace/models/cardiac/ionic/built_in_model.hpp"
#include "vivace/models/cardiac/ionic/courtemanche.hpp"
#include "vivace/models/cardiac/ionic/mitchell_schaeffer.hpp"
#include "vivace/models/cardiac/ionic/ord.hpp"
#include "vivace/models/cardiac/ionic/tp06.hpp"

namespace vivace::cardiac {

const std::vector<CellKind>& built_in_cells() {
    static const std::vector<CellKind> cells{
        built_in<Tp06>(),
        built_in<Ord>(),
        built_in<Courtemanche>(),
        built_in<MitchellSchaeffer>(),
    };
    return cells;
}

}  // namespace vivace::cardiac

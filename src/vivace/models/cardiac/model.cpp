#include "vivace/models/cardiac/model.hpp"

#include "vivace/models/cardiac/tasks/cell/case.hpp"
#include "vivace/models/cardiac/tasks/tissue/case.hpp"
#include "vivace/models/cardiac/tasks/varp/case.hpp"

namespace vivace::cardiac {

Model model() {
    return {"cardiac",
            "The electrical wave in heart muscle, by the monodomain equation.",
            {{"tissue", "A wave in a cable, a surface or a volume.", make_case<TissueCase>, /*revision=*/1},
             {"cell", "One paced cell. The results describe its last beat.", make_case<CellCase>, /*revision=*/1},
             {"restitution", "How one cell's action potential shortens with its rest.", make_case<RestitutionCase>,
              /*revision=*/1},
             {"varp", "Virtual pacing: can premature beats start re-entry?", make_case<VarpCase>, /*revision=*/1}}};
}

}  // namespace vivace::cardiac

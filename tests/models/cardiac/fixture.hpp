#pragma once

#include "support.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/cardiac/tissue_simulation.hpp"

namespace vivace::cardiac {

/// A prepared tissue case, from its keys. Paths are relative to the cardiac sample files.
class Prepared {
public:
    Prepared(const std::string& keys, const Context& context)
        : loaded_(model(), Document("model = 'cardiac'\n" + keys, test::shared_folder() / "data/cardiac/case.toml")) {
        loaded_.prepare(context);
    }
    const TissueCase& keys() const { return dynamic_cast<const TissueCase&>(loaded_.parameters()); }
    const Tissue& tissue() const { return keys().tissue(); }

private:
    LoadedCase loaded_;
};

/// The same, run to its end.
struct Wave : Prepared {
    Wave(const std::string& text, const Context& context) : Prepared(text, context), simulation(keys(), context) {
        advance_to(simulation, keys().time.end);
    }
    const Monodomain& solver() const { return simulation.solver(); }
    const Safeguards& safeguards() const { return simulation.safeguards(); }
    const Probes& probes() const { return simulation.probes(); }
    BeatTimes beat(int which) const { return simulation.beat(which); }
    double arrival(std::size_t probe) const { return probes().beats(probe).activation.at(0); }

    TissueSimulation simulation;
};

}  // namespace vivace::cardiac

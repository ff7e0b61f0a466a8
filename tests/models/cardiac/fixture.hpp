#pragma once

// Where a test names no other source for its numbers, tests/oracles/test_cardiac_answers.py makes them again.

#include "support.hpp"
#include "vivace/models/cardiac/model.hpp"
#include "vivace/models/cardiac/tasks/tissue/case.hpp"
#include "vivace/models/cardiac/tasks/tissue/simulation.hpp"

namespace vivace::cardiac {

/// A prepared tissue case, from its keys. Paths are relative to the cardiac sample files.
class Prepared {
public:
    Prepared(const std::string& keys, const Context& context)
        : loaded_(model(), Document("model = 'cardiac'\n" + keys, test::shared_folder() / "data/cardiac/case.toml")) {
        loaded_.prepare(context);
    }
    const TissueKeys& keys() const { return own().keys(); }
    const TissueSetup& setup() const { return own().setup(); }
    const Discretization& tissue() const { return setup().substrate.tissue(); }

private:
    const TissueCase& own() const { return dynamic_cast<const TissueCase&>(loaded_.parameters()); }

    LoadedCase loaded_;
};

/// The same, run to its end.
struct Wave : Prepared {
    Wave(const std::string& text, const Context& context)
        : Prepared(text, context), ranks(context.ranks), simulation(keys(), setup(), context) {
        advance_to(simulation, keys().time.end);
    }
    const Monodomain& solver() const { return simulation.solver(); }
    const Safeguards& safeguards() const { return simulation.diffusion().safeguards; }
    Moments moments() const { return simulation.observers().moments.of(solver()); }
    const Probes& probes() const { return simulation.probes(); }
    /// At every unknown.
    BeatTimes beat(int which) const {
        BeatTimes times = solver().maps().times(which);
        const std::vector<std::int32_t> unknowns = all_join(ranks, simulation.diffusion().rows().unknowns);
        for (std::vector<double>* map : {&times.activation, &times.repolarization, &times.duration}) {
            const std::vector<double> joined = all_join(ranks, *map);
            map->resize(joined.size());
            for (std::size_t i = 0; i < joined.size(); ++i) (*map)[unknowns[i]] = joined[i];
        }
        return times;
    }
    double arrival(std::size_t probe) const { return probes().beats(probe).activation.at(0); }

    const Communicator& ranks;
    TissueSimulation simulation;
};

}  // namespace vivace::cardiac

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
        if (context.ranks.size() > 1) alone_ = std::make_shared<Prepared>(keys, context.alone());
    }
    const TissueKeys& keys() const { return own().keys(); }
    const TissueSetup& setup() const { return own().setup(); }
    /// As one rank would have it.
    const TissueSetup& whole_setup() const { return alone_ ? alone_->setup() : setup(); }
    const Discretization& tissue() const { return whole_setup().substrate.tissue(); }

private:
    const TissueCase& own() const { return dynamic_cast<const TissueCase&>(loaded_.parameters()); }

    LoadedCase loaded_;
    std::shared_ptr<Prepared> alone_;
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
        std::vector<std::int32_t> unknowns = simulation.diffusion().rows().unknowns;
        for (std::int32_t& unknown : unknowns)
            unknown = tissue().unknown_of()[setup().substrate.tissue().user_ids()[unknown]];
        unknowns = all_join(ranks, unknowns);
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

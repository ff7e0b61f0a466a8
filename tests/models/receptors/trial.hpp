#pragma once

#include "support.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/models/receptors/dynamics/place_all.hpp"
#include "vivace/models/receptors/output/count_history.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::receptors {

enum { monomer, dimer, ligand };

inline System gated_system(double side, int monomers, int dimers, int ligands) {
    System system = tnf_2012();
    system.membrane.size = {side, side};
    system.species[monomer].count = monomers;
    system.species[dimer].count = dimers;
    system.species[ligand].count = ligands;
    return system;
}

/// The same species and sites under the patchy law.
inline System patchy_system(double side, int monomers, int dimers, int ligands, double depth) {
    System system = gated_system(side, monomers, dimers, ligands);
    system.gated.reset();
    for (Rule& rule : system.rules) rule = {rule.name, rule.kinds, depth, 2, 20 * degree};
    return system;
}

/// Replicas that the ranks share, with their counts recorded.
class Trial {
public:
    Trial(const System& system, const Method& method, int replicas, const Context& context,
          Ensemble::Teaming teaming = Ensemble::Teaming::automatic)
        : step_(method.step),
          ranks_(context.ranks),
          options{first_of(ranks_.rank() + 1, replicas) - first_of(ranks_.rank(), replicas), 1,
                  first_of(ranks_.rank(), replicas), 12, teaming},
          ensemble(Ensemble::make(system, method, options, context.device)),
          record(system, ensemble->layout(), replicas) {
        place_all(*ensemble, system, {}, options, context.device);
    }

    void run_to(double time) {
        const std::int64_t end = std::llround(time / step_);
        tally += all_sum(ranks_, ensemble->advance(clock, end));
        clock = end;
    }

    /// Records from `first` to `last`.
    Trial& sample(double first, double last, double every) {
        for (int i = 0; first + i * every <= last * (1 + 1e-9); ++i) {
            run_to(first + i * every);
            record.add(first + i * every, all_join(ranks_, ensemble->count()));
        }
        return *this;
    }

    ReplicaMean estimate(int place) const { return record.estimate(place, 0, record.times().size()); }
    double mean(int place) const { return estimate(place).mean; }
    double bonds() const { return mean(CountLayout::bonds); }
    double units() const { return mean(record.layout().motif(0)); }
    double of_size(int size) const { return mean(record.layout().size(size)); }

    /// Of all replicas, end to end.
    std::vector<Pose> poses() const {
        std::vector<Pose> own;
        for (int replica = 0; replica < options.replicas; ++replica) {
            const std::vector<Pose> some = ensemble->poses(replica);
            own.insert(own.end(), some.begin(), some.end());
        }
        return all_join(ranks_, own);
    }

private:
    int first_of(int rank, int replicas) const { return replicas * rank / ranks_.size(); }

    double step_;
    const Communicator& ranks_;

public:
    Ensemble::Options options;
    std::unique_ptr<Ensemble> ensemble;
    CountHistory record;
    StepCounters tally;
    std::int64_t clock = 0;
};

}  // namespace vivace::receptors

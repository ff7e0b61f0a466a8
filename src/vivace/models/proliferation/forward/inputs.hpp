#pragma once

#include "vivace/models/proliferation/experiment/experiment.hpp"
#include "vivace/models/proliferation/forward/parameters.hpp"

namespace vivace::proliferation {

/// What has been read and worked out for a prediction or a simulation before it starts.
struct ForwardInputs {
    Experiment experiment;
    PopulationModel model;
    Resolution resolution;

    /// Throws InputError. Collective.
    ForwardInputs(ForwardParameters& parameters, Accuracy accuracy, const Context& context, Problems& problems);

    const std::vector<Sample>& samples() const { return experiment.samples(); }
    bool has_levels(std::size_t sample) const { return samples()[sample].dilution.is_sharp(model.label); }
    Plan plan() const;
};

/// How much a simulation has to do, and how that is cut up.
struct ReplicaWork {
    int replicas;
    double divisions;     ///< of one replica, in all samples
    double work;          ///< the same, and its founders
    std::uint32_t parts;  ///< that a large population is cut into: for ranks to share, and to stop between
};

/// Throws InputError for what cannot be simulated.
ReplicaWork replica_work(const ReplicaKeys& keys, const ForwardInputs& inputs, Problems& problems);

}  // namespace vivace::proliferation

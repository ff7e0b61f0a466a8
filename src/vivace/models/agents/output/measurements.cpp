#include "vivace/models/agents/output/measurements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "vivace/comm/collectives.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::agents {

Measurements combine_replicas(std::vector<Observables> own, int replicas, const Communicator& ranks) {
    std::vector<double> values;
    for (const Observables& observables : own) {
        for (const Observables::Reading& reading : observables.readings) values.push_back(reading.value);
    }
    if (replicas > 1) values = all_join(ranks, values);

    // From the order of the ranks to that of the replicas, so that the means have the same bits on any number.
    Measurements all;
    const std::size_t width = values.size() / replicas;
    all.of_replicas.resize(replicas);
    const double* next = values.data();
    for (int rank = 0; rank < ranks.size(); ++rank) {
        for (int replica = rank; replica < replicas; replica += ranks.size()) {
            all.of_replicas[replica].assign(next, next + width);
            next += width;
        }
    }
    if (!own.empty()) all.first = std::move(own[0]);
    all.mean = all.first.readings;
    std::vector<double> sample(replicas);
    for (std::size_t i = 0; i < all.mean.size(); ++i) {
        for (int replica = 0; replica < replicas; ++replica) sample[replica] = all.of_replicas[replica][i];
        const Moments moments = moments_of(sample);
        all.mean[i].value = moments.mean;
        all.sd.push_back(moments.sd);
    }
    return all;
}

std::string column_of(const Observables::Reading& reading) { return fmt::format("{}", fmt::join(reading.path, ".")); }

}  // namespace vivace::agents

#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>

#include "vivace/models/receptors/dynamics/counts.hpp"
#include "vivace/models/receptors/system/system.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace {
class Archive;
}

namespace vivace::receptors {

/// Every replica's counts at every output time.
class CountHistory {
public:
    struct Column {
        std::string group, name;  ///< in results; the group may be empty
        int place;                ///< in a row of counts
        std::string dotted() const { return group.empty() ? name : group + "." + name; }
    };

    CountHistory(const System& system, CountLayout layout, int replicas);

    int replicas() const { return replicas_; }
    const CountLayout& layout() const { return layout_; }
    const std::vector<Column>& columns() const { return columns_; }
    const std::vector<double>& times() const { return times_; }

    /// A row for each replica.
    void add(double time, std::span<const std::int64_t> counts);

    /// The first row of each of these times, which rise.
    CountHistory at_times(const std::vector<double>& times) const;

    /// One replica's mean over the times from `first` up to `end`. The length of bonds is a mean over the bonds.
    double value(int place, int replica, std::size_t first, std::size_t end) const;
    /// Over the replicas. Times of one replica are correlated, and so never count as samples.
    ReplicaMean estimate(int place, std::size_t first, std::size_t end) const;
    ReplicaMean estimate(int place, std::size_t time) const { return estimate(place, time, time + 1); }
    /// Of the clusters of at least this size.
    ReplicaMean estimate_from_size(int size, std::size_t time) const;

    void write_ensemble(std::ostream& csv) const;
    void write_replicas(std::ostream& csv) const;
    void state(Archive& archive);

private:
    CountLayout layout_;
    int replicas_;
    std::vector<Column> columns_;
    std::vector<double> times_;
    std::vector<std::int64_t> counts_;
};

/// A line of a table in long form: where, what, and the estimate's mean, sd, n, low and high.
std::string csv_row(double where, const std::string& quantity, const ReplicaMean& estimate);

}  // namespace vivace::receptors

#pragma once

#include <limits>

#include "vivace/comm/collectives.hpp"
#include "vivace/io/hdf5/vtkhdf.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// The way from a rank's rows to the user's numbering, in which each rank holds an equal run of a field.
class Numbering {
public:
    /// `unknowns` are those of this rank's rows. Collective.
    Numbering(const Discretization& tissue, std::span<const std::int32_t> unknowns, const Communicator& ranks);

    /// This rank's run, with NaN where nothing conducts. Collective.
    template <class T> Field field(const std::string& name, const char* unit, const std::vector<T>& by_row) const {
        Field result{{name, unit, on_}, std::vector(own_.size(), std::numeric_limits<float>::quiet_NaN()), own_};
        if (ranks_.size() == 1) {
            place([&](std::size_t row) { return static_cast<float>(by_row[row]); }, result.values);
        } else {
            const auto arrived = deliver<float>([&](std::int32_t row) { return static_cast<float>(by_row[row]); });
            place([&](std::size_t i) { return arrived[i]; }, result.values);
        }
        return result;
    }

private:
    template <class Arrived> void place(const Arrived& arrived, std::vector<float>& values) const {
        const auto one = [&](std::size_t i) { values[arrivals_[i] - own_.first[0]] = arrived(i); };
        parallel_for(device_, arrivals_.size(), one, light_grain);
    }

    template <class T, class Value> std::vector<T> deliver(const Value& value_of) const {
        std::vector<std::vector<T>> outgoing(ranks_.size());
        for (int rank = 0; rank < ranks_.size(); ++rank)
            std::ranges::transform(rows_for_[rank], std::back_inserter(outgoing[rank]), value_of);
        return vivace::detail::joined(all_to_all<T>(ranks_, {outgoing.begin(), outgoing.end()}));
    }

    const Communicator& ranks_;
    Device device_;
    FieldInfo::On on_;
    Box own_;
    std::vector<std::vector<std::int32_t>> rows_for_;  // each rank
    std::vector<std::int32_t> arrivals_;               // the ids of the values that come here
};

}  // namespace vivace::cardiac

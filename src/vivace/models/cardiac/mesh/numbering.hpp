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
        const std::vector<float> arrived =
            deliver<float>([&](std::int32_t row) { return static_cast<float>(by_row[row]); });
        for (std::size_t i = 0; i < arrived.size(); ++i) result.values[arrivals_[i] - own_.first[0]] = arrived[i];
        return result;
    }

private:
    template <class T, class Value> std::vector<T> deliver(const Value& value_of) const {
        std::vector<std::vector<T>> outgoing(ranks_.size());
        for (int rank = 0; rank < ranks_.size(); ++rank)
            std::ranges::transform(rows_for_[rank], std::back_inserter(outgoing[rank]), value_of);
        return vivace::detail::joined(all_to_all<T>(ranks_, {outgoing.begin(), outgoing.end()}));
    }

    const Communicator& ranks_;
    FieldInfo::On on_;
    Box own_;
    std::vector<std::vector<std::int32_t>> rows_for_;  // each rank
    std::vector<std::int32_t> arrivals_;               // the ids of the values that come here
};

}  // namespace vivace::cardiac

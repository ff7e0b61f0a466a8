#pragma once

#include "vivace/study/sweep/table.hpp"

namespace vivace {

/// A study's [accept] table: the ranges in which the results of the runs that it keeps must lie.
class Acceptance {
public:
    /// `unit_of` gives a result's own unit, or none. Throws InputError.
    Acceptance(const Document& study, const std::function<std::string(const std::string& result)>& unit_of);

    bool is_stated() const { return !ranges_.empty(); }

    /// Fills in which runs are accepted. Only the first `judged` are judged, and each later one goes by the one that
    /// many before it. Returns a figure of how many lie in each range.
    Figure judge(SweepTable& table, std::size_t judged, Log& log) const;

private:
    struct Allowed {
        std::string result, unit;
        double low = -std::numeric_limits<double>::infinity(), high = std::numeric_limits<double>::infinity();
    };
    std::vector<Allowed> ranges_;
};

}  // namespace vivace

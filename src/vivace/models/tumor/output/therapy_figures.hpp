#pragma once

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/tumor/setup/therapy.hpp"

namespace vivace::tumor {

/// One mark for each time at which something has been given. Only the first of a kind is labeled, so that none overlap.
std::vector<Plot::Mark> dose_marks(const Therapy& therapy, double now);

/// The column of a series that holds a drug's plasma level.
inline std::string plasma_column(const Drug& drug) { return "plasma_" + drug.name; }

/// The plasma levels up to now. They are drawn from the schedule, or from the series if a change has parted the two.
Figure plasma_figure(const Therapy& therapy, const Series& series, double now);

}  // namespace vivace::tumor

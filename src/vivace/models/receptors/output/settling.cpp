#include "vivace/models/receptors/output/settling.hpp"

#include <fmt/core.h>

#include <cmath>

#include "vivace/models/receptors/system/affinity.hpp"

namespace vivace::receptors {
namespace {

struct Drift {
    double early, late;
    double margin;  ///< of their difference

    bool exceeds(double margins) const { return std::abs(late - early) > std::max(margins * margin, 0.02 * late); }
};

Drift drift_of(const CountHistory& record, int place, std::size_t first) {
    const std::size_t end = record.times().size();
    const std::size_t middle = (first + end) / 2;
    std::vector<double> changes(record.replicas());
    for (int replica = 0; replica < record.replicas(); ++replica)
        changes[replica] = record.value(place, replica, middle, end) - record.value(place, replica, first, middle);
    const double early = record.estimate(place, first, middle).mean;
    const double late = record.estimate(place, middle, end).mean;
    // Student's margin is useless for very few replicas, and may be 0 by chance. Counting noise stands in for it there.
    const double counting = 2 * std::sqrt((early + late) / record.replicas());
    return {.early = early, .late = late, .margin = record.replicas() < 4 ? counting : replica_mean(changes).margin};
}

}  // namespace

std::optional<std::string> why_unsettled(const System& system, const CountHistory& record, std::size_t first) {
    const std::size_t rows = record.times().size();
    if (rows < 2) return {};
    first = std::min(first, rows - 2);
    const auto described = [](const std::string& what, const Drift& drift) {
        return fmt::format("{} from {:.3g} to {:.3g} between the two halves of the averaged time", what, drift.early,
                           drift.late);
    };
    const Drift bonds = drift_of(record, CountLayout::bonds, first);
    if (bonds.exceeds(1)) return described("the bonds go", bonds);
    if (const Drift largest = drift_of(record, CountLayout::largest, first); largest.exceeds(2))
        return described("the largest cluster goes", largest);
    for (int m = 0; m < std::ssize(system.motifs); ++m) {
        if (const Drift motif = drift_of(record, record.layout().motif(m), first); motif.exceeds(2))
            return described(system.motifs[m].name + " goes", motif);
    }
    // Crowding keeps some sites from binding, so only a wide gap counts, and only while the bonds have been rising.
    const double equilibrium = mass_action_bonds(system).value_or(0);
    const double gap = equilibrium - bonds.late;
    const bool rises = bonds.late > bonds.early || bonds.late == 0;
    if (rises && gap > 0.4 * equilibrium && gap > 3 * std::sqrt(equilibrium / record.replicas()))
        return fmt::format("it has {:.3g} bonds, where mass action gives {:.3g}", bonds.late, equilibrium);
    return {};
}

}  // namespace vivace::receptors

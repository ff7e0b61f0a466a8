#pragma once

#include <map>

#include "vivace/engine/context/context.hpp"
#include "vivace/models/tumor/grid/domain.hpp"
#include "vivace/models/tumor/setup/therapy.hpp"

namespace vivace::tumor {

/// The images that a therapy's fractions name, which runs share.
class DoseMaps {
public:
    /// Throws InputError. Collective.
    DoseMaps(const Therapy& therapy, const Context& context, Problems& problems);

    /// In Gy, at a point of the grid.
    double dose_at(const RadiationFraction& fraction, const Domain& grid, const Vec3& point) const;

    /// Warns of a map whose header contradicts itself, or that misses the tumor's center.
    void warn_if_misplaced(const Therapy& therapy, const Domain& grid, const Vec3& center, Log& log) const;

private:
    std::shared_ptr<const std::map<std::filesystem::path, Image>> maps_;
};

}  // namespace vivace::tumor

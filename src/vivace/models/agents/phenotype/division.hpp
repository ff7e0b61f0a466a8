#pragma once

// Division along a random axis. With r the mother's radius (um), PhysiCell halves her volume, and moves the daughter by
// r and the mother back by r/2. A cell that grows linearly divides as in BioDynaMo: in a ratio between 0.9 and 1.1,
// with the centers (r/4)^2 apart.

#include "vivace/models/agents/state/growing_list.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {

struct FindMothers {
    View<const std::uint32_t> status;
    Appender<std::int32_t> mothers;
    VIVACE_INLINE void operator()(std::size_t i) const {
        if (Status{status[i]}.has(Status::dividing)) mothers.add(static_cast<std::int32_t>(i));
    }
};

struct Birth {
    std::uint64_t daughter, mother, step;
};

/// Parts a mother from her daughter, whose row is a copy of hers.
struct Divide {
    TissueView tissue;
    View<const std::int32_t> mothers;
    std::size_t first_daughter;
    View<Birth> births;
    bool clears_damage;

    VIVACE_INLINE void operator()(std::size_t k) const {
        const CellViews& cells = tissue.cells;
        const std::size_t mother = mothers[k];
        const std::size_t daughter = first_daughter + k;
        const CellRandom random = tissue.random(mother);
        const double radius = radius_of(cells.volume(mother));
        double share = 0.5;  // the daughter's
        double forward = radius;
        double back = radius / 2;
        if (tissue.type_of(mother).volume_law == VolumeLaw::linear) {
            const double ratio = 0.9 + 0.2 * random.uniforms(Purpose::division_ratio)[0];
            share = ratio / (1 + ratio);
            forward = square(radius / 4) * (1 - share);
            back = square(radius / 4) * share;
        }
        const Vec3 x = cells.at(mother);
        const Vec3 axis = random.direction(Purpose::division_axis, tissue.space.dimensions);
        const auto place = [&](std::size_t i, double kept, double offset) {
            cells.status[i] &= ~Status::dividing;
            cells.put(i, tissue.space.wrapped(x + offset * axis));
            if (tissue.type_of(i).volume_law != VolumeLaw::constant) cells.scale_volume(i, kept);
            cells.each_conserved([&](const ColumnView& amount) { amount[i] *= kept; });
            if (clears_damage && cells.can_be_damaged()) cells.damage[i] = 0;
        };
        place(mother, 1 - share, -back);
        place(daughter, share, forward);
        cells.id[daughter] = random.bits(Purpose::daughter_id)[0];
        cells.reset(daughter, Column::in_daughter);
        births[k] = {.daughter = cells.id[daughter], .mother = random.id, .step = tissue.step};
    }
};

}  // namespace vivace::agents

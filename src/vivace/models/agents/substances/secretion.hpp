#pragma once

// What cells give to the voxel that holds their center, and take from it, as in BioFVM. A cell of the volume V in a
// voxel of the volume W (um^3), with the rates of secretion S and uptake U (1/min), the target T and the export E, adds
//
//     dc/dt = gain - sink c,   sink = (V/W) (S + U),   gain = (V/W) S T + E/W

#include "vivace/core/exact_sum.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {

struct Secretion {
    TissueView tissue;
    int substance;

    struct Rates {
        double sink, secreted, exported;
    };
    VIVACE_INLINE Int3 voxel_of(std::size_t i) const { return tissue.space.voxel_at(tissue.cells.at(i)); }
    VIVACE_INLINE Rates of(std::size_t i) const {
        if (tissue.cells.status_of(i).has(Status::gone)) return {};
        const auto rate = [&](behavior::OfSubstance which) { return tissue.exchange_rate(i, which, substance); };
        const double per_voxel = 1 / tissue.space.voxel_volume();
        const double share = tissue.cells.volume(i) * per_voxel;
        if (tissue.space.bounds == Bounds::open && !tissue.space.holds(tissue.cells.at(i))) return {};
        const double secretion = rate(behavior::secretion);
        return {.sink = share * (secretion + rate(behavior::uptake)),
                .secreted = share * secretion * rate(behavior::secretion_target),
                .exported = rate(behavior::net_export) * per_voxel};
    }
};

struct LargestRates {
    Extent sink, gain;
    VIVACE_INLINE LargestRates& operator+=(const LargestRates& other) {
        sink += other.sink;
        gain += other.gain;
        return *this;
    }
};

struct FindLargestRates {
    Secretion secretion;
    VIVACE_INLINE LargestRates operator()(std::size_t i) const {
        const Secretion::Rates rates = secretion.of(i);
        const double gain = std::fabs(rates.secreted + rates.exported);
        return {{rates.sink, rates.sink}, {gain, gain}};
    }
};

/// Adds the rates up as integers.
struct Deposit {
    Secretion secretion;
    Layout layout;
    View<std::int64_t> sinks, gains;
    double sink_units, gain_units;
    VIVACE_INLINE void operator()(std::size_t i) const {
        const Secretion::Rates rates = secretion.of(i);
        const double gain = rates.secreted + rates.exported;
        if (rates.sink == 0 && gain == 0) return;
        const int voxel = layout.index(secretion.voxel_of(i));
        if (rates.sink != 0) atomic_add(sinks[voxel], static_cast<std::int64_t>(rates.sink * sink_units));
        if (gain != 0) atomic_add(gains[voxel], static_cast<std::int64_t>(gain * gain_units));
    }
};

/// In a backward Euler step, a cell or a voxel's cells turn the level c into factor c + offset.
struct LevelMap {
    static constexpr std::uint32_t nowhere = ~0U;
    std::uint64_t id;
    double factor, offset;
    std::uint32_t voxel;
};

struct MapCells {
    Secretion secretion;
    double dt;
    View<LevelMap> maps;
    VIVACE_INLINE void operator()(std::size_t i) const {
        const Secretion::Rates rates = secretion.of(i);
        maps[i].voxel = LevelMap::nowhere;
        if (rates.sink == 0 && rates.exported == 0) return;
        const double factor = 1 / (1 + dt * rates.sink);
        const auto voxel = Box{{}, secretion.tissue.space.voxels}.number(secretion.voxel_of(i));
        maps[i] = {.id = secretion.tissue.cells.id[i],
                   .factor = factor,
                   .offset = dt * (rates.secreted * factor + rates.exported),
                   .voxel = static_cast<std::uint32_t>(voxel)};
    }
};

struct KeyMaps {
    View<const LevelMap> maps;
    std::uint32_t voxels;
    View<std::uint32_t> keys;
    VIVACE_INLINE void operator()(std::size_t i) const { keys[i] = std::min(maps[i].voxel, voxels); }
};

/// The first cell of each voxel chains the maps of them all, by ascending id.
struct ChainMaps {
    View<const LevelMap> maps;
    View<const std::int32_t> start, order;
    Layout layout;
    View<LevelMap> chained;  ///< whose `voxel` is an index into the field

    VIVACE_INLINE void operator()(std::size_t place) const {
        const std::uint32_t voxel = maps[order[place]].voxel;
        LevelMap all{0, 1, 0, LevelMap::nowhere};
        if (voxel != LevelMap::nowhere && static_cast<std::size_t>(start[voxel]) == place) {
            all.voxel = layout.index(Box{{}, layout.cells}.voxel(voxel));
            for (int turn = start[voxel]; turn < start[voxel + 1]; ++turn) {
                const LevelMap* next = nullptr;
                for (int k = start[voxel]; k < start[voxel + 1]; ++k) {
                    const LevelMap& map = maps[order[k]];
                    if (map.id >= all.id && (next == nullptr || map.id < next->id)) next = &map;
                }
                if (next == nullptr) break;
                all = {next->id + 1, all.factor * next->factor, all.offset * next->factor + next->offset, all.voxel};
            }
        }
        chained[place] = all;
    }
};

struct ApplyMaps {
    View<const LevelMap> chained;
    View<double> level;
    VIVACE_INLINE void operator()(std::size_t i) const {
        const LevelMap& map = chained[i];
        if (map.voxel != LevelMap::nowhere) level[map.voxel] = map.factor * level[map.voxel] + map.offset;
    }
};

}  // namespace vivace::agents

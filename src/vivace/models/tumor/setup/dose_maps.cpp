#include "vivace/models/tumor/setup/dose_maps.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "vivace/engine/context/input_cache.hpp"

namespace vivace::tumor {

DoseMaps::DoseMaps(const Therapy& therapy, const Context& context, Problems& problems) {
    std::set<std::string> files;
    for (const RadiationFraction& fraction : therapy.fractions) {
        if (fraction.map) files.insert(fraction.map->string());
    }
    InputCache::Files others;
    maps_ = shared_input(context, files, others, [&] {
        std::map<std::filesystem::path, Image> maps;
        for (const std::string& file : files) {
            const Image& map = maps[file] = read_nifti(file);
            if (map.volumes() > 1 || !std::ranges::all_of(map.values, [](float dose) { return dose >= 0; }))
                problems.add("radiation.fractions", "names {}, which is not one volume of doses from 0 up.", file);
        }
        problems.raise();
        return maps;
    });
}

double DoseMaps::dose_at(const RadiationFraction& fraction, const Domain& grid, const Vec3& point) const {
    if (!fraction.map) return *fraction.dose;
    const Image& map = maps_->at(*fraction.map);
    const Vec3 index = map.placement.index(grid.placement.world(1 / grid.spacing * (point - grid.center_of({}))));
    return map.box().covers(index) ? *fraction.dose * map.sample(index) : 0;
}

void DoseMaps::warn_if_misplaced(const Therapy& therapy, const Domain& grid, const Vec3& center, Log& log) const {
    std::set<std::filesystem::path> seen;
    for (const RadiationFraction& fraction : therapy.fractions) {
        if (!fraction.map || !seen.insert(*fraction.map).second) continue;
        warn_of_header(maps_->at(*fraction.map), *fraction.map, log);
        if (dose_at(fraction, grid, grid.center_of(grid.voxel_at(center))) == 0)
            log.warn("{} gives no dose at the tumor's center. Is it in the same coordinates?", fraction.map->string());
    }
}

}  // namespace vivace::tumor

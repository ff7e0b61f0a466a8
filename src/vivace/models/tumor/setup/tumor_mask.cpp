#include "vivace/models/tumor/setup/tumor_mask.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/text.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/tumor/setup/cell_table.hpp"

namespace vivace::tumor {
namespace {

/// Conventions differ, so the labels are never guessed.
void check_labels(const Image& scan, const Region& region, const std::string& key, Problems& problems) {
    constexpr std::size_t most_listed = 12;
    const auto found = scan.labels();
    std::vector<std::string> words;
    words.reserve(found.size());
    for (const auto& [label, voxels] : found) words.push_back(fmt::format("{} ({} voxels)", label, voxels));
    const std::string contents = found.empty() ? "only zeros"
                                 : found.size() > most_listed
                                     ? fmt::format("{} values; is it a segmentation?", found.size())
                                     : listed(words, "and");
    if (!region.labels || region.labels->viable.size() + region.labels->dead.size() == 0) {
        return problems.add(key, "needs labels, such as labels = {{ viable = [1], dead = [2] }}. The image holds {}.",
                            contents);
    }
    for (const std::vector<int>* labels : {&region.labels->viable, &region.labels->dead}) {
        for (const int label : *labels) {
            if (std::ranges::any_of(found, [&](const auto& entry) { return entry.first == label; })) continue;
            return problems.add(key + ".labels", "names the label {}, but the image holds {}.", label, contents);
        }
    }
}

TumorMask mask_of(Image scan, const Labels& labels) {
    const auto kind_at = [&](const Int3& voxel) {
        const float value = scan.values[scan.box().number(voxel)];
        if (is_labeled(labels.viable, value)) return TumorMask::Kind::viable;
        return is_labeled(labels.dead, value) ? TumorMask::Kind::dead : TumorMask::Kind::host;
    };
    TumorMask mask;
    mask.extent = {scan.cells, {}};
    std::size_t voxels = 0;
    scan.box().each([&](const Int3& p) {
        if (kind_at(p) == TumorMask::Kind::host) return;
        ++voxels;
        for (int axis = 0; axis < 3; ++axis) {
            mask.extent.first[axis] = std::min(mask.extent.first[axis], p[axis]);
            mask.extent.end[axis] = std::max(mask.extent.end[axis], p[axis] + 1);
        }
    });
    mask.extent.each([&](const Int3& p) { mask.kinds.push_back(kind_at(p)); });
    mask.volume = static_cast<double>(voxels) * scan.placement.voxel_volume();
    scan.values = std::vector<float>();
    mask.scan = std::move(scan);
    return mask;
}

TumorMask mask_of_image(const Region& region, const std::string& key, Problems& problems) {
    Image scan = read_nifti(*region.image);
    if (scan.volumes() > 1) {
        problems.add(key + ".image", "holds {} volumes; expected one.", scan.volumes());
    } else {
        check_labels(scan, region, key, problems);
    }
    problems.raise();
    return mask_of(std::move(scan), *region.labels);
}

TumorMask mask_of_cells(const std::filesystem::path& file, double spacing) {
    Cellularity cells = read_cell_table(file, spacing);
    TumorMask mask = mask_of(std::move(cells.mask), {.viable = {1}, .dead = {}});
    mask.dead_shares = std::move(cells.dead);
    mask.volume = cells.volume;
    return mask;
}

}  // namespace

Json mask_source(const Region& region, double spacing) {
    if (region.cells) return {{"cells", region.cells->string()}, {"spacing", spacing}};
    const Labels labels = region.labels.value_or(Labels());
    return {{"image", region.image->string()}, {"viable", labels.viable}, {"dead", labels.dead}};
}

std::shared_ptr<const TumorMask> read_mask(const Region& region, const std::string& key, double spacing,
                                           const Context& context, Problems& problems) {
    InputCache::Files others;
    auto mask = shared_input(context, mask_source(region, spacing), others, [&] {
        return region.cells ? mask_of_cells(*region.cells, spacing) : mask_of_image(region, key, problems);
    });
    if (region.image) warn_of_header(mask->scan, *region.image, context.log);
    return mask;
}

}  // namespace vivace::tumor

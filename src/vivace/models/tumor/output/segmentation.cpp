#include "vivace/models/tumor/output/segmentation.hpp"

#include "vivace/engine/output/results_folder.hpp"

namespace vivace::tumor {

Segmentation::Segmentation(const Image& scan, const Domain& grid, const BoxReader& share, const BoxReader& viable,
                           const BoxReader& dead)
    : scan_(scan),
      share_{grid.box(), grid.placement, share},
      viable_{grid.box(), grid.placement, viable},
      dead_{grid.box(), grid.placement, dead},
      outline_(outline_on(scan.placement, share_)) {}

std::vector<float> Segmentation::labels(const Box& wanted) const {
    const Box box = wanted.intersection(outline_.reach);
    std::vector<float> labels(wanted.size());
    const std::vector<float> share = share_.on(scan_.placement, box);
    const std::vector<float> viable = viable_.on(scan_.placement, box);
    const std::vector<float> dead = dead_.on(scan_.placement, box);
    box.each([&](const Int3& p) {
        const std::size_t i = box.number(p);
        if (share[i] > outline_.level) labels[wanted.number(p)] = viable[i] >= dead[i] ? 1 : 2;
    });
    return labels;
}

double Segmentation::share_beyond_scan() const {
    double beyond = 0;
    double all = 0;
    for (const Box& slab : slabs_of(outline_.reach)) {
        const std::vector<float> share = share_.on(scan_.placement, slab);
        slab.each([&](const Int3& p) {
            if (share[slab.number(p)] <= outline_.level) return;
            ++all;
            if (!scan_.box().contains(p)) ++beyond;
        });
    }
    return beyond / std::max(all, 1.0);
}

void Segmentation::write(ResultsFolder& folder, Log& log) const {
    write_image(folder, "segmentation", scan_.cells, scan_.placement, [this](const Box& box) { return labels(box); });
    if (share_beyond_scan() <= 0.01) return;
    log.warn(
        "the tumor has grown beyond the scan's box, where segmentation.nii.gz cuts it off. The other "
        "results hold all of it. Pad the scan to outline it whole.");
}

void write_image(ResultsFolder& folder, const std::string& name, const Int3& cells, const Placement& placement,
                 const BoxReader& read) {
    folder.publish(name + ".nii.gz",
                   [&](const std::filesystem::path& file) { write_nifti(file, cells, placement, read); });
}

}  // namespace vivace::tumor

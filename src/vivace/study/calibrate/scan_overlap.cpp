#include "vivace/study/calibrate/scan_overlap.hpp"

#include <algorithm>
#include <numeric>

#include "vivace/models/tumor/output/outline.hpp"

namespace vivace {
namespace {

BoxReader reader_of(const Image& scan) {
    return [&scan](const Box& box) {
        std::vector<float> values(box.size());
        copy_overlap(scan.box(), scan.values, box, values);
        return values;
    };
}

}  // namespace

std::vector<double> overlap(const Image& mask, const std::filesystem::path& folder) {
    const Image viable = read_nifti(folder / "viable.nii.gz");
    const Image dead = read_nifti(folder / "dead.nii.gz");
    const Image matrix = read_nifti(folder / "matrix.nii.gz");
    const tumor::PlacedField share{.voxels = viable.box(),
                                   .placement = viable.placement,
                                   .read = tumor::share_reader(reader_of(viable), reader_of(dead), reader_of(matrix))};
    const tumor::Outline outline = tumor::outline_on(mask.placement, share);

    struct Voxels {
        double simulated = 0, shared = 0;
    };
    Voxels soft;
    Voxels sharp;
    const double softness = std::min({0.25, 2 * outline.level, 2 * (1 - outline.level)}) + 1e-9;
    for (const Box& slab : slabs_of(outline.reach)) {
        const std::vector<float> shares = share.on(mask.placement, slab);
        const std::vector<float> seen = reader_of(mask)(slab);
        for (std::size_t i = 0; i < shares.size(); ++i) {
            const double part = std::clamp(0.5 + (shares[i] - outline.level) / softness, 0.0, 1.0);
            soft.simulated += part;
            soft.shared += part * seen[i];
            if (shares[i] <= outline.level) continue;
            sharp.simulated += 1;
            sharp.shared += seen[i];
        }
    }
    const double measured = std::accumulate(mask.values.begin(), mask.values.end(), 0.0);
    const double total = measured + soft.simulated;
    return {(measured - soft.shared) / total, (soft.simulated - soft.shared) / total,
            2 * sharp.shared / (measured + sharp.simulated)};
}

}  // namespace vivace

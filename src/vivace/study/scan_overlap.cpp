#include "vivace/study/scan_overlap.hpp"

#include <algorithm>

namespace vivace {

std::vector<double> overlap(const Scan& mask, const std::filesystem::path& folder) {
    Scan share = read_nifti(folder / "viable.nii.gz");
    const Scan dead = read_nifti(folder / "dead.nii.gz");
    const Scan matrix = read_nifti(folder / "matrix.nii.gz");
    for (std::size_t i = 0; i < share.values.size(); ++i)
        share.values[i] = (share.values[i] + dead.values[i]) / (1 - matrix.values[i]);
    double missed = 0, excess = 0, total = 0, shared = 0, sharp_total = 0;
    mask.box().each([&](const Int3& p) {
        const Vec3 index = share.placement.index(mask.placement.world({{1.0 * p[0], 1.0 * p[1], 1.0 * p[2]}}));
        const double simulated = share.box().covers(index) ? std::clamp(4 * share.sample(index) - 1.5, 0.0, 1.0) : 0;
        const double seen = mask.values[mask.box().number(p)];
        missed += seen * (1 - simulated), excess += (1 - seen) * simulated, total += seen + simulated;
        shared += simulated >= 0.5 ? 2 * seen : 0, sharp_total += seen + (simulated >= 0.5 ? 1 : 0);
    });
    return {missed / total, excess / total, shared / sharp_total};
}

}  // namespace vivace

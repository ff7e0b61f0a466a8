#include "vivace/io/slabs.hpp"

namespace vivace {

std::vector<Box> slabs_of(const Box& box, std::size_t most) {
    const std::size_t voxels = box.size();
    if (voxels == 0) return {};
    const int axis = box.length(2) > 1 ? 2 : 1;
    const auto layers = static_cast<int>(std::max<std::size_t>(most * box.length(axis) / voxels, 1));
    std::vector<Box> slabs;
    for (Box slab = box; slab.first[axis] < box.end[axis]; slab.first[axis] = slab.end[axis]) {
        slab.end[axis] = std::min(slab.first[axis] + layers, box.end[axis]);
        slabs.push_back(slab);
    }
    return slabs;
}

std::vector<Box> runs_of(std::size_t count, std::size_t most) {
    std::vector<Box> runs;
    for (std::size_t first = 0; first < count; first += most)
        runs.push_back(run_of(first, std::min(first + most, count)));
    return runs;
}

BoxReader reader_of(std::span<const float> values) {
    return [values](const Box& run) { return std::vector(values.begin() + run.first[0], values.begin() + run.end[0]); };
}

void copy_overlap(const Box& from, std::span<const float> source, const Box& into, std::span<float> target,
                  std::size_t skipped) {
    Box starts = from.intersection(into);
    const int width = starts.length(0);
    starts.end[0] = starts.first[0] + std::min(width, 1);
    starts.each([&](const Int3& p) { std::copy_n(&source[from.number(p) - skipped], width, &target[into.number(p)]); });
}

std::vector<float> thinned(const BoxReader& read, const Box& whole, const std::array<std::vector<int>, 3>& kept) {
    const auto& [xs, ys, zs] = kept;
    std::vector<float> values(xs.size() * ys.size() * zs.size());
    for (std::size_t k = 0; k < zs.size(); ++k) {
        for (const Box& slab : slabs_of({{0, 0, zs[k]}, {whole.end[0], whole.end[1], zs[k] + 1}})) {
            const std::vector<float> part = read(slab);
            for (std::size_t j = 0; j < ys.size(); ++j) {
                if (ys[j] < slab.first[1] || ys[j] >= slab.end[1]) continue;
                for (std::size_t i = 0; i < xs.size(); ++i)
                    values[(k * ys.size() + j) * xs.size() + i] = part[slab.number({xs[i], ys[j], zs[k]})];
            }
        }
    }
    return values;
}

}  // namespace vivace

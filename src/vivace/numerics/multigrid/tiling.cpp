#include "vivace/numerics/multigrid/tiling.hpp"

#include <limits>
#include <map>
#include <tuple>
#include <vector>

namespace vivace::multigrid {
namespace {

int rounded_up(int length, int unit) { return (length + unit - 1) / unit; }

/// One way to cut an axis.
struct Cut {
    int count, size;
    int reach;  ///< the longest tile, with its rim
};

std::vector<Cut> cuts_along(int axis, const Box& own, const Int3& cells, int rim) {
    std::vector<Cut> cuts;
    for (int size = 2 * rounded_up(own.length(axis), 2); size >= 2; size -= 2) {
        Cut cut{rounded_up(own.length(axis), size), size, 0};
        for (int first = own.first[axis]; first < own.end[axis]; first += size) {
            const int end = std::min(std::min(first + size, own.end[axis]) + rim, cells[axis]);
            cut.reach = std::max(cut.reach, end - std::max(first - rim, 0));
        }
        if (!cuts.empty() && cuts.back().count == cut.count) cuts.pop_back();  // the more even of the two stays
        cuts.push_back(cut);
    }
    return cuts;
}

Tiling search_tilings(const Box& own, const Int3& cells, int stages, const Workers& workers) {
    constexpr double row_cost = 4;  // pairs of voxels: a row's ends use their cache lines in part
    const int rim = 2 * rounded_up(stages, 2);
    const std::vector<Cut> along_y = cuts_along(1, own, cells, rim);
    const std::vector<Cut> along_z = cuts_along(2, own, cells, rim);
    Tiling best{};
    double least = std::numeric_limits<double>::infinity();
    for (const Cut& x : cuts_along(0, own, cells, rim)) {
        for (const Cut& y : along_y) {
            const int rows = rounded_up(y.reach, 2);
            const int strips = rounded_up(x.reach, 2 * workers.lanes) * rows;
            if (strips > workers.most_strips) continue;
            const double step = workers.idle_strips + strips + row_cost * rows / workers.lanes;
            for (const Cut& z : along_z) {
                const int rounds = rounded_up(x.count * y.count * z.count, workers.count);
                const double time = step * (z.size + stages + 2) * rounds;
                if (time >= least) continue;
                least = time;
                best = {own, {x.size, y.size, z.size}, {x.count, y.count, z.count}, strips};
            }
        }
    }
    return best;
}

}  // namespace

Tiling best_tiling(const Box& own, const Int3& cells, int stages, const Workers& workers) {
    thread_local std::map<std::tuple<Int3, Int3, Int3, std::array<int, 5>>, Tiling> known;
    const std::array numbers{stages, workers.count, workers.lanes, workers.most_strips, workers.idle_strips};
    const auto [place, is_new] = known.try_emplace({own.first, own.end, cells, numbers});
    if (is_new) place->second = search_tilings(own, cells, stages, workers);
    return place->second;
}

}  // namespace vivace::multigrid

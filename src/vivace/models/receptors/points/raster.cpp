#include "vivace/models/receptors/points/raster.hpp"

#include <utility>

namespace vivace::receptors {

Raster::Raster(const Extent& extent, double margin, double wanted_pixel)
    : pixel(std::max(wanted_pixel, (extent.longer_side() + 2 * margin) / finest)) {
    const double border = margin > 0 ? margin + 2 * pixel : 0;
    corner = {extent.low.x - border, extent.low.y - border};
    columns = static_cast<int>((extent.high.x + border - corner.x) / pixel) + 1;
    rows = row_of(extent.high.y + border) + 1;
}

Patches::Patches(std::vector<char> marked, const Raster& raster) : labels(marked.size()) {
    std::vector<int> open;
    for (int first = 0; first < raster.size(); ++first) {
        if (std::exchange(marked[first], 0) == 0) continue;
        for (open.assign(1, first); !open.empty();) {
            const int column = open.back() % raster.columns;
            const int row = open.back() / raster.columns;
            labels[open.back()] = count;
            open.pop_back();
            for (int y = std::max(row - 1, 0); y < std::min(row + 2, raster.rows); ++y) {
                for (int x = std::max(column - 1, 0); x < std::min(column + 2, raster.columns); ++x) {
                    if (std::exchange(marked[y * raster.columns + x], 0) != 0) open.push_back(y * raster.columns + x);
                }
            }
        }
        ++count;
    }
}

std::vector<float> distance_transform(const std::vector<char>& marked, const Raster& raster) {
    constexpr float far_away = 1e9F;
    std::vector<float> field(marked.size());
    std::ranges::transform(marked, field.begin(), [](char mark) { return mark != 0 ? 0 : far_away; });
    const int columns = raster.columns;
    for (int i = columns; i < raster.size(); ++i) field[i] = std::min(field[i], field[i - columns] + 1);
    for (int i = raster.size() - columns; i-- > 0;) field[i] = std::min(field[i], field[i + columns] + 1);
    // Along each row, the lower envelope of the parabolas (x - apex)^2 + height^2.
    struct Parabola {
        double apex, height_squared, from;
    };
    std::vector<Parabola> envelope;
    for (int row = 0; row < raster.size(); row += columns) {
        envelope.clear();
        for (int x = 0; x < columns; ++x) {
            if (field[row + x] >= far_away) continue;
            Parabola next{.apex = 1.0 * x, .height_squared = 1.0 * field[row + x] * field[row + x], .from = -1};
            for (; !envelope.empty(); envelope.pop_back()) {
                const Parabola& last = envelope.back();
                next.from = (x + last.apex + (next.height_squared - last.height_squared) / (x - last.apex)) / 2;
                if (next.from > last.from) break;
            }
            envelope.push_back(next);
        }
        std::size_t lowest = 0;
        for (int x = 0; x < columns; ++x) {
            while (lowest + 1 < envelope.size() && envelope[lowest + 1].from < x) ++lowest;
            const double along = x - envelope[lowest].apex;
            field[row + x] =
                static_cast<float>(raster.pixel * std::sqrt(along * along + envelope[lowest].height_squared));
        }
    }
    return field;
}

}  // namespace vivace::receptors

#include "vivace/models/tumor/setup/cell_table.hpp"

#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/text/heading.hpp"

namespace vivace::tumor {
namespace {

struct ListedCell {
    Vec3 center;
    double volume;
    bool dead;
};

/// A column, in the unit that its heading states or else in `bare_unit`.
struct Column {
    const TextTable& table;
    std::size_t index = 0;
    double factor = 1;

    Column(const TextTable& source, std::string_view name, const std::string& bare_unit) : table(source) {
        const std::optional<QuantityColumn> found = find_quantity(table, name, bare_unit);
        index = found ? found->index : table.column(name);  // which says what is missing
        if (found) factor = conversion_factor(table, *found, bare_unit);
    }
    double operator[](std::size_t row) const { return factor * table.number(row, index); }
};

std::vector<ListedCell> listed_cells(const std::filesystem::path& file) {
    const TextTable table(file);
    const std::array axes{Column(table, "x", "um"), Column(table, "y", "um"), Column(table, "z", "um")};
    const Column volume(table, "volume", "um^3");
    const bool has_phase =
        std::ranges::any_of(table.names(), [](const std::string& name) { return equal_ignoring_case(name, "phase"); });
    const std::size_t phase = has_phase ? table.column("phase") : 0;
    std::vector<ListedCell> cells(table.rows());
    for (std::size_t row = 0; row < cells.size(); ++row) {
        for (int axis = 0; axis < 3; ++axis) cells[row].center[axis] = 1e-3 * axes[axis][row];
        cells[row].volume = 1e-9 * volume[row];
        cells[row].dead = has_phase && table.number(row, phase) >= 100;
        if (cells[row].volume <= 0) throw InputError("{}: a volume must be above 0.", table.where(row));
    }
    return cells;
}

}  // namespace

Cellularity read_cell_table(const std::filesystem::path& file, double spacing) {
    const std::vector<ListedCell> cells = listed_cells(file);
    Cellularity result;
    for (const ListedCell& cell : cells) result.volume += cell.volume;
    spacing = std::max(spacing, 2 * std::cbrt(result.volume / static_cast<double>(cells.size())));
    Image& mask = result.mask;
    double voxels = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const auto [low, high] =
            std::ranges::minmax(cells, {}, [&](const ListedCell& cell) { return cell.center[axis]; });
        const double length = high.center[axis] - low.center[axis];
        if (length == 0)
            throw InputError("the cells of {} lie in one plane; a tumor starts from 3-D ones.", file.string());
        if ((voxels *= length / spacing + 6) > 2e8)
            throw InputError("the cells of {} are too far apart for voxels of {:.3g} mm.", file.string(), spacing);
        mask.cells[axis] = static_cast<int>(length / spacing) + 6;
        mask.placement.origin[axis] = low.center[axis] - 2 * spacing;
        mask.placement.steps[axis][axis] = spacing;
    }

    // Each cell is shared among the eight voxels around it.
    const Box box = mask.box();
    std::vector<double> all(box.size());
    std::vector<double> dead(box.size());
    for (const ListedCell& cell : cells) {
        const Vec3 index = mask.placement.index(cell.center);
        const Int3 below{static_cast<int>(index[0]), static_cast<int>(index[1]), static_cast<int>(index[2])};
        Box{below, {below[0] + 2, below[1] + 2, below[2] + 2}}.each([&](const Int3& p) {
            double part = cell.volume;
            for (int axis = 0; axis < 3; ++axis) part *= 1 - std::abs(index[axis] - p[axis]);
            all[box.number(p)] += part;
            dead[box.number(p)] += cell.dead ? part : 0;
        });
    }
    const double typical = std::inner_product(all.begin(), all.end(), all.begin(), 0.0) / result.volume;
    for (std::size_t i = 0; i < all.size(); ++i) {
        mask.values.push_back(all[i] >= typical / 2 ? 1 : 0);
        result.dead.push_back(all[i] > 0 ? static_cast<float>(dead[i] / all[i]) : 0);
    }
    return result;
}

}  // namespace vivace::tumor

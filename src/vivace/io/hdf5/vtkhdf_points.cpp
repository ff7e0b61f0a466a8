#include "vivace/io/hdf5/vtkhdf_points.hpp"

#include <numeric>

#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace {

void write_vtkhdf_points(const std::filesystem::path& path, const std::vector<double>& times,
                         const std::vector<std::int64_t>& counts, const FetchPoints& fetch) {
    using Longs = std::vector<std::int64_t>;
    const std::size_t steps = times.size();
    Longs firsts(steps);
    std::exclusive_scan(counts.begin(), counts.end(), firsts.begin(), std::int64_t{0});
    const auto total = static_cast<std::size_t>(firsts.back() + counts.back());
    const auto numbers = [](std::size_t first, std::size_t count) {
        Longs all(count);
        std::iota(all.begin(), all.end(), static_cast<std::int64_t>(first));
        return all;
    };
    hdf5::File::create(path, [&](hdf5::File& file) {
        file.add_group("VTKHDF");
        file.attach("VTKHDF", "Version", Longs{2, 0});
        file.attach("VTKHDF", "Type", "PolyData");
        file.write("VTKHDF/NumberOfPoints", counts);
        for (const std::string kind : {"Vertices", "Lines", "Polygons", "Strips"}) {
            const bool used = kind == "Vertices";
            for (const char* name : {"/NumberOfCells", "/NumberOfConnectivityIds"})
                file.write("VTKHDF/" + kind + name, used ? counts : Longs(steps));
            if (used) continue;
            file.write("VTKHDF/" + kind + "/Offsets", Longs(steps));
            file.write("VTKHDF/" + kind + "/Connectivity", Longs());
        }
        const auto write_piece = [&](std::size_t step, std::size_t first, std::size_t count) {
            const bool opens = step == 0 && first == 0;
            // `extra` is for an array with one more entry in each step.
            const auto append = [&]<class T>(const std::string& name, const std::vector<T>& values,
                                             std::size_t extra = 0) {
                const std::size_t width = values.size() / (count + extra);
                const std::size_t rows = total + extra * steps;
                if (opens)
                    file.add_array("VTKHDF/" + name, NumberType::of<T>(),
                                   width > 1 ? hdf5::Shape{rows, width} : hdf5::Shape{rows});
                file.write_part("VTKHDF/" + name, NumberType::of<T>(), values.data(),
                                firsts[step] + extra * step + first, count + extra);
            };
            const auto append_data = [&](const std::string& name, const auto& values) {
                append("PointData/" + name, values);
                if (opens && steps > 1) file.write("VTKHDF/Steps/PointDataOffsets/" + name, firsts);
            };
            const PointCloud cloud = fetch(step, first, count);
            append("Points", cloud.coordinates);
            append("Vertices/Connectivity", numbers(first, count));
            append("Vertices/Offsets", numbers(first, count + 1), 1);
            append_data("id", cloud.ids);
            for (const Field& field : cloud.fields) append_data(field.name, field.values);
        };
        for (std::size_t step = 0; step < steps; ++step) {
            constexpr std::int64_t piece = 1 << 17;
            for (std::int64_t first = 0; first < counts[step]; first += piece)
                write_piece(step, first, std::min(piece, counts[step] - first));
        }
        if (steps < 2) return;
        file.write("VTKHDF/Steps/Values", times);
        file.attach("VTKHDF/Steps", "NSteps", NumberType::of<std::int64_t>(), &steps, {});
        file.write("VTKHDF/Steps/NumberOfParts", Longs(steps, 1));
        file.write("VTKHDF/Steps/PartOffsets", numbers(0, steps));
        file.write("VTKHDF/Steps/PointOffsets", firsts);
        Longs by_kind(4 * steps);
        for (std::size_t step = 0; step < steps; ++step) by_kind[4 * step] = firsts[step];
        for (const char* name : {"VTKHDF/Steps/CellOffsets", "VTKHDF/Steps/ConnectivityIdOffsets"})
            file.write(name, by_kind.data(), {steps, 4});
    });
}

}  // namespace vivace

#include "vivace/io/hdf5/vtkhdf_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace {

void write_vtkhdf_points(const std::filesystem::path& path, const std::vector<double>& times,
                         const std::vector<std::int64_t>& counts, const FetchPoints& fetch, Device device) {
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
    const auto fill = [&](hdf5::File& file) {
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
        file.add_array("VTKHDF/Vertices/Offsets", NumberType::of<std::int64_t>(), {total + steps});
        const auto write_piece = [&](std::size_t step, std::size_t first, std::size_t count) {
            const bool opens = step == 0 && first == 0;
            const auto append = [&]<class T>(const std::string& name, const std::vector<T>& values) {
                const std::size_t width = values.size() / count;
                if (opens)
                    file.add_array("VTKHDF/" + name, NumberType::of<T>(),
                                   width > 1 ? hdf5::Shape{total, width} : hdf5::Shape{total});
                file.append("VTKHDF/" + name, values.data(), values.size());
            };
            const auto append_data = [&](const std::string& name, const auto& values) {
                append("PointData/" + name, values);
                if (opens && steps > 1) file.write("VTKHDF/Steps/PointDataOffsets/" + name, firsts);
            };
            const PointCloud cloud = fetch(step, first, count);
            append("Points", cloud.coordinates);
            append("Vertices/Connectivity", numbers(first, count));
            const Longs offsets = first == 0 ? numbers(0, count + 1) : numbers(first + 1, count);
            file.append("VTKHDF/Vertices/Offsets", offsets.data(), offsets.size());
            append_data("id", cloud.ids);
            for (const Field& field : cloud.fields) append_data(field.name, field.values);
        };
        for (std::size_t step = 0; step < steps; ++step) {
            constexpr std::int64_t piece = 1 << 20;
            for (std::int64_t first = 0; first < counts[step]; first += piece)
                write_piece(step, first, std::min(piece, counts[step] - first));
        }
        if (steps < 2) return file.attach("VTKHDF", "Time", times);
        file.write("VTKHDF/Steps/Values", times);
        file.attach("VTKHDF/Steps", "NSteps", NumberType::of<std::int64_t>(), &steps, {});
        file.write("VTKHDF/Steps/NumberOfParts", Longs(steps, 1));
        file.write("VTKHDF/Steps/PartOffsets", numbers(0, steps));
        file.write("VTKHDF/Steps/PointOffsets", firsts);
        Longs by_kind(4 * steps);
        for (std::size_t step = 0; step < steps; ++step) by_kind[4 * step] = firsts[step];
        for (const char* name : {"VTKHDF/Steps/CellOffsets", "VTKHDF/Steps/ConnectivityIdOffsets"})
            file.write(name, by_kind.data(), {steps, 4});
    };
    hdf5::File::create(path, fill, device);
}

StoredCloud::StoredCloud(std::filesystem::path file, double time) : file_(std::move(file)) {
    if (!exists(file_)) return;
    const hdf5::File stored(file_);
    const std::vector<double> times = stored.has("VTKHDF/Steps") ? stored.read<double>("VTKHDF/Steps/Values")
                                                                 : stored.attached_numbers("VTKHDF", "Time");
    const std::size_t step = std::ranges::find(times, time) - times.begin();
    if (step == times.size()) return;
    const auto counts = stored.read<std::size_t>("VTKHDF/NumberOfPoints", 0, step + 1);
    first_ = std::reduce(counts.begin(), counts.end() - 1);
    size_ = counts.back();
}

PointCloud StoredCloud::read(std::size_t first, std::size_t count, std::span<const std::string> fields) const {
    const hdf5::File stored(file_);
    PointCloud cloud{.coordinates = stored.rows<float>("VTKHDF/Points", first_ + first, count),
                     .ids = stored.read<std::uint64_t>("VTKHDF/PointData/id", first_ + first, count),
                     .fields = {}};
    if (cloud.coordinates.size() != 3 * count) throw InputError("{} is damaged.", file_.string());
    for (const std::string& field : fields) {
        const std::string name = "VTKHDF/PointData/" + field;
        cloud.fields.push_back(
            {{field, ""},
             stored.has(name) ? stored.read<float>(name, first_ + first, count) : std::vector(count, NAN)});
    }
    return cloud;
}

}  // namespace vivace

#include "vivace/models/agents/snapshots.hpp"

#include <fmt/format.h>

#include <numeric>

#include "vivace/io/csv.hpp"
#include "vivace/io/hdf5.hpp"
#include "vivace/io/vtkhdf_points.hpp"
#include "vivace/models/agents/census.hpp"

namespace vivace::agents {
namespace {

std::string frame_file(std::size_t output) { return fmt::format("frames/cells-{:06}.h5", output); }
std::string table_file(std::size_t output) { return fmt::format("cells/{:06}.csv", output); }

constexpr std::array<std::pair<const char*, std::vector<float> Cut::*>, 7> cut_members{{{"x", &Cut::x},
                                                                                        {"y", &Cut::y},
                                                                                        {"radius", &Cut::radius},
                                                                                        {"type", &Cut::type},
                                                                                        {"phase", &Cut::phase},
                                                                                        {"pressure", &Cut::pressure},
                                                                                        {"volume", &Cut::volume}}};

/// PhysiCell's codes for the dead.
int phase_code(Status status) { return status.is_dead() ? 100 + status.phase() - apoptotic : status.phase(); }

Records gathered(Tissue& tissue, View<const std::int32_t> rows, std::size_t count) {
    Records records = tissue.cells().pack(rows, count);
    records.words = join_on_root(tissue.context().ranks, records.words);
    records.sort_by_id();
    return records;
}

/// The places of the columns that only some cases have, and that people will want.
std::vector<std::size_t> extra_columns(const Cells& cells) {
    std::vector<std::size_t> columns;
    for (std::size_t column = Records::core_columns; column < cells.record_width(); ++column) {
        const std::string& name = cells.names()[column];
        if (!name.starts_with("motility_") && name != "target") columns.push_back(column);
    }
    return columns;
}

PointCloud cloud_of(const Cells& cells, const Records& records) {
    PointCloud cloud;
    const auto add = [&](std::string name, const auto& value_of) {
        std::ranges::replace(name, '/', '_');
        Field& field = cloud.fields.emplace_back(Field{{name, ""}, {}});
        for (std::size_t row = 0; row < records.size(); ++row)
            field.values.push_back(static_cast<float>(value_of(row)));
    };
    for (std::size_t row = 0; row < records.size(); ++row) {
        cloud.ids.push_back(records.get<std::uint64_t>(row, Records::id));
        for (int axis = 0; axis < 3; ++axis)
            cloud.coordinates.push_back(static_cast<float>(records.get<double>(row, Records::x + axis)));
    }
    add("type", [&](std::size_t row) { return records.get<Status>(row, Records::status).type(); });
    add("phase", [&](std::size_t row) { return phase_code(records.get<Status>(row, Records::status)); });
    add("radius", [&](std::size_t row) { return records.get<float>(row, Records::radius); });
    add("volume", [&](std::size_t row) { return records.volume(row); });
    add("pressure", [&](std::size_t row) { return records.get<float>(row, Records::pressure); });
    for (const std::size_t column : extra_columns(cells))
        add(cells.names()[column], [&](std::size_t row) { return records.get<double>(row, column); });
    return cloud;
}

/// A large cut is thinned, and its discs are enlarged to make up for that.
Cut cut_through(Tissue& tissue, const Point& centroid) {
    constexpr double most = 5000;
    const Device device = tissue.context().device;
    Cells& cells = tissue.cells();
    GrowingList<std::int32_t> rows(device);
    const auto find = [&](double least_depth, double share) {
        return rows.fill([&](const Appender<std::int32_t>& found) {
            for_each(device, cells.size(), FindCut{cells.view(), centroid[2], least_depth, share, found});
        });
    };
    const double depth = tissue.ledger().cells() < 100 ? 1e30 : 0;  // a few cells are all shown
    const double share = std::min(most / static_cast<double>(all_sum(tissue.context().ranks, find(depth, 1)) + 1), 1.0);
    const std::size_t count = find(depth, share);
    const Records records = gathered(tissue, rows.items().view(), count);
    Cut cut;
    for (std::size_t row = 0; row < records.size(); ++row) {
        const auto status = records.get<Status>(row, Records::status);
        const std::array<double, cut_members.size()> values{records.get<double>(row, Records::x),
                                                            records.get<double>(row, Records::y),
                                                            records.get<float>(row, Records::radius) / std::sqrt(share),
                                                            1.0 * status.type(),
                                                            1.0 * status.phase(),
                                                            records.get<float>(row, Records::pressure),
                                                            records.volume(row)};
        for (std::size_t i = 0; i < values.size(); ++i)
            (cut.*cut_members[i].second).push_back(static_cast<float>(values[i]));
    }
    return cut;
}

}  // namespace

Records gather_cells(Tissue& tissue) {
    tissue.refresh();
    std::vector<std::int32_t> all(tissue.cells().size());
    std::iota(all.begin(), all.end(), 0);
    const Buffer<std::int32_t> rows(tissue.context().device, all);
    return gathered(tissue, rows.view(), all.size());
}

std::string cells_csv(Tissue& tissue, const Records& cells) {
    const std::vector<std::size_t> extras = extra_columns(tissue.cells());
    std::vector<std::string> types;
    for (const std::string& name : tissue.plan().words.types()) types.push_back(csv_field(name));
    std::string text = "x,y,z,type,volume,id,phase,radius,pressure";
    for (const std::size_t column : extras) text += "," + csv_field(tissue.cells().names()[column]);
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const auto status = cells.get<Status>(row, Records::status);
        fmt::format_to(std::back_inserter(text), "\n{},{},{},{},{},{},{},{},{}", cells.get<double>(row, Records::x),
                       cells.get<double>(row, Records::y), cells.get<double>(row, Records::z), types[status.type()],
                       cells.volume(row), cells.get<std::uint64_t>(row, Records::id), phase_code(status),
                       cells.get<float>(row, Records::radius), cells.get<float>(row, Records::pressure));
        for (const std::size_t column : extras)
            fmt::format_to(std::back_inserter(text), ",{}", cells.get<double>(row, column));
    }
    return text + "\n";
}

void write_frame(Tissue& tissue, const Point& centroid, bool all_cells, std::size_t output, ResultsFolder* folder) {
    const Cut cut = cut_through(tissue, centroid);
    const Records cells = all_cells ? gather_cells(tissue) : Records();
    on_root(tissue.context().ranks, [&] {
        folder->publish(frame_file(output), [&](const std::filesystem::path& path) {
            hdf5::File::create(path, [&](hdf5::File& file) {
                for (const auto& [name, member] : cut_members) file.write(std::string("cut/") + name, cut.*member);
                if (cells.size() > 0) file.write("records", cells.words);
            });
        });
        all_cells ? folder->write(table_file(output), cells_csv(tissue, cells)) : folder->remove(table_file(output));
    });
}

Cut read_cut(const ResultsFolder& folder, std::size_t output) {
    Cut cut;
    if (!exists(folder.path() / frame_file(output))) return cut;
    const hdf5::File file(folder.path() / frame_file(output));
    for (const auto& [name, member] : cut_members) cut.*member = file.read<float>(std::string("cut/") + name);
    return cut;
}

void write_last_cells(Tissue& tissue, const Records& cells, const std::vector<double>& times, ResultsFolder& folder) {
    folder.write("final_cells.csv", cells_csv(tissue, cells));
    const double now = tissue.world().time;
    std::vector<std::filesystem::path> files;
    std::vector<double> kept_times;
    std::vector<std::int64_t> counts;
    for (std::size_t output = 0; output < times.size() && times[output] < now; ++output) {
        const std::filesystem::path path = folder.path() / frame_file(output);
        if (!exists(path) || !hdf5::File(path).has("records")) continue;
        files.push_back(path);
        kept_times.push_back(times[output]);
        counts.push_back(static_cast<std::int64_t>(hdf5::File(path).size("records") / cells.width));
    }
    if (cells.size() > 0) kept_times.push_back(now), counts.push_back(static_cast<std::int64_t>(cells.size()));
    if (counts.empty()) return;
    folder.publish("cells.vtkhdf", [&](const std::filesystem::path& path) {
        write_vtkhdf_points(path, kept_times, counts, [&](std::size_t step) {
            if (step == files.size()) return cloud_of(tissue.cells(), cells);
            return cloud_of(tissue.cells(), {cells.width, hdf5::File(files[step]).read<std::uint64_t>("records")});
        });
    });
}

void remove_frames_from(std::size_t output, ResultsFolder& folder) {
    for (; exists(folder.path() / frame_file(output)); ++output)
        folder.remove(table_file(output)), folder.remove(frame_file(output));
}

std::string lineage_csv(std::vector<Birth> births, double dt) {
    std::ranges::sort(births, {}, [](const Birth& birth) { return std::pair(birth.step, birth.mother); });
    std::string text = "time,mother,daughter\n";
    for (const Birth& birth : births)
        fmt::format_to(std::back_inserter(text), "{:.12g},{},{}\n", static_cast<double>(birth.step) * dt, birth.mother,
                       birth.daughter);
    return text;
}

}  // namespace vivace::agents

#include "vivace/models/agents/output/snapshots.hpp"

#include <fmt/format.h>

#include "vivace/comm/streaming.hpp"
#include "vivace/core/error.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/hdf5/hdf5.hpp"
#include "vivace/models/agents/output/cell_table.hpp"
#include "vivace/models/agents/output/stored_cells.hpp"

namespace vivace::agents {
namespace {

std::string frame_file(std::size_t output) { return fmt::format("frames/cells-{:06}.h5", output); }
std::string records_file(std::size_t output) { return fmt::format("frames/{:06}-records.h5", output); }
std::string table_file(std::size_t output) { return fmt::format("cells/{:06}.csv", output); }

/// Begins to write the table of these cells.
void write_table(const Tissue& tissue, const std::string& records, ResultsFolder& folder, const std::string& name) {
    const StoredCells stored{folder.path() / records, tissue.columns().names(), tissue.device()};
    folder.publish_later(name, [stored, table = CellTable(tissue)](const std::filesystem::path& file) {
        const std::size_t count = stored.size();
        std::string header = table.header();
        std::size_t done = 0;
        write_pieces(file, [&]() -> std::string {
            if (!header.empty() || done == count) return std::exchange(header, {});
            const std::size_t first = std::exchange(done, std::min<std::size_t>(count, done + (1 << 17)));
            return table.lines(stored.read(first, done - first));
        });
    });
}

/// A step of cells.vtkhdf.
struct Cloud {
    double time;
    std::size_t size;
    std::function<PointCloud(std::size_t first, std::size_t count)> read;
};

Cloud cloud_in(const StoredCells& stored, double time, const Cells& cells) {
    return {time, stored.size(), [stored, &cells](std::size_t first, std::size_t count) {
                return cloud_of(stored.read(first, count), stored.columns, cells.columns(), stored.device);
            }};
}

bool had_all_cells(std::size_t output, const ResultsFolder& folder) {
    const std::filesystem::path frame = folder.path() / frame_file(output);
    return exists(frame) && hdf5::File(frame).has("all_cells");
}

/// The cells at an output, wherever they are by now; none if they were not written.
Cloud cloud_at(std::size_t output, double time, const std::vector<std::string>& columns, const Cells& cells,
               const ResultsFolder& folder) {
    for (const std::string& name : {records_file(output), frame_file(output)}) {  // the second in format 1
        if (Cloud cloud = cloud_in({folder.path() / name, columns, cells.device()}, time, cells); cloud.size > 0)
            return cloud;
    }
    if (!had_all_cells(output, folder)) return {time, 0, {}};
    const StoredCloud stored(folder.path() / "cells.vtkhdf", time);
    std::vector<std::string> fields;
    for (const Field& field : cloud_of({}, {}, cells.columns(), cells.device()).fields) fields.push_back(field.name);
    return {time, stored.size(),
            [stored, fields](std::size_t first, std::size_t count) { return stored.read(first, count, fields); }};
}

void write_clouds(std::vector<Cloud> clouds, Device device, ResultsFolder& folder) {
    std::erase_if(clouds, [](const Cloud& cloud) { return cloud.size == 0; });
    if (clouds.empty()) return;
    std::vector<double> times;
    std::vector<std::int64_t> counts;
    for (const Cloud& cloud : clouds) {
        times.push_back(cloud.time);
        counts.push_back(static_cast<std::int64_t>(cloud.size));
    }
    const auto fetch = [&](std::size_t step, std::size_t first, std::size_t count) {
        return clouds[step].read(first, count);
    };
    const auto write = [&](const std::filesystem::path& path) {
        write_vtkhdf_points(path, times, counts, fetch, device);
    };
    folder.publish("cells.vtkhdf", write, Durability::on_disk);
}

}  // namespace

void write_frame(Tissue& tissue, const Vec3& centroid, bool all_cells, std::size_t output, ResultsFolder* folder) {
    const CrossSection cross_section = CrossSection::through(tissue, centroid);
    if (all_cells) store_cells(tissue, folder, records_file(output));
    on_root(tissue.context().ranks, [&] {
        const auto fill = [&](hdf5::File& file) {
            cross_section.store(file);
            if (all_cells && tissue.ledger().cells() > 0) file.add_group("all_cells");
        };
        folder->publish(frame_file(output), [&](const std::filesystem::path& path) { hdf5::File::create(path, fill); });
        if (all_cells) return write_table(tissue, records_file(output), *folder, table_file(output));
        folder->remove(records_file(output));
        folder->remove(table_file(output));
    });
}

CrossSection read_section(const ResultsFolder& folder, std::size_t output) {
    const std::filesystem::path file = folder.path() / frame_file(output);
    return exists(file) ? CrossSection::stored_in(hdf5::File(file)) : CrossSection();
}

void write_last_cells(Tissue& tissue, const std::vector<double>& times, const std::vector<EarlierColumns>& earlier,
                      ResultsFolder* folder) {
    const std::string last = "frames/cells-last.h5";
    store_cells(tissue, folder, last);
    on_root(tissue.context().ranks, [&] {
        write_table(tissue, last, *folder, "final_cells.csv");
        const double now = tissue.view().time;
        const std::vector<std::string> columns = tissue.columns().names();
        std::vector<Cloud> clouds;
        for (std::size_t output = 0; output < times.size() && times[output] < now; ++output) {
            const auto then = std::ranges::lower_bound(earlier, times[output], {}, &EarlierColumns::until);
            clouds.push_back(cloud_at(output, times[output], then != earlier.end() ? then->names : columns,
                                      tissue.cells(), *folder));
        }
        clouds.push_back(cloud_in({folder->path() / last, columns, tissue.device()}, now, tissue.cells()));
        write_clouds(std::move(clouds), tissue.device(), *folder);
        folder->await();
        folder->remove(last);
        for (std::size_t output = 0; output < times.size(); ++output) folder->remove(records_file(output));
    });
}

std::string last_cells_table(Tissue& tissue) {
    const CellTable table(tissue);
    return table.header() + table.lines(gathered(tissue, own_cells(tissue)));
}

void require_written_cells(const std::vector<double>& times, const ResultsFolder& folder) {
    const std::filesystem::path assembled = folder.path() / "cells.vtkhdf";
    for (std::size_t output = times.size(); output-- > 0;) {
        if (exists(folder.path() / records_file(output)) || !had_all_cells(output, folder)) continue;
        if (StoredCloud(assembled, times[output]).size() > 0) return;  // and with it the earlier ones
        throw InputError(
            "the cells at the time {:g} are missing from {}. Put it back and resume, or go on in a new folder with "
            "start_from.",
            times[output], assembled.string());
    }
}

void remove_frames_from(std::size_t output, ResultsFolder& folder) {
    for (; exists(folder.path() / frame_file(output)); ++output) {
        folder.remove(table_file(output));
        folder.remove(records_file(output));
        folder.remove(frame_file(output));
    }
}

void write_lineage(Tissue& tissue, ResultsFolder* folder) {
    const auto order = [](const Birth& birth) { return std::array{birth.step, birth.mother}; };
    std::vector<Birth> own = tissue.lineage();
    std::ranges::sort(own, {}, order);
    const auto key = [&](std::size_t row) { return order(own[row]); };
    on_root_merging(tissue.context().ranks, own, 1, key, [&](const auto& next) {
        std::string text = "time,mother,daughter\n";
        const auto next_lines = [&] {
            std::vector<Birth> births = next();
            std::ranges::sort(births, {}, order);
            for (const Birth& birth : births) {
                fmt::format_to(std::back_inserter(text), "{:.12g},{},{}\n",
                               static_cast<double>(birth.step) * tissue.model().dt, birth.mother, birth.daughter);
            }
            return std::exchange(text, {});
        };
        folder->publish("lineage.csv", [&](const std::filesystem::path& file) { write_pieces(file, next_lines); });
    });
}

}  // namespace vivace::agents

#include "vivace/models/agents/output/snapshots.hpp"

#include <fmt/format.h>

#include <numeric>

#include "vivace/comm/streaming.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/hdf5/hdf5.hpp"
#include "vivace/io/hdf5/vtkhdf_points.hpp"
#include "vivace/models/agents/output/cell_table.hpp"
#include "vivace/models/agents/output/observables.hpp"

namespace vivace::agents {
namespace {

std::string frame_file(std::size_t output) { return fmt::format("frames/cells-{:06}.h5", output); }
std::string table_file(std::size_t output) { return fmt::format("cells/{:06}.csv", output); }

constexpr std::array<std::pair<const char*, std::vector<float> CrossSection::*>, 7> section_members{
    {{"x", &CrossSection::x},
     {"y", &CrossSection::y},
     {"radius", &CrossSection::radius},
     {"type", &CrossSection::type},
     {"phase", &CrossSection::phase},
     {"pressure", &CrossSection::pressure},
     {"volume", &CrossSection::volume}}};

/// On the root, by id.
Records gathered(Tissue& tissue, Records records) {
    records.words = join_on_root(tissue.context().ranks, records.words);
    records.sort_by_id();
    return records;
}

/// `stored` names the records' columns. One of the present columns that they lack is NaN.
PointCloud cloud_of(const Cells& cells, const Records& records, const std::vector<std::string>& stored) {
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
    for (const Column& column : cells.columns()) {
        if (!column.table_unit) continue;
        const std::size_t place = std::ranges::find(stored, column.name) - stored.begin();
        const auto add_as = [&]<class T>(T /*initial*/) {
            add(column.name, [&](std::size_t row) {
                return place < stored.size() ? static_cast<float>(records.get<T>(row, place)) : NAN;
            });
        };
        std::visit(add_as, column.initial);
    }
    return cloud;
}

/// A large section is thinned, and its discs are enlarged to make up for that.
CrossSection section_through(Tissue& tissue, const Vec3& centroid) {
    constexpr double most = 5000;
    const Device device = tissue.context().device;
    Cells& cells = tissue.cells();
    GrowingList<std::int32_t> rows(device);
    const auto find = [&](double least_depth, double share) {
        return rows.fill([&](const Appender<std::int32_t>& found) {
            for_each(device, cells.size(),
                     FindSection{.cells = cells.view(),
                                 .z = centroid[2],
                                 .least_depth = least_depth,
                                 .share = share,
                                 .rows = found});
        });
    };
    const double depth = tissue.ledger().cells() < 100 ? 1e30 : 0;  // a few cells are all shown
    const double share = std::min(most / static_cast<double>(all_sum(tissue.context().ranks, find(depth, 1)) + 1), 1.0);
    const std::size_t count = find(depth, share);
    const Records records = gathered(tissue, cells.pack(rows.items().view(), count));
    CrossSection cross_section;
    for (std::size_t row = 0; row < records.size(); ++row) {
        const auto status = records.get<Status>(row, Records::status);
        const std::array<double, section_members.size()> values{
            records.get<double>(row, Records::x),
            records.get<double>(row, Records::y),
            records.get<float>(row, Records::radius) / std::sqrt(share),
            1.0 * status.type(),
            1.0 * status.phase(),
            records.get<float>(row, Records::pressure),
            records.volume(row)};
        for (std::size_t i = 0; i < values.size(); ++i)
            (cross_section.*section_members[i].second).push_back(static_cast<float>(values[i]));
    }
    return cross_section;
}

/// The cells in a frame's file, in order of their ids.
struct StoredCells {
    std::filesystem::path file;
    std::vector<std::string> columns;

    std::size_t size() const {
        const hdf5::File stored(file);
        return stored.has("records") ? stored.size("records") / columns.size() : 0;
    }
    Records read(std::size_t first, std::size_t count) const {
        const std::size_t width = columns.size();
        if (count == 0) return {width, {}};  // and the file may have no such array
        return {width, hdf5::File(file).read<std::uint64_t>("records", first * width, count * width)};
    }
};

/// Writes every cell, or none, to a new file, with whatever `add` gives it. Collective.
void store_cells(Tissue& tissue, const Records& own, ResultsFolder* folder, const std::string& name,
                 const std::function<void(hdf5::File&)>& add) {
    const Communicator& ranks = tissue.context().ranks;
    const std::size_t words = all_sum(ranks, own.words.size());
    const auto id_of = [&](std::size_t row) { return own.get<std::uint64_t>(row, Records::id); };
    on_root_merging(ranks, own.words, own.width, id_of, [&](const auto& next) {
        folder->publish(name, [&](const std::filesystem::path& path) {
            hdf5::File::create(path, [&](hdf5::File& file) {
                add(file);
                if (words > 0) file.add_array("records", NumberType::of<std::uint64_t>(), {words});
                for (std::size_t done = 0; done < words;) {
                    Records piece{own.width, next()};
                    piece.sort_by_id();
                    file.write_part("records", NumberType::of<std::uint64_t>(), piece.words.data(), done,
                                    piece.words.size());
                    done += piece.words.size();
                }
            });
        });
    });
}

void write_table(Tissue& tissue, const StoredCells& stored, ResultsFolder& folder, const std::string& name) {
    std::string text = cell_table_header(tissue.cells());
    const std::size_t count = stored.size();
    std::size_t done = 0;
    const auto next_lines = [&] {
        const Records cells = stored.read(done, std::min<std::size_t>(count - done, 1 << 16));
        done += cells.size();
        append_cell_lines(tissue, cells, text);
        return std::exchange(text, {});
    };
    folder.publish(name, [&](const std::filesystem::path& file) { write_pieces(file, next_lines); });
}

void write_clouds(Tissue& tissue, const std::vector<double>& times, const std::vector<EarlierColumns>& earlier,
                  const StoredCells& last, ResultsFolder& folder) {
    std::vector<StoredCells> steps;
    std::vector<double> kept_times;
    std::vector<std::int64_t> counts;
    const auto keep = [&](const StoredCells& cells, double time) {
        if (!exists(cells.file) || cells.size() == 0) return;
        steps.push_back(cells);
        kept_times.push_back(time);
        counts.push_back(static_cast<std::int64_t>(cells.size()));
    };
    const double now = tissue.view().time;
    for (std::size_t output = 0; output < times.size() && times[output] < now; ++output) {
        const auto then = std::ranges::lower_bound(earlier, times[output], {}, &EarlierColumns::until);
        keep({folder.path() / frame_file(output), then != earlier.end() ? then->names : last.columns}, times[output]);
    }
    keep(last, now);
    if (steps.empty()) return;
    folder.publish("cells.vtkhdf", [&](const std::filesystem::path& path) {
        write_vtkhdf_points(path, kept_times, counts, [&](std::size_t step, std::size_t first, std::size_t count) {
            return cloud_of(tissue.cells(), steps[step].read(first, count), steps[step].columns);
        });
    });
}

}  // namespace

Records own_cells(Tissue& tissue) {
    tissue.refresh();
    std::vector<std::int32_t> all(tissue.cells().size());
    std::iota(all.begin(), all.end(), 0);
    const Buffer<std::int32_t> rows(tissue.context().device, all);
    Records records = tissue.cells().pack(rows.view(), all.size());
    records.sort_by_id();
    return records;
}

void write_frame(Tissue& tissue, const Vec3& centroid, bool all_cells, std::size_t output, ResultsFolder* folder) {
    const CrossSection cross_section = section_through(tissue, centroid);
    const Records cells = all_cells ? own_cells(tissue) : Records();
    store_cells(tissue, cells, folder, frame_file(output), [&](hdf5::File& file) {
        for (const auto& [name, member] : section_members)
            file.write(std::string("cut/") + name, cross_section.*member);
    });
    on_root(tissue.context().ranks, [&] {
        if (!all_cells) return folder->remove(table_file(output));
        write_table(tissue, {folder->path() / frame_file(output), tissue.columns().names()}, *folder,
                    table_file(output));
    });
}

CrossSection read_section(const ResultsFolder& folder, std::size_t output) {
    CrossSection cross_section;
    if (!exists(folder.path() / frame_file(output))) return cross_section;
    const hdf5::File file(folder.path() / frame_file(output));
    for (const auto& [name, member] : section_members)
        cross_section.*member = file.read<float>(std::string("cut/") + name);
    return cross_section;
}

void write_last_cells(Tissue& tissue, const std::vector<double>& times, const std::vector<EarlierColumns>& earlier,
                      ResultsFolder* folder) {
    const std::string name = "frames/cells-last.h5";
    store_cells(tissue, own_cells(tissue), folder, name, [](hdf5::File&) {});
    on_root(tissue.context().ranks, [&] {
        const StoredCells last{folder->path() / name, tissue.columns().names()};
        write_table(tissue, last, *folder, "final_cells.csv");
        write_clouds(tissue, times, earlier, last, *folder);
        folder->remove(name);
    });
}

std::string last_cells_table(Tissue& tissue) {
    const Records records = gathered(tissue, own_cells(tissue));
    std::string text = cell_table_header(tissue.cells());
    append_cell_lines(tissue, records, text);
    return text;
}

void remove_frames_from(std::size_t output, ResultsFolder& folder) {
    for (; exists(folder.path() / frame_file(output)); ++output) {
        folder.remove(table_file(output));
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

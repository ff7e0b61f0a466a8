#include "vivace/models/agents/output/stored_cells.hpp"

#include <numeric>

#include "vivace/comm/streaming.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/io/hdf5/hdf5.hpp"
#include "vivace/models/agents/output/cell_table.hpp"

namespace vivace::agents {

Records own_cells(Tissue& tissue) {
    tissue.refresh();
    const Buffer<std::int32_t> rows(tissue.device(), in_ascending_order(tissue.cells().ids(), tissue.device()));
    return tissue.cells().pack(rows.view(), rows.size());
}

Records gathered(Tissue& tissue, Records records) {
    records.words = join_on_root(tissue.context().ranks, records.words);
    records.sort_by_id();
    return records;
}

void store_cells(Tissue& tissue, ResultsFolder* folder, const std::string& name) {
    const Communicator& ranks = tissue.context().ranks;
    const Records own = own_cells(tissue);
    const std::size_t words = all_sum(ranks, own.words.size());
    const auto id_of = [&](std::size_t row) { return own.get<std::uint64_t>(row, Records::id); };
    on_root_merging(ranks, own.words, own.width, id_of, [&](const auto& next) {
        const auto fill = [&](hdf5::File& file) {
            file.add_array("records", NumberType::of<std::uint64_t>(), {words});
            if (ranks.size() == 1) return file.append("records", own.words.data(), words);
            for (std::size_t done = 0; done < words;) {
                Records piece{own.width, next()};
                piece.sort_by_id();
                file.append("records", piece.words.data(), piece.words.size());
                done += piece.words.size();
            }
        };
        folder->publish(name,
                        [&](const std::filesystem::path& path) { hdf5::File::create(path, fill, tissue.device()); });
    });
}

std::size_t StoredCells::size() const {
    if (!exists(file)) return 0;
    const hdf5::File stored(file);
    return stored.has("records") ? stored.size("records") / columns.size() : 0;
}

Records StoredCells::read(std::size_t first, std::size_t count) const {
    const std::size_t width = columns.size();
    return {width, hdf5::File(file, device).read<std::uint64_t>("records", first * width, count * width)};
}

PointCloud cloud_of(const Records& records, const std::vector<std::string>& stored, std::span<const Column> columns,
                    Device device) {
    PointCloud cloud;
    const auto add = [&](std::string name, const auto& value_of) {
        std::ranges::replace(name, '/', '_');
        const auto rounded = [&](std::size_t row) { return static_cast<float>(value_of(row)); };
        cloud.fields.push_back({{name, ""}, tabulate(device, records.size(), rounded)});
    };
    cloud.ids =
        tabulate(device, records.size(), [&](std::size_t row) { return records.get<std::uint64_t>(row, Records::id); });
    cloud.coordinates = tabulate(device, 3 * records.size(), [&](std::size_t k) {
        return static_cast<float>(records.get<double>(k / 3, Records::x + k % 3));
    });
    add("type", [&](std::size_t row) { return records.get<Status>(row, Records::status).type(); });
    add("phase", [&](std::size_t row) { return phase_code(records.get<Status>(row, Records::status)); });
    add("radius", [&](std::size_t row) { return records.get<float>(row, Records::radius); });
    add("volume", [&](std::size_t row) { return records.volume(row); });
    add("pressure", [&](std::size_t row) { return records.get<float>(row, Records::pressure); });
    for (const Column& column : columns) {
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

}  // namespace vivace::agents

#include "vivace/models/agents/state/cells.hpp"

#include <boost/sort/block_indirect_sort/block_indirect_sort.hpp>

#include "vivace/core/error.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"

namespace vivace::agents {

std::vector<std::int32_t> in_ascending_order(std::span<const std::uint64_t> ids, Device device) {
    auto order = tabulate(device, ids.size(), [&](std::size_t row) { return std::pair(ids[row], row); });
    boost::sort::block_indirect_sort(order.begin(), order.end(), available_threads(device.threads()));
    return tabulate(device, order.size(), [&](std::size_t i) { return static_cast<std::int32_t>(order[i].second); });
}

void Records::sort_by_id() {
    const auto ids = tabulate(Device::cpu(), size(), [&](std::size_t row) { return words[row * width]; });
    std::vector<std::uint64_t> sorted;
    sorted.reserve(words.size());
    for (const std::size_t row : in_ascending_order(ids, Device::cpu()))
        sorted.insert(sorted.end(), &words[row * width], &words[row * width] + width);
    words = std::move(sorted);
}

template <class Visit> void Cells::each(const Visit& visit) {
    for (std::size_t k = 0; k < columns_.size(); ++k)
        std::visit([&](auto& buffer) { visit(columns_[k], buffer); }, buffers_[k]);
}

Cells::Cells(Device device, const Columns& columns)
    : device_(device), columns_(columns.allocated()), table_(device, columns_.size()) {
    for (const Column& column : columns_)
        std::visit([&]<class T>(T /*initial*/) { buffers_.emplace_back(Buffer<T>(device, 0)); }, column.initial);
    update_views();
}

std::ptrdiff_t Cells::column(const std::string& name) const {
    const auto found = std::ranges::find(columns_, name, &Column::name);
    return found == columns_.end() ? -1 : found - columns_.begin();
}

void* Cells::locate(const std::string& name) {
    const std::ptrdiff_t place = column(name);
    return place < 0 ? nullptr : std::visit([](auto& buffer) { return buffer.memory().data(); }, buffers_[place]);
}

void Cells::update_views() {
    std::vector<ColumnView> table;
    each([&]<class T>(const Column& column, Buffer<T>& buffer) {
        assert(!column.is_conserved || (std::is_same_v<T, double>));
        table.push_back({.data = buffer.view().data(),
                         .initial_bits = reinterpret<BitsOf<T>>(std::get<T>(column.initial)),
                         .resets = column.resets,
                         .is_wide = sizeof(T) == 8,
                         .is_conserved = column.is_conserved});
    });
    table_.upload(table);
    views_ = {view<CoreColumns>(), view<MotilityColumns>(), view<DamageColumns>(), {}, 0, {}};
    views_.columns = table_.view();
    views_.column_count = static_cast<int>(table.size());
    views_.behaviors = table_.view() + (std::ranges::find_if(columns_, &Column::is_behavior) - columns_.begin());
}

void Cells::reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    if (rows > 1'800'000'000) throw InputError("one rank cannot hold {} cells. Use more ranks.", rows);
    const std::size_t capacity = with_spare(rows) + 64;
    each([&]<class T>(const Column& /*column*/, Buffer<T>& buffer) {
        Buffer<T> larger(device_, capacity);
        larger.upload({buffer.view().data(), buffer.size()});
        buffer = std::move(larger);
    });
    capacity_ = capacity;
    update_views();
}

void Cells::add_rows(std::size_t count) {
    const std::size_t first = size_;
    resize(first + count);
    each([&]<class T>(const Column& column, Buffer<T>& buffer) {
        for_each(device_, count, FillRows<T>{.to = buffer.view() + first, .value = std::get<T>(column.initial)});
    });
}

void Cells::reorder(View<const std::int32_t> rows, std::size_t count, void* scratch) {
    each([&]<class T>(const Column& /*column*/, Buffer<T>& buffer) {
        const View sorted(static_cast<T*>(scratch));
        for_each(device_, count, GatherRows<T>{.rows = rows, .from = buffer.view(), .to = sorted});
        buffer.upload({sorted.data(), count});
    });
    size_ = count;
}

void Cells::drop(std::vector<std::int32_t> rows) {
    std::ranges::sort(rows);
    const std::size_t kept = size_ - rows.size();
    std::vector<std::array<std::int32_t, 2>> moves;
    auto hole = rows.begin();
    for (std::size_t row = kept; row < size_; ++row) {
        const auto from = static_cast<std::int32_t>(row);
        if (!std::ranges::binary_search(rows, from)) moves.push_back({from, *hole++});
    }
    make_room(moves_, device_, moves.size());
    if (!moves.empty()) moves_.upload(moves);
    for_each(device_, moves.size() * columns_.size(),
             MoveRows{.moves = moves_.view(), .columns = table_.view(), .column_count = columns_.size()});
    size_ = kept;
}

void Cells::duplicate(View<const std::int32_t> rows, std::size_t count) {
    const std::size_t first = size_;
    resize(first + count);
    each([&]<class T>(const Column& /*column*/, Buffer<T>& buffer) {
        for_each(device_, count, GatherRows<T>{.rows = rows, .from = buffer.view(), .to = buffer.view() + first});
    });
}

Records Cells::pack(View<const std::int32_t> rows, std::size_t count) {
    const std::size_t width = record_width();
    if (count == 0) return {width, {}};
    make_room(message_, device_, count * width);
    std::size_t next = 0;
    each([&]<class T>(const Column& /*column*/, Buffer<T>& buffer) {
        const View<std::uint64_t> words = message_.view() + next++;
        for_each(device_, count, PackColumn<T>{.rows = rows, .from = buffer.view(), .words = words, .width = width});
    });
    return {width, message_.download(0, count * width)};
}

void Cells::unpack(std::span<const std::uint64_t> words, std::size_t first) {
    const std::size_t width = record_width();
    if (words.empty()) return;
    reserve(first + words.size() / width);
    make_room(message_, device_, words.size());
    message_.upload(words);
    std::size_t next = 0;
    each([&]<class T>(const Column& /*column*/, Buffer<T>& buffer) {
        for_each(device_, words.size() / width,
                 UnpackColumn<T>{.words = message_.view() + next++, .to = buffer.view() + first, .width = width});
    });
}

void Cells::save(Archive& archive, std::span<const std::int32_t> rows) {
    each([&]<class T>(const Column& column, Buffer<T>& buffer) {
        const std::vector<T> all = buffer.download(0, size_);
        std::vector<T> values(rows.size());
        parallel_for(
            device_, rows.size(), [&](std::size_t i) { values[i] = all[rows[i]]; }, 4096);
        archive.array(column.name, values);
    });
}

void Cells::load(Archive& archive, std::size_t first, const std::vector<std::string>& stored) {
    each([&](const Column& column, auto& buffer) {
        if (std::ranges::count(stored, column.name) > 0) archive.array(column.name, buffer, first);
    });
}

std::vector<StateArray> Cells::arrays() {
    const Memory& statuses = std::get<Buffer<std::uint32_t>>(buffers_[Records::status]).memory();
    std::vector<StateArray> all;
    for (const char* name : {"type", "phase"})  // the two low bytes of a status
        all.push_back({name, statuses, NumberType::of<std::uint8_t>(), all.size(), {size_}, {sizeof(Status)}});
    each([&](const Column& column, const auto& buffer) {
        if (column.name != "status") all.push_back(state_array(column.name, buffer, size_));
    });
    return all;
}

}  // namespace vivace::agents

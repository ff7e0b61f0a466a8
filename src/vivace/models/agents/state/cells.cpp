#include "vivace/models/agents/state/cells.hpp"

#include "vivace/core/error.hpp"
#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"

namespace vivace::agents {

void Records::sort_by_id() {
    std::vector<std::pair<std::uint64_t, std::size_t>> order(size());
    for (std::size_t row = 0; row < size(); ++row) order[row] = {words[row * width], row};
    std::sort(order.begin(), order.end());
    std::vector<std::uint64_t> sorted(words.size());
    for (std::size_t row = 0; row < size(); ++row)
        std::copy_n(&words[order[row].second * width], width, &sorted[row * width]);
    words = std::move(sorted);
}

template <class Visit> void Cells::each(const Visit& visit) {
    const auto vector = [&](auto& columns, const std::array<const char*, 3>& names) {
        for (int axis = 0; axis < 3; ++axis) visit(names[axis], columns[axis]);
    };
    visit("id", id_);
    vector(position_, {"x", "y", "z"});
    visit("status", status_), visit("clock", clock_);
    visit("fluid", fluid_), visit("nuclear", nuclear_), visit("cytoplasm", cytoplasm_), visit("goal", goal_);
    visit("radius", radius_), visit("pressure", pressure_);
    vector(last_velocity_, {"velocity_x", "velocity_y", "velocity_z"});
    if (optional_.motility) vector(motility_, {"motility_x", "motility_y", "motility_z"});
    if (optional_.damage) visit("damage", damage_), visit("damage delivered", delivered_), visit("target", target_);
    for (std::size_t i = 0; i < behaviors_.size(); ++i) visit(optional_.behaviors[i].c_str(), behaviors_[i]);
}

Cells::Cells(Device device, OptionalColumns optional)
    : device_(device),
      optional_(std::move(optional)),
      behaviors_(optional_.behaviors.size()),
      behavior_views_(device, behaviors_.size()) {
    each([&]<class T>(const char* name, Buffer<T>& column) {
        names_.emplace_back(name);
        column = {device, 0};
    });
    list_behaviors();
}

std::ptrdiff_t Cells::column(const std::string& name) const {
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() ? -1 : found - names_.begin();
}

CellViews Cells::view() {
    const auto vector = [](auto& columns) {
        return std::array{columns[0].view(), columns[1].view(), columns[2].view()};
    };
    return {id_.view(),     vector(position_), status_.view(),         clock_.view(),
            fluid_.view(),  nuclear_.view(),   cytoplasm_.view(),      goal_.view(),
            radius_.view(), pressure_.view(),  vector(last_velocity_), vector(motility_),
            damage_.view(), delivered_.view(), target_.view(),         behavior_views_.view()};
}

void Cells::list_behaviors() {
    std::vector<View<double>> views;
    views.reserve(behaviors_.size());
    for (Buffer<double>& column : behaviors_) views.push_back(column.view());
    if (!views.empty()) behavior_views_.upload(views);
}

void Cells::reserve(std::size_t rows) {
    if (rows <= capacity()) return;
    if (rows > 1'800'000'000) throw InputError("one rank cannot hold {} cells. Use more ranks.", rows);
    each([&]<class T>(const char* /*name*/, Buffer<T>& column) {
        Buffer<T> larger(device_, with_spare(rows) + 64);
        larger.upload({column.view().data(), column.size()});
        column = std::move(larger);
    });
    list_behaviors();
}

void Cells::reorder(View<const std::int32_t> rows, std::size_t count, void* scratch) {
    each([&]<class T>(const char* /*name*/, Buffer<T>& column) {
        const View sorted(static_cast<T*>(scratch));
        for_each(device_, count, GatherRows<T>{rows, column.view(), sorted});
        column.upload({sorted.data(), count});
    });
    size_ = count;
}

void Cells::duplicate(View<const std::int32_t> rows, std::size_t count) {
    const std::size_t first = size_;
    resize(first + count);
    each([&]<class T>(const char* /*name*/, Buffer<T>& column) {
        for_each(device_, count, GatherRows<T>{rows, column.view(), column.view() + first});
    });
}

Records Cells::pack(View<const std::int32_t> rows, std::size_t count) {
    const std::size_t width = record_width();
    if (count == 0) return {width, {}};
    make_room(message_, device_, count * width);
    std::size_t next = 0;
    each([&]<class T>(const char* /*name*/, Buffer<T>& column) {
        for_each(device_, count, PackColumn<T>{rows, column.view(), message_.view() + next++, width});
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
    each([&]<class T>(const char* /*name*/, Buffer<T>& column) {
        for_each(device_, words.size() / width,
                 UnpackColumn<T>{message_.view() + next++, column.view() + first, width});
    });
}

void Cells::save(Archive& archive, std::span<const std::int32_t> rows) {
    each([&]<class T>(const char* name, Buffer<T>& column) {
        const std::vector<T> all = column.download(0, size_);
        std::vector<T> values(rows.size());
        parallel_for(
            device_, rows.size(), [&](std::size_t i) { values[i] = all[rows[i]]; }, 4096);
        archive.array(name, values);
    });
}

void Cells::load(Archive& archive, std::size_t first, const std::vector<std::string>& stored) {
    each([&]<class T>(const char* name, Buffer<T>& column) {
        if (std::ranges::find(stored, name) != stored.end()) archive.array(name, column, first);
    });
}

std::vector<StateArray> Cells::arrays() {
    std::vector<StateArray> all;
    for (const char* name : {"type", "phase"})  // the two low bytes of a status
        all.push_back({name, status_.memory(), NumberType::of<std::uint8_t>(), all.size(), {size_}, {sizeof(Status)}});
    each([&](const char* name, const auto& column) {
        if (std::string_view(name) != "status") all.push_back(state_array(name, column, size_));
    });
    return all;
}

}  // namespace vivace::agents

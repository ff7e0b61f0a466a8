#include "vivace/models/agents/substances/substance.hpp"

#include "vivace/core/error.hpp"
#include "vivace/engine/state/archive.hpp"

namespace vivace::agents {

bool is_shared_out(const SubstanceKeys& keys, const Space& space) {
    const std::size_t voxels = Box{{}, space.voxels}.size();
    return keys.solver == Solver::implicit && !space.is_periodic() &&
           voxels > (space.dimensions == 3 ? 64'000 : 16'384);
}

Substance::Substance(const CompiledModel& model, int index, Device device, const Communicator& ranks)
    : model_(model),
      own_(model.substances[index]),
      index_(index),
      device_(device),
      ranks_(ranks),
      shared_out_(is_shared_out(own_.keys, model.space)),
      grid_(device, shared_out_ ? ranks : serial(), model.space.dimensions, model.space.voxels, model.space.voxel),
      level_(grid_.field_of([&](const Int3&) { return own_.keys.initial; })) {
    const FixedFaces faces = faces_during(0, 0);
    std::vector<HeldVoxel> held;
    Box rest = grid_.whole();
    for (int face = 5; face >= 0; --face) {  // along an edge the later face wins
        if (!faces.fixed[face]) continue;
        const int axis = face / 2;
        Box layer = rest;
        if (face % 2 == 0) {
            layer.end[axis] = ++rest.first[axis];
        } else {
            layer.first[axis] = --rest.end[axis];
        }
        layer.intersection(grid_.own()).each([&](const Int3& p) { held.push_back({grid_.layout().index(p), face}); });
    }
    held_ = {device, held};
    hold(faces);
}

void Substance::hold(const FixedFaces& faces) {
    for_each(device_, held_.size(), HoldFaces{.voxels = held_.view(), .levels = faces.level, .level = level_});
}

FixedFaces Substance::faces_during(double start, double length) const {
    constexpr double day = 1440;
    const double dose = own_.drug == nullptr ? 1
                        : length > 0         ? own_.drug->mean_level(start / day, (start + length) / day)
                                             : own_.drug->level(start / day);
    FixedFaces faces{};
    for (int face = 0; face < 2 * model_.space.dimensions; ++face) {
        const std::optional<double> level = own_.keys.dirichlet.on(face);
        faces.fixed[face] = level.has_value();
        faces.level[face] = level.value_or(0) * dose * own_.per_micromolar;
    }
    return faces;
}

Patches Substance::owned_patches() const {
    Patches patches{{}, grid_.layout()};
    for (int rank = 0; rank < ranks_.size(); ++rank)
        patches.boxes.push_back(shared_out_ ? grid_.partition().box(rank) : grid_.whole());
    return patches;
}

std::pair<std::size_t, std::size_t> Substance::share_of_whole() const {
    const std::size_t voxels = grid_.whole().size();
    return {voxels * ranks_.rank() / ranks_.size(), voxels * (ranks_.rank() + 1) / ranks_.size()};
}

void Substance::set_windows(const std::vector<Box>& windows) {
    const auto same = [](const Box& a, const Box& b) { return a.first == b.first && a.end == b.end; };
    if (std::ranges::equal(windows, windows_.boxes, same)) return;
    if (windows_.boxes.empty() && !shared_out_ && ranks_.size() > 1) {  // each rank has restored its share
        const std::vector<double> all = grid_.download(level_);
        const auto [first, end] = share_of_whole();
        grid_.upload(level_, all_join(ranks_, std::vector(all.data() + first, all.data() + end)));
    }
    windows_ = {windows,
                ranks_.size() == 1 ? grid_.layout() : packed_layout(windows[ranks_.rank()], model_.space.voxels)};
    fetch_window();
}

void Substance::fetch_window() {
    if (grid_.ranks().size() == 1) return;
    make_room(window_, device_, windows_.boxes[ranks_.rank()].size());
    transfer<double>(device_, ranks_, owned_patches(), level_, windows_, window_.view());
}

FieldView Substance::view() const {
    return grid_.ranks().size() == 1 ? FieldView{level_, grid_.layout()} : FieldView{window_.view(), windows_.layout};
}

Substance::Summary Substance::summary() const {
    const auto extremes = grid_.reduce(SumLevels{.level = level_, .scale = 0});
    const double largest = std::max(std::abs(extremes.high(0)), std::abs(extremes.high(1)));
    if (!std::isfinite(largest))
        throw NumericalError("{} is no longer finite. Check its rates of secretion and export.", own_.name);
    const double scale = std::ldexp(1.0, 16 - std::ilogb(std::max(largest, 1e-200)));
    const double sum = grid_.reduce(SumLevels{.level = level_, .scale = scale}).sum(0) / scale;
    return {0 - extremes.high(0), sum / static_cast<double>(grid_.whole().size()), extremes.high(1),
            sum * model_.space.voxel_volume()};
}

void Substance::list(Archive& archive, const std::string& prefix, const std::string& name,
                     std::span<const std::uint64_t> voxels, std::vector<double>& levels) {
    archive.table(prefix + "voxels of " + name, voxels);
    archive.array("level", levels);
}

void Substance::state(Archive& archive, const std::string& prefix) {
    std::vector<double> all = grid_.download(level_);
    const auto [first, end] = shared_out_ ? std::pair<std::size_t, std::size_t>{0, all.size()} : share_of_whole();
    std::vector<std::uint64_t> ids(end - first);
    for (std::size_t i = first; i < end; ++i) ids[i - first] = grid_.whole().number(grid_.own().voxel(i));
    std::vector<double> listed(all.data() + first, all.data() + end);
    list(archive, prefix, own_.name, ids, listed);
    if (!archive.restoring()) return;
    std::ranges::copy(listed, all.data() + first);
    grid_.upload(level_, all);
    windows_ = {};
    restored_ = true;
}

}  // namespace vivace::agents

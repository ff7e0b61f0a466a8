// The solvers that take several short steps in a step of the mechanics: diffusion first, then cell after cell.

#include "vivace/models/agents/substances/secretion.hpp"
#include "vivace/models/agents/substances/substance.hpp"

namespace vivace::agents {
namespace {

/// Factors the matrix of a closed line, whose neighbors have the weight `link`.
std::vector<LineSolver::Row> line_rows(int length, double link, double loss) {
    std::vector<LineSolver::Row> rows(length);
    for (int i = 0; i < length; ++i) {
        const double diagonal = 1 + loss + link * ((i > 0 ? 1 : 0) + (i + 1 < length ? 1 : 0));
        rows[i].inverse = 1 / (diagonal - (i > 0 ? link * rows[i - 1].weight : 0));
        rows[i].weight = link * rows[i].inverse;
    }
    std::vector<double> z(length);
    z.front() += 1;
    z.back() -= 1;
    LineSolver{.rows = View<const LineSolver::Row>(rows.data()),
               .length = length,
               .fixed_low = false,
               .fixed_high = false,
               .wraps = false}
        .solve([&](int i) { return z[i]; }, [&](int i, double value) { z[i] = value; });
    for (int i = 0; i < length; ++i) rows[i].correction = link * z[i] / (1 + link * (z.front() - z.back()));
    return rows;
}

class SubsteppedSubstance final : public Substance {
public:
    SubsteppedSubstance(const CompiledModel& model, int index, Device device, const Communicator& ranks)
        : Substance(model, index, device, ranks),
          dt_(model.dt / model.diffusion_steps),
          link_(own_.keys.diffusion * dt_ / square(model.space.voxel)),
          buckets_(device) {
        for (int axis = 0; axis < model.space.dimensions; ++axis)
            rows_[axis] = {device,
                           line_rows(model.space.voxels[axis], link_, own_.keys.decay * dt_ / model.space.dimensions)};
    }

    void before_cells(const TissueView& tissue, std::size_t cells) override {
        if (std::exchange(restored_, false)) map_cells(tissue, cells);
        step(tissue.time);
    }

    void after_cells(const TissueView& tissue, std::size_t cells) override {
        restored_ = false;
        map_cells(tissue, cells);
        for (int k = 1; k < model_.diffusion_steps; ++k) step(tissue.time + k * dt_);
    }

private:
    void map_cells(const TissueView& tissue, std::size_t cells) {
        make_room(maps_, device_, cells);
        for_each(device_, cells, MapCells{.secretion = {tissue, index_}, .dt = dt_, .maps = maps_.view()});
        mapped_ = cells;
        if (ranks_.size() > 1) {
            std::vector<LevelMap> maps = maps_.download(0, cells);
            std::erase_if(maps, [](const LevelMap& map) { return map.voxel == LevelMap::nowhere; });
            maps = all_join(ranks_, maps);
            make_room(maps_, device_, mapped_ = maps.size());
            maps_.upload(maps);
        }
        const auto voxels = static_cast<std::uint32_t>(grid_.whole().size());
        make_room(keys_, device_, mapped_);
        make_room(chained_, device_, mapped_);
        for_each(device_, mapped_, KeyMaps{.maps = maps_.view(), .voxels = voxels, .keys = keys_.view()});
        buckets_.sort(keys_.view(), mapped_, voxels + 1);
        mapped_ = buckets_.items_before(voxels);
        for_each(device_, mapped_,
                 ChainMaps{.maps = maps_.view(),
                           .start = buckets_.start(),
                           .order = buckets_.order(),
                           .layout = grid_.layout(),
                           .chained = chained_.view()});
    }

    void step(double time) {
        const FixedFaces faces = faces_during(time, dt_);
        const Box free = faces.free(model_.space.voxels);
        const bool wraps = model_.space.is_periodic();
        hold(faces);
        if (own_.keys.solver == Solver::explicit_) {
            GridField<double> next = grid_.scratch();
            grid_.for_each(ForwardEuler{
                .level = level_, .next = next, .kept = 1 - own_.keys.decay * dt_, .coupling = link_, .wraps = wraps});
            std::swap(level_, next);
            hold(faces);
        }
        for (int axis = 0; axis < model_.space.dimensions && own_.keys.solver == Solver::lod; ++axis) {
            const LineSolver solver{.rows = rows_[axis].view(),
                                    .length = model_.space.voxels[axis],
                                    .fixed_low = faces.fixed[2 * axis],
                                    .fixed_high = faces.fixed[2 * axis + 1],
                                    .wraps = wraps};
            Box starts = free;
            starts.first[axis] = 0;
            starts.end[axis] = 1;
            const int stride = axis == 0 ? 1 : grid_.layout().stride[axis];
            for_each(
                device_, starts.size(),
                SweepLines{
                    .solver = solver, .layout = grid_.layout(), .starts = starts, .stride = stride, .level = level_});
        }
        for_each(device_, mapped_, ApplyMaps{.chained = chained_.view(), .level = level_});
    }

    double dt_, link_;
    std::array<Buffer<LineSolver::Row>, 3> rows_;
    Buffer<LevelMap> maps_, chained_;
    Buffer<std::uint32_t> keys_;
    Buckets buckets_;
    std::size_t mapped_ = 0;
};

}  // namespace

std::unique_ptr<Substance> make_substepped(const CompiledModel& model, int index, Device device,
                                           const Communicator& ranks) {
    return std::make_unique<SubsteppedSubstance>(model, index, device, ranks);
}

}  // namespace vivace::agents

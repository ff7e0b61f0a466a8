#include "vivace/numerics/multigrid.hpp"

#include "vivace/numerics/multigrid_kernels.hpp"

namespace vivace {

using namespace multigrid;

namespace {

template <class Real>
Couplings<Real> couplings_of(const Grid<Real>& grid, int axis, double conductivity, std::array<bool, 2> fixed) {
    const double regular = conductivity / square(grid.spacing());
    const double last = grid.last_width(axis);
    const double first = grid.layout().cells[axis] == 1 ? last : 1;
    const double into_last = 2 * regular / (1 + last);
    return {Real(regular), Real(fixed[0] ? 2 * regular / square(first) : 0), Real(into_last), Real(into_last / last),
            Real(fixed[1] ? 2 * regular / square(last) : 0)};
}

/// Gives every rank what the others hold of `whole`, the faces on the high walls included.
template <class Real> Halo<Real> gathering(const Grid<Real>& whole, const Partition& boxes, const Communicator& ranks) {
    const auto indices = [&](int rank) {
        Box box = boxes.box(rank);
        for (int axis = 0; axis < whole.dimensions(); ++axis) box.end[axis] += box.end[axis] == boxes.cells()[axis];
        return whole.indices(box);
    };
    std::vector<typename Halo<Real>::Link> links;
    for (int rank = 0; rank < ranks.size(); ++rank) {
        if (rank != ranks.rank()) links.push_back({rank, indices(ranks.rank()), indices(rank)});
    }
    return {whole.device(), ranks, links};
}

}  // namespace

/// One problem, on every level.
template <class Real> template <int K> class Multigrid<Real>::Solve {
public:
    Solve(Multigrid& owner, const Equations<Real, K>& finest, const std::array<double, 3>& conductivity,
          const Walls& fixed)
        : owner_(owner),
          last_(static_cast<int>(owner.coarser_.size())),
          equations_{finest},
          sources_(last_ + 1),
          corrections_(last_ + 1) {
        // A little over-relaxation saves cycles. The last level is one voxel, which one plain step solves.
        constexpr std::array overrelaxation{1.0, 1.05, 1.1};
        for (int level = 0; level <= last_; ++level) {
            if (level > 0) add_coarse(level);
            Equations<Real, K>& equations = equations_.back();
            equations.voxels = Children<Real>::in(grid(level));
            equations.overrelaxation = Real(level < last_ ? overrelaxation.at(grid(0).dimensions() - 1) : 1);
            for (int axis = 0; axis < 3; ++axis) {
                equations.couplings[axis] = couplings_of(grid(level), axis, conductivity[axis], fixed[axis]);
            }
        }
    }

    Convergence run(const Stopping& stopping) {
        constexpr double rounding = 4 * std::numeric_limits<Real>::epsilon();
        constexpr double nothing = sizeof(Real) == 4 ? 1e-12 : 1e-30;
        const auto next_cycle = [&](int done) { done == 0 && stopping.full_start ? full_cycle(0) : cycle(0); };
        light_ = stopping.light;
        Convergence result;
        if (!stopping.tolerance) {
            while (result.cycles < stopping.cycles) next_cycle(result.cycles++);
            return result;
        }
        Totals<0, 3> now = measure();
        const double scale = std::max({nothing, now.high(0), now.high(1)});
        const auto excess = [&] {
            return now.high(0) / std::max({*stopping.tolerance * scale, rounding * now.high(2), nothing});
        };
        do {
            // A cycle gains two digits at the very most, so there is no use in measuring after each.
            const double surely_needed = std::max(1.0, std::floor(std::log10(excess()) / 2));
            for (int i = 0; i < surely_needed && result.cycles < stopping.cycles; ++i) next_cycle(result.cycles++);
            now = measure();
            result.residual = now.high(0) / scale;
            result.failed = !std::isfinite(result.residual) || excess() > 1;
        } while (result.failed && std::isfinite(result.residual) && result.cycles < stopping.cycles);
        return result;
    }

private:
    Grid<Real>& grid(int level) { return level == 0 ? *owner_.finest_ : owner_.coarser_[level - 1].grid; }
    typename Grid<Real>::Ghosts ghosts(int level) const {
        return {{equations_[level].unknown.begin(), equations_[level].unknown.end()}};
    }
    View<Real> new_field(int level) { return fields_.emplace_back(grid(level).scratch()); }

    /// Runs a kernel that fills fields of a level from the one above.
    template <class Kernel, std::size_t Count>
    void fill(int level, const Kernel& kernel, const std::array<View<Real>, Count>& fields, bool faces = false) {
        Level& coarse = owner_.coarser_[level - 1];
        const Box box = faces ? coarse.grid.with_high_faces(coarse.filled) : coarse.filled;
        for_each_voxel(coarse.grid.device(), coarse.grid.layout(), box, kernel);
        for (const View<Real> field : fields) {
            if (!coarse.gather || field.data() == nullptr) continue;
            coarse.gather->begin(field);
            coarse.gather->end(field);
        }
    }

    void add_coarse(int level) {
        const Equations<Real, K> fine = equations_.back();
        Equations<Real, K>& coarse = equations_.emplace_back(fine);
        coarse.wall_value = 0;
        for (int k = 0; k < K; ++k) {
            coarse.unknown[k] = corrections_[level][k] = grid(level).scratch();
            coarse.source[k] = sources_[level][k] = new_field(level);
        }
        if (fine.absorption.data() != nullptr) {
            const View<Real> absorption = new_field(level);
            fill(level, Average<Real>{fine.voxels, fine.absorption, absorption}, std::array{absorption});
            coarse.absorption = absorption;
        }
        if (fine.faces[0].data() != nullptr) {
            std::array<View<Real>, 3> faces;
            for (int axis = 0; axis < grid(0).dimensions(); ++axis) coarse.faces[axis] = faces[axis] = new_field(level);
            fill(level, AverageFaces<Real>{fine.voxels, fine.faces, faces}, faces, true);
        }
    }

    Totals<0, 3> measure() {
        grid(0).exchange(ghosts(0));
        return grid(0).reduce(MeasureResidual<Real, K>{equations_[0]});
    }

    Restrict<Real, K> restriction(int level) const {
        return {equations_[level], sources_[level + 1], equations_[level + 1].unknown};
    }

    bool takes_one_pass(int level, int halves) {
        const Grid<Real>& on = grid(level);
        const int planes_each = on.whole().length(2) / on.device().threads();
        return !on.device().is_gpu() && on.ranks().size() == 1 && planes_each >= 2 * halves &&
               on.whole().size() > 32768;
    }

    /// On a CPU, a grid beyond the cache takes all half sweeps in one pass, each a plane and a row behind the last, and
    /// then the restriction. A thread's slab narrows by a plane with each, and what is left between the slabs comes
    /// afterwards.
    void smooth_in_one_pass(int level, int halves, bool restricting) {
        const Grid<Real>& on = grid(level);
        const Grid<Real>& coarse = grid(level + 1);
        const Int3 cells = on.layout().cells;
        const int slabs = on.device().threads();
        const auto cut = [&](std::size_t slab) { return cells[2] * static_cast<int>(slab) / slabs; };
        const auto relax = [&](int half, const Box& box) {
            const Relax<Real, K> kernel{equations_[level], half % 2};
            for_each_voxel(Device::cpu(), on.layout(), box.intersection(on.whole()), kernel);
        };
        const auto restrict_to = [&](const Box& box) {
            if (restricting)
                for_each_voxel(Device::cpu(), coarse.layout(), box.intersection(coarse.whole()), restriction(level));
        };
        const auto first_parent = [&](std::size_t slab) { return (cut(slab) + halves + 1) / 2; };
        const int rows = 2 * std::max(4, 8192 / static_cast<int>(sizeof(Real)) / cells[0]);  // a band fits the cache
        parallel_for(on.device(), slabs, [&](std::size_t slab) {
            for (int band = 0; band < cells[1] + halves; band += rows) {
                for (int z = cut(slab); z < cut(slab + 1); ++z) {
                    for (int half = 0; half < halves && z - half >= cut(slab) + half; ++half) {
                        relax(half, {{0, band - half, z - half}, {cells[0], band + rows - half, z - half + 1}});
                    }
                    if (const int parent = (z - halves) / 2; z % 2 == 1 && parent >= first_parent(slab)) {
                        restrict_to(
                            {{0, (band - halves) / 2, parent}, {cells[0], (band + rows - halves) / 2, parent + 1}});
                    }
                }
            }
        });
        parallel_for(on.device(), slabs + 1, [&](std::size_t slab) {
            for (int half = 1; half < halves; ++half) {
                relax(half, {{0, 0, cut(slab) - half}, {cells[0], cells[1], cut(slab) + half}});
            }
        });
        parallel_for(on.device(), slabs + 1, [&](std::size_t slab) {
            const int first = slab == 0 ? 0 : std::max((cut(slab) - halves) / 2, first_parent(slab - 1));
            restrict_to({{0, 0, first}, {cells[0], cells[1], first_parent(slab)}});
        });
    }

    void smooth(int level, int halves, bool then_restrict = false) {
        if (takes_one_pass(level, halves)) return smooth_in_one_pass(level, halves, then_restrict);
        for (int half = 0; half < halves; ++half) {
            grid(level).for_each(ghosts(level), Relax<Real, K>{equations_[level], half % 2});
        }
        if (then_restrict) restrict_from(level);
    }

    void restrict_from(int level) {
        grid(level).exchange(ghosts(level));
        if (owner_.coarser_[level].gather) {  // the kernel clears only this rank's part
            for (int k = 0; k < K; ++k) corrections_[level + 1][k].buffer().zero();
        }
        fill(level + 1, restriction(level), sources_[level + 1]);
    }

    void correct(int level) {
        grid(level).for_each(
            Correct<Real, K>{grid(level + 1).layout(), equations_[level + 1].unknown, equations_[level].unknown});
    }

    bool cycle_in_one_launch(int level) {
        using Small = SmallCycle<Real, K>;
        if (!grid(level).device().is_gpu() || grid(level).ranks().size() > 1 ||
            grid(level).whole().size() > Small::most_voxels || last_ - level >= Small::most_levels) {
            return false;
        }
        Small small{{}, {}, last_ - level + 1};
        std::copy_n(&equations_[level], small.count, small.levels.begin());
        std::copy_n(&sources_[level], small.count, small.sources.begin());
        if constexpr (cuda::built) cuda::run_in_one_block(small);
        return true;
    }

    void cycle(int level) {
        if (level == last_) return smooth(level, 1);
        const bool light = level == 0 && light_;
        if (!light && cycle_in_one_launch(level)) return;
        smooth(level, light ? 2 : 2 * sweeps, true);
        cycle(level + 1);
        correct(level);
        smooth(level, light ? 2 : 2 * sweeps);
    }

    void full_cycle(int level) {
        if (level < last_) {
            restrict_from(level);
            full_cycle(level + 1);
            correct(level);
        }
        cycle(level);
    }

    Multigrid& owner_;
    int last_;
    bool light_ = false;
    std::vector<Equations<Real, K>> equations_;
    std::vector<std::array<View<Real>, K>> sources_;
    std::vector<std::array<GridField<Real>, K>> corrections_;
    std::vector<GridField<Real>> fields_;
};

template <class Real> Multigrid<Real>::Multigrid(Grid<Real>& grid) : finest_(&grid) {
    constexpr std::size_t worth_sharing = 32768;  // voxels
    for (const Grid<Real>* fine = finest_; fine->whole().size() > 1; fine = &coarser_.back().grid) {
        const Communicator& ranks = fine->ranks();
        const Partition boxes = fine->partition().halved();
        const bool gathers = ranks.size() > 1 && (!boxes.can_halve() || Box{{}, boxes.cells()}.size() <= worth_sharing);
        Level level{fine->coarser(gathers), boxes.box(ranks.rank()), {}};
        if (gathers) level.gather = gathering(level.grid, boxes, ranks);
        coarser_.push_back(std::move(level));
    }
}

template <class Real> Convergence Multigrid<Real>::solve(const ScalarProblem<Real>& problem, const Stopping& stopping) {
    Equations<Real, 1> equations{};
    equations.unknown = {problem.unknown};
    equations.source = {problem.source};
    equations.faces = problem.faces;
    equations.absorption = problem.absorption;
    equations.wall_value = Real(problem.wall_value);
    return Solve<1>(*this, equations, problem.conductivity, problem.fixed).run(stopping);
}

template <class Real> Convergence Multigrid<Real>::solve(const PhaseProblem<Real>& problem, const Stopping& stopping) {
    Equations<Real, 2> equations{};
    equations.unknown = {problem.change, problem.potential};
    equations.source[1] = problem.source;
    equations.faces = problem.mobility;
    equations.stabilizer = Real(problem.stabilizer);
    equations.stiffness = Real(problem.stiffness);
    return Solve<2>(*this, equations, {1, 1, 1}, {}).run(stopping);
}

template class Multigrid<float>;
template class Multigrid<double>;

}  // namespace vivace

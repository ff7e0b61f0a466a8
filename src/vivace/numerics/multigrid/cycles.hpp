#pragma once

#include "vivace/numerics/multigrid/kernels.hpp"
#include "vivace/numerics/multigrid/levels.hpp"
#include "vivace/numerics/multigrid/pass.hpp"

namespace vivace::multigrid {

/// One problem on every level, and the order in which cycles visit them.
template <int K> class Cycles {
    using Fields = std::array<View<float>, K>;

public:
    Cycles(Levels& grids, const Equations<float, K>& finest, const Medium& medium)
        : grids_(grids), last_(grids.last()), levels_(last_ + 1) {
        // A little over-relaxation saves cycles. The last level is one voxel, which one plain step solves.
        const std::array overrelaxation{1.0F, 1.05F, 1.1F};
        for (int level = 0; level <= last_; ++level) {
            equations(level) = level == 0 ? finest : coarsened(level);
            equations(level).overrelaxation = level < last_ ? overrelaxation.at(grid(0).dimensions() - 1) : 1;
            medium.place(equations(level), grid(level));
        }
    }

    /// The finest level has a new source, and its unknown starts from zero.
    void restart() { levels_[0].is_zero = true, levels_[0].has_source_ghosts = false; }

    void run(int count, bool full_start, bool light) {
        for (int i = 0; i < count; ++i) i == 0 && full_start ? full_cycle(0) : cycle(0, false, light);
    }

private:
    struct State {
        Equations<float, K> equations;
        Fields source;         ///< of a coarse level
        Fields spare;          ///< where the next wavefront writes; it then trades places with the unknown
        bool is_zero = false;  ///< the unknown, whatever its fields hold
        bool has_coefficient_ghosts = false, has_source_ghosts = false, awaits_ghosts = false;
    };

    /// Ghosts are no part of a field's value.
    static View<float> ghosts_of(View<const float> field) { return View<float>(const_cast<float*>(field.data())); }
    static std::vector<View<float>> list(const Fields& fields) { return {fields.begin(), fields.end()}; }

    Grid<float>& grid(int level) { return grids_.grid(level); }
    Equations<float, K>& equations(int level) { return levels_[level].equations; }
    Grid<float>::Ghosts ghosts(int level) { return {list(equations(level).unknown)}; }
    View<float> new_field(int level) { return fields_.emplace_back(grid(level).scratch()); }

    /// Runs a kernel that fills this rank's part of a level from the one above.
    template <class Kernel> void fill(int level, const Kernel& kernel, bool faces = false) {
        const Levels::Coarse& coarse = grids_.coarse(level);
        const Box box = faces ? coarse.grid.with_high_faces(coarse.filled) : coarse.filled;
        for_each_voxel(coarse.grid.device(), coarse.grid.layout(), box, kernel);
    }

    void gather(int level, const std::vector<View<float>>& fields) {
        std::optional<BoxExchange<float>>& parts = grids_.coarse(level).gather;
        if (!parts || fields.empty()) return;
        parts->begin(fields);
        parts->end();
    }

    Equations<float, K> coarsened(int level) {
        const Equations<float, K>& fine = equations(level - 1);
        Equations<float, K> coarse = fine;
        coarse.wall_value = 0;
        for (int k = 0; k < K; ++k) {
            coarse.unknown[k] = new_field(level);
            coarse.source[k] = levels_[level].source[k] = new_field(level);
        }
        std::vector<View<float>> made;
        if (fine.absorption.data() != nullptr) {
            coarse.absorption = made.emplace_back(new_field(level));
            fill(level, Average<float>{fine.voxels, fine.absorption, made.back()});
        }
        if (fine.faces[0].data() != nullptr) {
            std::array<View<float>, 3> faces;
            for (int axis = 0; axis < grid(0).dimensions(); ++axis) {
                coarse.faces[axis] = faces[axis] = made.emplace_back(new_field(level));
            }
            fill(level, AverageFaces<float>{fine.voxels, fine.faces, faces}, true);
        }
        gather(level, made);
        return coarse;
    }

    void begin_correction(int level) {
        State& state = levels_[level];
        gather(level, list(state.source));
        state.is_zero = true;
        state.has_source_ghosts = false;
    }

    /// For the kernels that work in place.
    void write_zeros(int level) {
        if (!std::exchange(levels_[level].is_zero, false)) return;
        grid(level).for_each(Clear<float, K>{equations(level).unknown});
    }

    void restrict_from(int level) {
        const Equations<float, K>& fine = equations(level);
        const Fields& sources = levels_[level + 1].source;
        if (levels_[level].is_zero) {
            for (int k = 0; k < K; ++k) fill(level + 1, Average<float>{fine.voxels, fine.source[k], sources[k]});
        } else {
            grid(level).exchange(ghosts(level));
            fill(level + 1, Restrict<float, K>{fine, sources, equations(level + 1).unknown});
        }
        begin_correction(level + 1);
    }

    void correct(int level) {
        write_zeros(level);
        grid(level).for_each(
            Correct<float, K>{grid(level + 1).layout(), equations(level + 1).unknown, equations(level).unknown});
    }

    void wavefront(int level, int halves, bool corrects, bool restricts) {
        State& state = levels_[level];
        for (View<float>& spare : state.spare) {
            if (spare.data() == nullptr) spare = new_field(level);
        }
        Pass<K> pass{state.equations, state.spare, halves, grid(level + 1).layout(), {}, {}};
        if (std::exchange(state.is_zero, false)) pass.equations.unknown = {};
        if (corrects) pass.correction = equations(level + 1).unknown;
        if (restricts) pass.coarse_source = levels_[level + 1].source;

        // A level's first pass is its deepest.
        std::vector<View<float>> wanted = list(pass.equations.unknown);
        if (!std::exchange(state.has_source_ghosts, true)) {
            for (const View<const float> source : pass.equations.source) wanted.push_back(ghosts_of(source));
        }
        if (!std::exchange(state.has_coefficient_ghosts, true)) {
            for (const View<const float> face : pass.equations.faces) wanted.push_back(ghosts_of(face));
            wanted.push_back(ghosts_of(pass.equations.absorption));
        }
        if (!std::exchange(state.awaits_ghosts, false)) grid(level).begin_exchange({wanted, pass.stages()});
        if (corrects) grid(level + 1).begin_exchange({list(pass.correction), (pass.stages() + 1) / 2});
        grid(level).end_exchange(pass.stages());
        if (corrects) grid(level + 1).end_exchange((pass.stages() + 1) / 2);

        run_wavefront(grid(level).device(), grid(level).own(), pass);
        std::swap(state.equations.unknown, state.spare);
        if (!restricts) return;
        // The ghosts for the way up travel while the coarser levels work.
        grid(level).begin_exchange({list(state.equations.unknown), halves});
        state.awaits_ghosts = true;
        begin_correction(level + 1);
    }

    /// Adds the coarser level's correction if it `corrects`, smooths, and hands the residual down if it `restricts`.
    void smooth(int level, int halves, bool corrects, bool restricts) {
        const Grid<float>& on = grid(level);
        constexpr std::size_t too_small = 64;  // voxels, for a wavefront's rim to pay
        if (on.dimensions() == 3 && level < last_ && on.whole().size() > too_small) {
            return wavefront(level, halves, corrects, restricts);
        }
        corrects ? correct(level) : write_zeros(level);
        for (int half = 0; half < halves; ++half) {
            grid(level).for_each(ghosts(level), Relax<float, K>{equations(level), half % 2});
        }
        if (restricts) restrict_from(level);
    }

    bool cycle_in_one_launch(int level) {
        using Small = SmallCycle<float, K>;
        if (!grid(level).device().is_gpu() || grid(level).ranks().size() > 1 ||
            grid(level).whole().size() > Small::most_voxels || last_ - level >= Small::most_levels) {
            return false;
        }
        Small small{{}, {}, last_ - level + 1, std::exchange(levels_[level].is_zero, false)};
        for (int i = 0; i < small.count; ++i) {
            small.levels[i] = equations(level + i);
            small.sources[i] = levels_[level + i].source;
        }
        if constexpr (cuda::built) cuda::run_in_one_block(small);
        return true;
    }

    /// It makes an even number of wavefronts on each level, so the unknown ends where it began.
    void cycle(int level, bool corrects = false, bool light = false) {
        if (level == last_) return smooth(level, 1, false, false);
        if (!light && !corrects && cycle_in_one_launch(level)) return;
        smooth(level, light ? 2 : 2 * sweeps, corrects, true);
        cycle(level + 1);
        smooth(level, light ? 2 : 2 * sweeps, true, false);
    }

    void full_cycle(int level) {
        if (level < last_) {
            restrict_from(level);
            full_cycle(level + 1);
        }
        cycle(level, true);
    }

    Levels& grids_;
    int last_;
    std::vector<State> levels_;
    std::vector<GridField<float>> fields_;
};

}  // namespace vivace::multigrid

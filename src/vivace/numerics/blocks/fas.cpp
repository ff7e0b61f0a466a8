#include "vivace/numerics/blocks/fas.hpp"

#include "vivace/numerics/blocks/fas_kernels.hpp"

namespace vivace {

/// One problem, on every level.
template <class Real> template <int K> class Fas<Real>::Solve {
public:
    using Problem = std::conditional_t<K == 1, ScalarProblem<Real>, PhaseProblem<Real>>;

    /// `source` is that of the last equation.
    Solve(Fas& owner, const Problem& problem, const fas::Operator<Real, K>& left)
        : grid_(owner.grid_), base_(owner.base_), on_base_(problem), left_(left) {
        for (int k = 0; k < K; ++k) {
            source_[k] = kept(k == K - 1 ? grid_.copy_of(problem.source) : grid_.zeros());
            residual_[k] = kept(grid_.scratch());
            before_[k] = kept(grid_.scratch());
        }
        if (left.absorption.data() != nullptr) {
            const View<Real> absorption = kept(grid_.copy_of(left.absorption));
            grid_.average_down(Bundle<Real>::only(absorption));
            left_.absorption = absorption;
        }
        if (!base_) return;
        std::array<View<const Real>, 3> faces;
        for (int axis = 0; axis < 3; ++axis) faces[axis] = to_base(left.faces[axis], base_->faces_in[axis]);
        if constexpr (K == 1) {
            on_base_.faces = faces;
            on_base_.absorption = to_base(left_.absorption, base_->in);
            on_base_.wall_value = 0;
        } else {
            on_base_.mobility = faces;
        }
    }

    Convergence run(const Stopping& stopping) {
        Convergence result;
        const auto next_cycle = [&] { cycle(grid_.finest(), stopping.light ? 1 : 2), ++result.cycles; };
        if (!stopping.tolerance) {
            while (result.cycles < stopping.cycles) next_cycle();
            return result;
        }
        const double nothing = sizeof(Real) == 4 ? 1e-12 : 1e-30;
        const Totals<0, 3> first = measure();
        const double scale = std::max({first.high(0), first.high(1), nothing});
        do {
            next_cycle();
            const Totals<0, 3> now = measure();
            const double rounding = 8 * std::numeric_limits<Real>::epsilon() * now.high(2);
            result.residual = now.high(0) / scale;
            result.failed = !(now.high(0) < std::max({*stopping.tolerance * scale, rounding, nothing}));
        } while (result.failed && std::isfinite(result.residual) && result.cycles < stopping.cycles);
        return result;
    }

private:
    using Fields = fas::Fields<Real, K>;

    View<Real> kept(GridField<Real> field) { return fields_.emplace_back(std::move(field)); }
    const BlockMesh::LevelRoutes& routes(int level) const { return grid_.routes().levels[level]; }
    Bundle<Real> unknown() const { return Bundle<Real>::of(left_.unknown); }
    void fill_ghosts(int level) const { grid_.fill(routes(level).sides, unknown(), Ghosts<Real>::sloped); }

    View<Real> to_base(View<const Real> field, const Route& route) {
        if (field.data() == nullptr) return {};
        const View<Real> copy = kept(base_->grid.scratch());
        route.run(CopyRule<Real>{Bundle<const Real>::only(field)}, Bundle<Real>::only(copy));
        return copy;
    }

    Totals<0, 3> measure() const {
        grid_.exchange({{left_.unknown.begin(), left_.unknown.end()}});
        return grid_.reduce(fas::Measure<Real, K>{left_, source_});
    }

    void smooth(int level, int sweeps) const {
        const Real overrelaxation = 1 + Real(0.05) * Real(grid_.dimensions() - 1);
        for (int half = 0; half < 2 * sweeps; ++half) {
            fill_ghosts(level);
            for_each_block(grid_.device(), grid_.own(level), BlockPart::all,
                           fas::Smooth<Real, K>{left_, source_, overrelaxation, half % 2});
        }
    }

    void add_left_side(int level, BlockPart part, Real sign, const Fields& to) const {
        fill_ghosts(level);
        for_each_block(grid_.device(), grid_.own(level), part, fas::AddLeftSide<Real, K>{left_, sign, source_, to});
    }

    void correct_on_base() {
        Grid<Real>& base = base_->grid;
        std::array<GridField<Real>, K> residual;
        std::array<GridField<Real>, K> correction;
        for (int k = 0; k < K; ++k) residual[k] = base.scratch(), correction[k] = base.zeros();
        const auto add = [&](const Bundle<Real>& terms) {
            base_->out.run(CopyRule<Real>{terms}, {unknown().fields, terms.count}, Arrival::add);
        };
        base_->in.run(CopyRule<Real>{Bundle<Real>::of(residual_)}, Bundle<Real>::of(std::span(residual)));
        on_base_.source = residual[K - 1];
        if constexpr (K == 1) {
            on_base_.unknown = correction[0];
        } else {
            const auto stiffness = Real(on_base_.stiffness / square(base.spacing()));
            base.for_each(
                fas::MoveFirstSource<Real>{residual[0], residual[1], correction[0], left_.stabilizer, stiffness});
            add(Bundle<Real>::only(residual[0]));
            on_base_.change = correction[0];
            on_base_.potential = correction[1];
        }
        base_->multigrid.solve(on_base_, {.cycles = 1});
        add(Bundle<Real>::of(std::span(correction)));
    }

    void cycle(int level, int sweeps) {
        if (level > 0) smooth(level, sweeps);
        add_left_side(level, BlockPart::all, -1, residual_);
        if (level == 0) return base_ ? correct_on_base() : void();

        const Route& to_parents = routes(level).to_parents;
        to_parents.run(MeanRule<Real>{unknown()}, unknown());
        to_parents.run(MeanRule<Real>{Bundle<Real>::of(residual_)}, Bundle<Real>::of(source_));
        add_left_side(level - 1, BlockPart::covered, 1, source_);
        for (int k = 0; k < K; ++k) grid_.copy(left_.unknown[k], before_[k], level - 1, level);
        cycle(level - 1, 2);
        routes(level).from_parents.run(fas::CorrectionRule<Real>{unknown(), Bundle<Real>::of(before_)}, unknown(),
                                       Arrival::add);
        smooth(level, sweeps);
    }

    BlockGrid<Real>& grid_;
    std::optional<Base>& base_;
    Problem on_base_;
    fas::Operator<Real, K> left_;
    Fields source_, residual_, before_;
    std::vector<GridField<Real>> fields_;
};

template <class Real>
Fas<Real>::Base::Base(const BlockGrid<Real>& blocks)
    : grid(blocks.device(), serial(), blocks.dimensions(), blocks.tree().whole(0).end, blocks.spacing(0)),
      multigrid(grid) {
    const auto route = [&](bool inward, int faces_along) {
        std::vector<Route::Leg> legs;
        for (const Block& block : blocks.own(0).host) {
            Patch patch{block.layout, grid.layout(), block.box};
            if (!inward) std::swap(patch.from, patch.to);
            if (faces_along >= 0 && patch.box.end[faces_along] == grid.whole().end[faces_along])
                ++patch.box.end[faces_along];
            legs.push_back({0, 0, patch});
        }
        return Route(grid.device(), serial(), legs);
    };
    in = route(true, -1);
    out = route(false, -1);
    for (int axis = 0; axis < grid.dimensions(); ++axis) faces_in[axis] = route(true, axis);
}

template <class Real> Fas<Real>::Fas(BlockGrid<Real>& grid) : grid_(grid) {
    if (grid.ranks().is_root()) base_.emplace(grid);
}

template <class Real> Convergence Fas<Real>::solve(const ScalarProblem<Real>& problem, const Stopping& stopping) {
    fas::Operator<Real, 1> left{grid_.spacings(),   {problem.unknown},        {}, {}, problem.faces,
                                problem.absorption, Real(problem.wall_value), 0,  0};
    for (int axis = 0; axis < 3; ++axis) {
        left.conductivity[axis] = Real(problem.conductivity[axis]);
        for (const int side : {0, 1})
            left.on_wall[axis][side] = problem.fixed[axis][side] ? 2 * left.conductivity[axis] : 0;
    }
    return Solve<1>(*this, problem, left).run(stopping);
}

template <class Real> Convergence Fas<Real>::solve(const PhaseProblem<Real>& problem, const Stopping& stopping) {
    const fas::Operator<Real, 2> left{grid_.spacings(),
                                      {problem.change, problem.potential},
                                      {1, 1, 1},
                                      {},
                                      problem.mobility,
                                      {},
                                      0,
                                      Real(problem.stabilizer),
                                      Real(problem.stiffness)};
    return Solve<2>(*this, problem, left).run(stopping);
}

template class Fas<float>;
template class Fas<double>;

}  // namespace vivace

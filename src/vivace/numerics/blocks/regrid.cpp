#include "vivace/numerics/blocks/regrid.hpp"

namespace vivace {

template <class Real> BlockTree tree_for(const BlockGrid<Real>& grid, View<const Real> steepness, double threshold) {
    constexpr int margin = BlockTree::side / 2;  // voxels of the level that is asked for
    const BlockTree& tree = grid.tree();
    const BlockRange own = grid.own();
    Buffer<Real> found(grid.device(), 8 * own.host.size());
    for_each(grid.device(), found.size(), OctantPeak<Real>{own.device, steepness, found.view()});
    const std::vector<Real> peaks = found.download();

    std::vector<BlockTree::Id> wanted;
    for (std::size_t i = 0; i < peaks.size(); ++i) {
        const Block& block = own.host[i / 8];
        const Box octant = octant_of(block.box, static_cast<int>(i % 8));
        if (octant.size() == 0 || (block.covered >> i % 8 & 1) != 0) continue;
        if (peaks[i] > threshold) {
            const int level = std::min(block.level + 1, tree.finest());
            tree.cover(level, doubled(octant, level - block.level).grown(margin), wanted);
        } else if (peaks[i] > threshold / 4) {
            tree.cover(block.level, octant, wanted);
        } else if (block.level > 0) {
            tree.cover(block.level - 1, halved(octant), wanted);
        }
    }
    return tree.with(all_join(grid.ranks(), tree.with(wanted).ids()));
}

template <class Real>
Regridding<Real>::Regridding(const BlockGrid<Real>& from, BlockGrid<Real>& to) : from_(from), to_(to) {
    const BlockTree& tree = to.tree();
    std::vector<Route::Leg> kept;
    std::vector<std::vector<Route::Leg>> born(tree.finest());
    for (int block = 0; block < tree.size(); ++block) {
        const Box box = tree.box(block);
        if (const int old = from.tree().find(tree.ids()[block]); old >= 0) {
            kept.push_back({from.owner(old), to.owner(block), {from.layout(old), to.layout(block), box}});
        } else {
            const int above = tree.level(block) - 1;
            born[above].push_back(to.leg(tree.touching(above, halved(box)).at(0), block, box));
        }
    }
    kept_ = to.route(kept);
    for (const auto& legs : born) born_.push_back(to.route(legs));
}

template <class Real> void Regridding<Real>::move(const std::vector<GridField<Real>*>& shares) const {
    std::vector<GridField<Real>> old;
    Bundle<Real> moved;
    for (GridField<Real>* field : shares) {
        if (!*field) continue;
        old.push_back(std::exchange(*field, to_.scratch()));
        moved.fields.at(moved.count++) = *field;
    }
    const auto before = Bundle<Real>::of(std::span(old));
    from_.average_down(before);
    kept_.run(CopyRule<Real>{before}, moved);
    for (std::size_t level = 0; level < born_.size(); ++level) {
        to_.fill(to_.routes().levels[level].sides, moved, Ghosts<Real>::bounded);
        born_[level].run(NewBlockRule<Real>{moved}, moved);
    }
}

template BlockTree tree_for(const BlockGrid<float>&, View<const float>, double);
template BlockTree tree_for(const BlockGrid<double>&, View<const double>, double);
template class Regridding<float>;
template class Regridding<double>;

}  // namespace vivace

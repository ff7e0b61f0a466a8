#include "vivace/numerics/multigrid/levels.hpp"

namespace vivace::multigrid {
namespace {

/// Gives every rank what the others hold of `whole`, the faces on the high walls included.
BoxExchange<float> gathering(const Grid<float>& whole, const Partition& boxes, const Communicator& ranks) {
    const auto part = [&](int rank) { return whole.with_wall_faces(boxes.box(rank)); };
    std::vector<BoxExchange<float>::Link> links;
    for (int rank = 0; rank < ranks.size(); ++rank) {
        if (rank != ranks.rank()) links.push_back({rank, part(ranks.rank()), part(rank)});
    }
    return {whole.device(), ranks, whole.layout(), links};
}

}  // namespace

Levels::Levels(Grid<float>& grid) : finest_(&grid) { add_coarser(); }

Levels::Levels(const Grid<double>& grid) : copy_(std::make_unique<Grid<float>>(grid.single())), finest_(copy_.get()) {
    add_coarser();
}

void Levels::add_coarser() {
    constexpr std::size_t worth_sharing = 16384;  // voxels
    for (const Grid<float>* fine = finest_; fine->whole().size() > 1; fine = &coarser_.back().grid) {
        const Communicator& ranks = fine->ranks();
        const Partition boxes = fine->partition().halved();
        const bool gathers = ranks.size() > 1 && (!boxes.can_halve() || Box{{}, boxes.cells()}.size() <= worth_sharing);
        Coarse level{fine->coarser(gathers), boxes.box(ranks.rank()), {}};
        if (gathers) level.gather = gathering(level.grid, boxes, ranks);
        coarser_.push_back(std::move(level));
    }
}

}  // namespace vivace::multigrid

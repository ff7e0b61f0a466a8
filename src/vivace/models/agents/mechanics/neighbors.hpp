#pragma once

#include "vivace/models/agents/mechanics/search.hpp"
#include "vivace/models/agents/state/cells.hpp"

namespace vivace::agents {

/// Owns the lists of neighbor_list.hpp, and what they are made from.
class Neighbors {
public:
    struct Needs {
        RangeRule rule;
        bool traits, affinities;
    };
    Neighbors(Device device, Needs needs)
        : device_(device),
          needs_(needs),
          buckets_(device),
          class_table_(device, SizeClasses::most),
          shortfall_(device, SizeClasses::most) {}

    /// Lays bins over this rank's cells. `all` holds those of every rank's.
    void plan_bins(const CellExtents& own, const CellExtents& all, const Space& space);
    double reach() const { return reach_; }
    double skin() const { return skin_; }

    /// Puts the cells in the order of their bins, which keeps neighbors close in memory, and drops those that are gone.
    /// The bodies must be made anew after it.
    void sort(const TissueView& tissue, Cells& cells);
    /// Makes the bodies and traits of the first `rows` cells, ghosts among them.
    void make_bodies(const TissueView& tissue, std::size_t rows);
    /// Makes the lists, once the ghosts' bodies are current.
    void search(const TissueView& tissue, std::size_t own, std::size_t rows);

    NeighborListView view() const { return {layout(), bodies_.view(), traits_.view(), count_.view(), entries_.view()}; }
    View<Word4> traits() { return traits_.view(); }
    View<Body> bodies() { return bodies_.view(); }
    /// The bodies when the lists were made.
    View<const Body> anchors() const { return anchors_.view(); }
    View<const float> root_affinities() const { return affinities_.view(); }
    /// Room for the forces on the cells. A search borrows it, and leaves zeros if there is no law to fill it.
    std::array<View<float>, 3> forces() { return {work_[0].view(), work_[1].view(), work_[2].view()}; }
    /// The room of most lists.
    int width() const { return classes_[0].width; }

private:
    Bins bins_for(double range, const CellExtents& own, const CellExtents& all, const Space& space) const;
    SizeClasses classes() const;
    ListLayout layout() const { return {width(), class_count_ > 1 ? starts_.view() : View<const std::int32_t>()}; }
    bool widen_lists();
    void make_lists_room(const TissueView& tissue, std::size_t own);
    void fill_bins(const TissueView& tissue, std::size_t rows);
    void fill_lists(const TissueView& tissue, std::size_t own, std::size_t rows);

    Device device_;
    Needs needs_;
    double reach_ = 0, skin_ = 0;
    std::array<SizeClass, SizeClasses::most> classes_{};
    int class_count_ = 1;
    Buckets buckets_;
    Buffer<Body> bodies_, anchors_;
    Buffer<Word4> traits_;
    Buffer<float> affinities_;
    Buffer<std::uint32_t> keys_;
    std::array<Buffer<float>, 4> work_;
    Buffer<std::int32_t> starts_, count_, entries_;
    Buffer<SizeClass> class_table_;
    Buffer<std::uint64_t> shortfall_;
};

}  // namespace vivace::agents

#pragma once

#include "vivace/models/agents/domain/exchange.hpp"
#include "vivace/models/agents/mechanics/neighbors.hpp"
#include "vivace/models/agents/phenotype/division.hpp"
#include "vivace/models/agents/substances/substance.hpp"
#include "vivace/models/agents/tissue/contents.hpp"
#include "vivace/models/agents/tissue/stage.hpp"
#include "vivace/models/agents/tissue/timing.hpp"

namespace vivace::agents {

/// Where every cell has come from and gone to, over all ranks.
struct Ledger {
    std::int64_t placed = 0;  ///< at the start or at a change
    std::int64_t births = 0, apoptoses = 0, necroses = 0, removed = 0, eaten = 0, absorbed = 0;
    std::int64_t cells() const { return placed + births - removed - eaten - absorbed; }
};

/// One replica: its cells and substances, over the ranks of its context. It knows no physics; its stages do.
class Tissue {
public:
    /// It never writes to the context's log, so replicas can run side by side.
    Tissue(const CompiledModel& model, StageList stages, std::uint64_t seed, const Context& context);

    /// Runs each stage once. Returns false, with the step half done but fit to be saved, if it was paused. Collective.
    bool step();

    /// Makes all that follows from the state current: who owns which cell, the ghosts, the lists and the windows.
    /// Collective.
    void refresh();
    /// The same for the mechanics, which pass over cells that have been eaten: those may keep their rows.
    void renew_lists() {
        if (stale_) refresh();
    }

    void save(Archive& archive, const ArchiveSlot& slot);
    /// What save() lists on the ranks that do not hold a replica.
    static void list_absent(const CompiledModel& model, const Columns& columns, Archive& archive,
                            const ArchiveSlot& slot);
    void restore(Archive& archive, const ArchiveSlot& slot, const Contents& stored);

    std::int64_t steps() const { return counts_.step; }
    const CompiledModel& model() const { return model_; }
    const Context& context() const { return context_; }
    Device device() const { return device_; }
    const Ledger& ledger() const { return counts_.ledger; }
    const Timing& timing() const { return timing_; }
    const std::vector<Birth>& lineage() const { return lineage_; }
    const Columns& columns() const { return columns_; }
    const Substance& substance(int index) const { return *substances_[index]; }

    bool step_was_too_large() const { return step_too_large_; }  ///< a step has pushed a cell by over half its radius
    const std::string& shortage() const { return shortage_; }    ///< why step() last returned false

    // What stages work on:

    TissueView view();
    Cells& cells() { return cells_; }
    /// This rank's cells and its ghosts. A ghost's columns are those of the last refresh, unless exchange() renews
    /// them.
    std::size_t rows() const { return cells_.size() + exchange_.ghosts(); }
    bool has_ghosts() const { return ranks_.size() > 1 || model_.space.is_periodic(); }  ///< or may have
    Neighbors& neighbors() { return neighbors_; }
    Exchange& exchange() { return exchange_; }
    std::span<const std::unique_ptr<Substance>> substances() { return substances_; }
    double largest_radius() const { return largest_radius_; }  ///< on any rank, at the last refresh

    bool phenotype_is_due() const { return counts_.step % model_.phenotype_every == 0; }
    bool awaits_divisions() const { return counts_.awaits_divisions != 0; }
    bool needs_refresh() const { return stale_; }
    /// Some rows may be gone, until the next refresh.
    bool needs_sort() const { return must_sort_ || has_gone_; }

    // What they tell the tissue:

    Timer time(Timing::Part part) { return {timing_.seconds[part], cells_}; }
    /// Radii, traits or other columns that neighbors read have changed. All ranks must agree.
    void invalidate_lists() { stale_ = true; }
    /// The substances' arrays may have moved.
    void publish_fields();
    /// Enters what the kernels of all ranks have counted in the ledger. `with_ghosts`, the ghosts' bodies travel in the
    /// same message. Collective.
    void collect_counters(bool with_ghosts);
    /// Tells the other stages of the divisions, and enters them in the ledger and the lineage. Collective.
    void complete_divisions(const Divisions& divisions, const Buffer<Birth>& births);
    /// Ends the step before its divisions, for want of memory. All ranks must agree.
    void pause(std::string shortage) { shortage_ = std::move(shortage); }

private:
    struct Counts {
        std::int64_t step = 0;
        std::int64_t awaits_divisions = 0;  ///< 1 between the phenotype and the divisions of a step
        std::int64_t next_id = 0;           ///< above those of all placed cells
        std::int64_t earlier_steps =
            0;  ///< of the runs that this one started from, whose random numbers must not recur
        Ledger ledger;
    };
    void place(const Group& group);
    void add_stored_cells(Archive& archive, std::size_t count, const Counts& counts, const Contents& stored);
    void apply_change(const Contents& before);
    void rebalance();
    void tidy_rows();
    CellExtents share_cells(CellExtents& own);
    void throw_if_overflowed(const StepCounters& own);
    static void list_counts(Archive& archive, const ArchiveSlot& slot, Counts& counts, std::int64_t& births_kept);

    const CompiledModel& model_;
    std::uint64_t seed_;
    Context context_;
    Device device_;
    const Communicator& ranks_;
    std::vector<std::unique_ptr<Stage>> stages_;

    // The model's tables, on the device.
    Buffer<CellType> types_;
    Buffer<double> base_;
    Buffer<int> column_;
    Buffer<Response> responses_;
    Buffer<Rule> rules_;

    // The state.
    Counts counts_;
    Columns columns_;
    Cells cells_;
    std::vector<std::unique_ptr<Substance>> substances_;
    std::vector<Birth> lineage_;

    // What follows from it.
    DomainDecomposition decomposition_;
    Exchange exchange_;
    Neighbors neighbors_;
    Buffer<FieldView> fields_;
    std::vector<FieldView> published_;
    bool stale_ = true;
    bool must_sort_ = true, has_gone_ = false;
    GrowingList<std::int32_t> gone_{device_};
    std::int64_t unsorted_builds_ = 0, next_balance_ = 0;
    double largest_radius_ = 0;

    Buffer<StepCounters> counters_;
    bool step_too_large_ = false;
    std::string shortage_;
    Timing timing_;
};

}  // namespace vivace::agents

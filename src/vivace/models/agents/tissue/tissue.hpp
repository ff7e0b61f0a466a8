#pragma once

#include "vivace/models/agents/domain/exchange.hpp"
#include "vivace/models/agents/mechanics/neighbors.hpp"
#include "vivace/models/agents/phenotype/phenotype.hpp"
#include "vivace/models/agents/substances/substance.hpp"
#include "vivace/models/agents/tissue/plugins.hpp"

namespace vivace::agents {

/// Where every cell has come from and gone to, over all ranks.
struct Ledger {
    std::int64_t initial = 0, births = 0, apoptoses = 0, necroses = 0, removed = 0, eaten = 0, absorbed = 0;
    std::int64_t cells() const { return initial + births - removed - eaten - absorbed; }
};

/// Wall time on this rank. `waiting` is the vote after each step, which ends when the slowest rank or the GPU is done.
/// The step's halo is in flight meanwhile.
struct Timing {
    enum Part { substances, phenotype, lists, forces, contacts, motion, halo, waiting, parts };
    static constexpr std::array names{"substances",     "phenotype", "neighbor lists",      "forces",
                                      "contact events", "motion",    "halos and migration", "waiting for the slowest"};
    std::array<double, parts> seconds{};
    double cell_steps = 0, list_builds = 0, rebalances = 0;

    void operator+=(const Timing& other) {
        for (int part = 0; part < parts; ++part) seconds[part] += other.seconds[part];
        cell_steps += other.cell_steps, list_builds += other.list_builds, rebalances += other.rebalances;
    }
};

/// Where a tissue lies in an archive. A lone tissue is spread over the ranks, and its rows go by the cells' ids. One of
/// several replicas lies whole on some rank, which must be able to ask for all its rows: they are numbered, by id.
struct ArchiveSlot {
    std::string prefix;
    ArchiveSlot(int replica, int replicas) : prefix(replicas > 1 ? "replica " + std::to_string(replica) + "/" : "") {}
    bool is_replica() const { return !prefix.empty(); }
};

/// What an archive holds, for a case that starts from it.
struct Contents {
    std::vector<std::string> types, columns, substances;
    double phenotype_step;
};

/// One replica: its cells and substances, over the ranks of its context. Stepping and refreshing are collective.
class Tissue {
public:
    /// It never writes to the context's log, so replicas can run side by side.
    Tissue(const CompiledModel& model, std::uint64_t seed, const Context& context);

    /// Takes a step of the mechanics, and what is due with it. Returns false, with the step half done but fit to be
    /// saved, if its divisions would exhaust the memory.
    bool step();

    /// Makes all that follows from the state current: who owns which cell, the ghosts, the lists and the windows.
    void refresh();

    void save(Archive& archive, const ArchiveSlot& slot);
    /// What save() lists on the ranks that do not hold a replica.
    static void list_absent(const CompiledModel& model, Archive& archive, const ArchiveSlot& slot);
    void restore(Archive& archive, const ArchiveSlot& slot, const Contents& stored);

    std::int64_t steps() const { return counts_.step; }
    const CompiledModel& model() const { return model_; }
    const Context& context() const { return context_; }
    const Ledger& ledger() const { return counts_.ledger; }
    const Timing& timing() const { return timing_; }
    const std::vector<Birth>& lineage() const { return lineage_; }
    const Substance& substance(int index) const { return *substances_[index]; }
    Cells& cells() { return cells_; }
    TissueView view();

    bool step_was_too_large() const { return step_too_large_; }  ///< a step has pushed a cell by over half its radius
    const std::string& shortage() const { return shortage_; }    ///< why step() last returned false

private:
    struct Counts {
        std::int64_t step = 0;
        std::int64_t awaits_divisions = 0;  ///< 1 between the phenotype and the divisions of a step
        std::int64_t next_id = 0;           ///< above those of all initial cells
        std::int64_t earlier_steps = 0;     ///< of the runs that this one started from, whose draws must not recur
        Ledger ledger;
    };
    class Timer;
    void place_cells();
    void rebalance();
    CellExtents share_cells(CellExtents& own);
    StepCounters collect_counters(bool with_ghosts);
    void publish_fields();
    void run_phenotype();
    bool has_room_for(std::size_t births);
    bool divide();
    void run_forces();
    void run_contacts();
    void run_mechanics();
    static void list_counts(Archive& archive, const ArchiveSlot& slot, Counts& counts, std::int64_t& births_kept);

    const CompiledModel& model_;
    std::uint64_t seed_;
    Context context_;
    Device device_;
    const Communicator& ranks_;

    Buffer<CellType> types_;
    Buffer<double> base_;
    Buffer<int> column_, conserved_;
    Buffer<Response> responses_;
    Buffer<Rule> rules_;
    Plugins plugins_;

    // The state.
    Counts counts_;
    Cells cells_;
    std::vector<std::unique_ptr<Substance>> substances_;
    std::vector<Birth> lineage_;

    DomainDecomposition decomposition_;
    Exchange exchange_;
    Neighbors neighbors_;
    Buffer<FieldView> fields_;
    std::vector<FieldView> published_;
    Buffer<StepCounters> counters_;
    Buffer<std::uint64_t> prey_, eater_;
    GrowingList<std::int32_t> mothers_;
    Buffer<Birth> births_;

    bool stale_ = true;      // the lists
    bool must_sort_ = true;  // some rows may be gone
    std::int64_t unsorted_builds_ = 0, next_balance_ = 0;
    double largest_radius_ = 0, rows_with_room_ = 0;
    bool step_too_large_ = false;
    std::string shortage_;
    Timing timing_;
};

}  // namespace vivace::agents

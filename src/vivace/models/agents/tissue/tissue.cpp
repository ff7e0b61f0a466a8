#include "vivace/models/agents/tissue/tissue.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/agents/mechanics/contacts.hpp"
#include "vivace/models/agents/mechanics/motion.hpp"

namespace vivace::agents {

/// Adds its own lifetime to a part of the timing.
class Tissue::Timer {
public:
    Timer(Tissue& tissue, Timing::Part part) : tissue_(tissue), part_(part) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() noexcept(false) {
        // With few cells, waiting for a GPU would take longer than its work.
        if (std::uncaught_exceptions() == 0 && tissue_.cells_.size() > 100'000) tissue_.device_.synchronize();
        tissue_.timing_.seconds[part_] += watch_.seconds();
    }

private:
    Tissue& tissue_;
    Timing::Part part_;
    Stopwatch watch_;
};

TissueView Tissue::view() {
    return {model_.space,
            {model_.vocabulary.number(), types_.view(), base_.view(), column_.view(), conserved_.view(),
             responses_.view(), rules_.view()},
            cells_.view(),
            fields_.view(),
            counters_.view().data(),
            seed_ + counts_.earlier_steps * 0xD1342543DE82EF95,
            static_cast<std::uint32_t>(counts_.step),
            static_cast<double>(counts_.step) * model_.dt};
}

void Tissue::publish_fields() {
    std::vector<FieldView> views;
    views.reserve(substances_.size());
    for (const auto& substance : substances_) views.push_back(substance->view());
    const auto same = [](const FieldView& a, const FieldView& b) {
        return a.values.data() == b.values.data() && a.layout.first == b.layout.first &&
               a.layout.stride == b.layout.stride;
    };
    if (!std::ranges::equal(views, published_, same)) fields_.upload(published_ = views);
}

void Tissue::rebalance() {
    const Int3& voxels = model_.space.voxels;
    Buffer<std::int64_t> own(device_, voxels[0] + voxels[1] + voxels[2]);
    for_each(device_, cells_.size(), CountLayers{model_.space, cells_.view(), own.view()});
    DomainDecomposition::Histogram histogram(own.size());
    const std::vector<std::int64_t> all = all_join(ranks_, own.download());
    for (std::size_t i = 0; i < all.size(); ++i) histogram[i % histogram.size()] += all[i];
    decomposition_.cut(histogram);
    next_balance_ = counts_.step + 100;  // cuts on voxel faces may be unable to do better
    timing_.rebalances += 1;
}

/// Hands cells to their owners, and surveys this rank's and all ranks'.
CellExtents Tissue::share_cells(CellExtents& own) {
    for (;;) {
        if (ranks_.size() > 1) {
            const Timer timer(*this, Timing::halo);
            must_sort_ = exchange_.migrate(cells_, decomposition_) || must_sort_;
        }
        {
            const Timer timer(*this, Timing::lists);
            own = reduce(device_, cells_.size(), MeasureExtents{view(), model_.range});
        }
        if (ranks_.size() == 1) return own;
        const Timer timer(*this, Timing::halo);
        CellExtents all;
        std::int64_t most = 0;
        for (const CellExtents& extents : all_gather(ranks_, own)) all += extents, most = std::max(most, extents.cells);
        if (5 * most * ranks_.size() <= 6 * all.cells || counts_.step < next_balance_) return all;
        rebalance();
    }
}

void Tissue::refresh() {
    if (!stale_) return;
    const Space& space = model_.space;
    CellExtents own;
    const CellExtents all = share_cells(own);
    if (all.cells != counts_.ledger.cells())
        throw SystemError("the count of cells does not balance at step {}: {} for {}. Please report this.",
                          counts_.step, all.cells, counts_.ledger.cells());
    largest_radius_ = all.radius.high;
    neighbors_.plan_bins(own, all, space);
    for (int axis = 0; axis < space.dimensions && space.is_periodic(); ++axis) {
        if (space.side(axis) > 2 * neighbors_.reach()) continue;
        throw NumericalError(
            "at {:.6g} min the cells reach {:.4g} um, which is half a periodic side. Use a larger domain.", view().time,
            neighbors_.reach());
    }
    if (std::exchange(must_sort_, false) || ++unsorted_builds_ >= 8) {
        const Timer timer(*this, Timing::lists);
        neighbors_.sort(cells_);
        unsorted_builds_ = 0;
    }
    exchange_.drop_ghosts();
    if ((ranks_.size() > 1 || space.is_periodic()) && neighbors_.reach() > 0) {
        const Timer timer(*this, Timing::halo);
        exchange_.make_ghosts(cells_, decomposition_, 1.001 * (neighbors_.reach() + neighbors_.skin()));
    }
    const std::size_t rows = cells_.size() + exchange_.ghosts();
    {
        const Timer timer(*this, Timing::lists);
        neighbors_.make_bodies(view(), rows);
    }
    {
        const Timer timer(*this, Timing::halo);
        exchange_.refresh(neighbors_.bodies(), cells_.size());
    }
    {
        const Timer timer(*this, Timing::lists);
        neighbors_.search(view(), cells_.size(), rows);
        if (model_.contact_events) make_room(prey_, device_, rows), make_room(eater_, device_, rows);
    }
    // A cell strays by half the skin at most, and reads a gradient.
    const int margin = static_cast<int>(neighbors_.skin() / 2 / space.voxel) + 3;
    std::vector<Box> windows;
    for (int rank = 0; rank < ranks_.size() && !substances_.empty(); ++rank)
        windows.push_back(decomposition_.region(rank, margin));
    for (const auto& substance : substances_) substance->set_windows(windows);
    publish_fields();
    stale_ = false;
    timing_.list_builds += 1;
}

/// The counters tells whether the ghosts are still wanted. They mostly are, so `with_ghosts` they travel along with it.
StepCounters Tissue::collect_counters(bool with_ghosts) {
    if (with_ghosts) {
        const Timer timer(*this, Timing::halo);
        exchange_.pack(neighbors_.bodies());
    }
    StepCounters own;
    StepCounters all;
    {
        const Timer timer(*this, Timing::waiting);
        own = counters_.download()[0];
        counters_.zero();
        all = with_ghosts ? exchange_.send_with(own) : all_sum(ranks_, own);
    }
    if (with_ghosts) {
        const Timer timer(*this, Timing::halo);
        exchange_.unpack(neighbors_.bodies() + cells_.size());
    }
    if (all.overflowed > 0) {
        fail_together(ranks_, [&] {
            if (own.overflowed == 0) return;
            const Buffer<std::int32_t> row(device_, std::vector{static_cast<std::int32_t>(own.overflowed_row)});
            const Records cell = cells_.pack(row.view(), 1);
            const Vec3 x{
                {cell.get<double>(0, Records::x), cell.get<double>(0, Records::y), cell.get<double>(0, Records::z)}};
            throw NumericalError(
                "at {:.6g} min the {} of cell {} at {} um overflowed. {}", view().time,
                cell.get<float>(0, Records::radius) < 5000 ? "velocity" : "volume",
                cell.get<std::uint64_t>(0, Records::id), format_point(x),
                "Too many cells may lie at one place, or a step may be too long for the forces and rates.");
        });
    }
    counts_.ledger.apoptoses += all.apoptoses, counts_.ledger.necroses += all.necroses;
    counts_.ledger.removed += all.removed, counts_.ledger.eaten += all.eaten, counts_.ledger.absorbed += all.absorbed;
    must_sort_ = must_sort_ || all.removed + all.eaten + all.absorbed > 0;
    stale_ = stale_ || all.lists_expired + all.eaten + all.absorbed > 0;
    step_too_large_ = step_too_large_ || all.step_too_large > 0;
    return all;
}

void Tissue::run_phenotype() {
    {
        const Timer timer(*this, Timing::phenotype);
        const Phenotype kernel{{view(), neighbors_.view()},
                               model_.dt * model_.phenotype_every,
                               {.transforms = model_.transforms,
                                .rules_first = model_.rules_first,
                                .exponential_chances = model_.exponential_chances,
                                .before_1_14 = model_.before_1_14}};
        plugins_.step(kernel, cells_.size(), cells_.size() + exchange_.ghosts());
        for_each(device_, cells_.size(), kernel);
    }
    counts_.awaits_divisions = collect_counters(false).births > 0 ? 1 : 0;
    stale_ = true;
}

bool Tissue::has_room_for(std::size_t births) {
    const auto rows = static_cast<double>(cells_.size() + exchange_.ghosts() + births);
    shortage_.clear();
    if (rows > rows_with_room_) {
        // Arrays grow one by one and with some to spare, lists widen, and a checkpoint passes through the host.
        const double bytes = model_.bytes_per_cell(neighbors_.width());
        const MemoryNeed need{64 * rows + 96 * static_cast<double>(lineage_.size() + births) + 3e7,
                              bytes * (0.5 * rows + 1.5 * static_cast<double>(births))};
        try {
            require_memory(context_, need, "further growth");
            rows_with_room_ = 1.05 * rows;
        } catch (const InputError& error) {
            shortage_ = error.what();
        }
    }
    if (all_sum(ranks_, shortage_.size()) == 0) return true;
    shortage_ = std::ranges::max(all_gather_text(ranks_, shortage_));
    return false;
}

bool Tissue::divide() {
    const Timer timer(*this, Timing::phenotype);
    const std::size_t parents = cells_.size();
    const std::size_t count = mothers_.fill([&](const Appender<std::int32_t>& mothers) {
        for_each(device_, parents, FindMothers{cells_.view().status, mothers});
    });
    if (!has_room_for(count)) return false;
    cells_.duplicate(mothers_.items().view(), count);
    make_room(births_, device_, count);
    for_each(device_, count,
             Divide{.tissue = view(),
                    .mothers = mothers_.items().view(),
                    .first_daughter = parents,
                    .births = births_.view(),
                    .clears_damage = model_.before_1_14});
    plugins_.divide(view(), mothers_.items().view(), count, parents);
    if (model_.lineage) std::ranges::copy(births_.download(0, count), std::back_inserter(lineage_));
    counts_.ledger.births += all_sum(ranks_, static_cast<std::int64_t>(count));
    must_sort_ = must_sort_ || 16 * count > parents;
    stale_ = true;
    counts_.awaits_divisions = 0;
    return true;
}

void Tissue::run_forces() {
    const Timer timer(*this, Timing::forces);
    ForceConstants constants = model_.forces;
    if (model_.cuts_off) constants.cutoff = static_cast<float>(2 * largest_radius_) * ticks_per_um;
    const auto launch = [&]<class Kernel>(Kernel kernel) {
        kernel = {view(), neighbors_.view(), neighbors_.root_affinities(), constants, neighbors_.forces()};
        for_each(device_, cells_.size(), kernel);
    };
    switch (model_.law) {
        case Law::quadratic:
            return model_.uniform_traits ? launch(Forces<Law::quadratic, true>{})
                                         : launch(Forces<Law::quadratic, false>{});
        case Law::cortex:
            return launch(Forces<Law::cortex, false>{});
        case Law::spring:
            return launch(Forces<Law::spring, false>{});
        case Law::none:
            return;
    }
}

void Tissue::run_contacts() {
    const Contacts contacts{view(), neighbors_.view(), model_.dt, prey_.view(), eater_.view()};
    const auto round = [&](const auto& kernel, std::initializer_list<View<std::uint64_t>> written) {
        {
            const Timer timer(*this, Timing::contacts);
            for_each(device_, cells_.size(), kernel);
        }
        const Timer timer(*this, Timing::halo);
        for (const View<std::uint64_t> column : written) exchange_.refresh(column, cells_.size());
    };
    round(ChooseContacts{contacts}, {contacts.prey, contacts.tissue.cells.target});
    const auto spring = static_cast<float>(model_.law == Law::quadratic ? model_.attack_spring : 0);
    round(ReceiveContacts{contacts, neighbors_.forces(), spring}, {contacts.eater});
    round(ResolveContacts{contacts}, {});
}

void Tissue::run_mechanics() {
    run_forces();
    if (model_.contact_events) run_contacts();
    {
        const Timer timer(*this, Timing::motion);
        const auto max_displacement = static_cast<float>(0.499 * neighbors_.skin()) * ticks_per_um;
        const auto launch = [&]<class Kernel>(Kernel kernel) {
            kernel = {.tissue = view(),
                      .law = model_.law,
                      .dt = model_.dt,
                      .soft_wall = model_.soft_wall,
                      .gradient_floor = model_.gradient_floor,
                      .force = neighbors_.forces(),
                      .bodies = neighbors_.bodies(),
                      .anchors = neighbors_.anchors(),
                      .max_displacement = max_displacement};
            for_each(device_, cells_.size(), kernel);
        };
        model_.passive ? launch(Move<true>{}) : launch(Move<false>{});
    }
    timing_.cell_steps += static_cast<double>(cells_.size());
    collect_counters(!stale_);
}

bool Tissue::step() {
    const bool phenotype_due = counts_.step % model_.phenotype_every == 0;
    // The phenotype step is followed by new lists anyway, and often has no use for them itself.
    if (!phenotype_due || model_.senses_contact || must_sort_ || ranks_.size() > 1) refresh();
    if (counts_.awaits_divisions == 0) {
        if (!substances_.empty()) {
            const Timer timer(*this, Timing::substances);
            for (const auto& substance : substances_) substance->before_cells(view(), cells_.size());
            publish_fields();
        }
        if (phenotype_due) run_phenotype();
    }
    const bool divides = counts_.awaits_divisions != 0;
    if (divides && !divide()) return false;
    // Cells that only move have no use for new lists until the next step.
    if (model_.law != Law::none || model_.contact_events || must_sort_ || divides) refresh();
    run_mechanics();
    if (!substances_.empty()) {
        const Timer timer(*this, Timing::substances);
        for (const auto& substance : substances_) substance->after_cells(view(), cells_.size());
        publish_fields();
    }
    ++counts_.step;
    return true;
}

}  // namespace vivace::agents

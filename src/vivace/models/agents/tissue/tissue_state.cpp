// How a tissue begins: from its case, or from a checkpoint.

#include <nlohmann/json.hpp>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/engine/state/archive.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {
namespace {

/// From a sample of the sites: enough for the first cuts.
DomainDecomposition::Histogram initial_histogram(const CompiledModel& model, std::uint64_t seed, int ranks) {
    const Int3& voxels = model.space.voxels;
    DomainDecomposition::Histogram histogram(voxels[0] + voxels[1] + voxels[2]);
    for (const Group& group : model.groups) {
        const Sites sites = group.on_host();
        const std::uint64_t samples = ranks == 1 ? 0 : std::min<std::uint64_t>(sites.count, 1'000'000);
        for (std::uint64_t k = 0; k < samples; ++k) {
            ListedCell cell{};
            if (!sites.cell_at(sites.sample(k, samples), model.space, seed, cell)) continue;
            for (const int layer : layers_at(model.space, cell.x))
                histogram[layer] += static_cast<std::int64_t>(16 * sites.count / samples);
        }
    }
    return histogram;
}

void list_lineage(Archive& archive, const std::string& table, std::vector<Birth>& lineage,
                  const std::vector<std::uint64_t>& rows) {
    std::vector<std::uint64_t> words(3 * lineage.size());
    if (!words.empty()) memcpy(words.data(), lineage.data(), words.size() * sizeof words[0]);
    archive.table(table, rows);
    archive.array("daughter, mother and step", words, 3);
    lineage.resize(rows.size());
    if (!words.empty()) memcpy(lineage.data(), words.data(), words.size() * sizeof words[0]);
}

/// A rank's share of the numbers below `count`.
std::vector<std::uint64_t> numbers_below(std::int64_t count, const Communicator& ranks = serial()) {
    const std::int64_t first = count * ranks.rank() / ranks.size();
    std::vector<std::uint64_t> numbers(count * (ranks.rank() + 1) / ranks.size() - first);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

/// Numbers that are the same on all of a tissue's ranks, which for a replica are not all of the run's.
void list_numbers(Archive& archive, const ArchiveSlot& slot, const std::vector<std::int64_t*>& numbers) {
    std::vector<std::int64_t> values;
    values.reserve(numbers.size());
    for (const std::int64_t* number : numbers) values.push_back(*number);
    const std::vector<std::uint64_t> rows = numbers_below(std::ssize(numbers));
    if (slot.is_replica()) {
        archive.table(slot.prefix + "counts", rows);
        archive.array("value", values);
    } else {
        Json list = values;
        archive.value("counts", list);
        list.get_to(values);
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) *numbers[i] = values.at(i);
}

}  // namespace

Tissue::Tissue(const CompiledModel& model, std::uint64_t seed, const Context& context)
    : model_(model),
      seed_(seed),
      context_(context),
      device_(context.device),
      ranks_(context.ranks),
      types_(device_, model.types),
      base_(device_, model.base),
      column_(device_, model.column),
      conserved_(device_, model.conserved),
      responses_(device_, model.responses),
      rules_(device_, model.rules),
      plugins_(model, context),
      cells_(device_, model.columns),
      decomposition_(device_, ranks_.size(), model.space, model.decomposition,
                     initial_histogram(model, seed, ranks_.size())),
      exchange_(device_, ranks_, model.space),
      neighbors_(device_, {model.range, model.needs_traits(), model.affinities}),
      fields_(device_, model.substances.size()),
      counters_(device_, 1),
      mothers_(device_) {
    for (int i = 0; i < std::ssize(model.substances); ++i)
        substances_.push_back((model.substances[i].keys.solver == Solver::implicit ? make_implicit : make_substepped)(
            model, i, device_, ranks_));
    place_cells();
}

void Tissue::place_cells() {
    for (const Group& group : model_.groups) {
        const Buffer<ListedCell> listed(device_, group.listed);
        const Buffer<double> values(device_, group.values);
        const Buffer<int> behaviors(device_, group.behaviors);
        Sites sites = group.sites;
        sites.listed = listed.view(), sites.values = values.view(), sites.behaviors = behaviors.view();
        sites.behavior_count = static_cast<int>(group.behaviors.size());
        const std::int64_t count =
            reduce(device_, sites.count, PlaceCells{view(), sites, decomposition_.view(), ranks_.rank(), nullptr});
        Buffer<std::int64_t> next_row(device_, std::vector{static_cast<std::int64_t>(cells_.size())});
        cells_.resize(cells_.size() + count);
        reduce(device_, sites.count,
               PlaceCells{view(), sites, decomposition_.view(), ranks_.rank(), next_row.view().data()});
        counts_.next_id = static_cast<std::int64_t>(sites.first_id + sites.count);
    }
    counts_.ledger.initial = all_sum(ranks_, static_cast<std::int64_t>(cells_.size()));
}

void Tissue::list_absent(const CompiledModel& model, Archive& archive, const ArchiveSlot& slot) {
    list_numbers(archive, slot, {});
    archive.table(slot.prefix + "cells", {});
    Cells(Device::cpu(), model.columns).save(archive, {});
    std::vector<Birth> no_births;
    list_lineage(archive, slot.prefix + "lineage", no_births, {});
    std::vector<double> no_levels;
    for (const CompiledSubstance& substance : model.substances)
        Substance::list(archive, slot.prefix, substance.name, {}, no_levels);
}

void Tissue::list_counts(Archive& archive, const ArchiveSlot& slot, Counts& counts, std::int64_t& births_kept) {
    Ledger& ledger = counts.ledger;
    list_numbers(archive, slot,
                 {&counts.step, &counts.awaits_divisions, &counts.next_id, &counts.earlier_steps, &ledger.initial,
                  &ledger.births, &ledger.apoptoses, &ledger.necroses, &ledger.removed, &ledger.eaten, &ledger.absorbed,
                  &births_kept});
}

void Tissue::save(Archive& archive, const ArchiveSlot& slot) {
    std::int64_t births_kept = model_.lineage ? counts_.ledger.births : 0;
    list_counts(archive, slot, counts_, births_kept);

    std::vector<std::uint64_t> ids = cells_.ids();
    std::vector<std::int32_t> rows;
    rows.reserve(ids.size());
    const std::vector<std::uint32_t> statuses = cells_.statuses();
    for (std::size_t row = 0; row < ids.size(); ++row) {
        if (Status{statuses[row]}.has(Status::gone)) continue;
        ids[rows.size()] = ids[row];
        rows.push_back(static_cast<std::int32_t>(row));
    }
    ids.resize(rows.size());
    std::vector<std::uint64_t> daughters;
    if (slot.is_replica()) {
        const std::vector<std::uint64_t> all = cells_.ids();
        std::ranges::sort(rows, {}, [&](std::int32_t row) { return all[row]; });
        ids = numbers_below(std::ssize(rows));
        std::ranges::sort(lineage_, {}, &Birth::daughter);
        daughters = numbers_below(std::ssize(lineage_));
    } else {
        for (const Birth& birth : lineage_) daughters.push_back(birth.daughter);
    }
    archive.table(slot.prefix + "cells", ids);
    cells_.save(archive, rows);
    list_lineage(archive, slot.prefix + "lineage", lineage_, daughters);
    for (const auto& substance : substances_) substance->state(archive, slot.prefix);
}

void Tissue::restore(Archive& archive, const ArchiveSlot& slot, const Contents& stored) {
    Counts counts;
    std::int64_t births_kept = 0;
    list_counts(archive, slot, counts, births_kept);
    const auto rows_of = [&](const std::string& table, std::int64_t count) {
        return slot.is_replica() ? numbers_below(count, ranks_) : archive.stored_ids(table);
    };
    const std::vector<std::uint64_t> rows = rows_of("cells", counts.ledger.cells());
    const bool resumes = archive.purpose() != Archive::Purpose::start_from;
    const std::size_t first = resumes ? 0 : cells_.size();
    cells_.resize(first + rows.size());
    archive.table(slot.prefix + "cells", rows);
    if (resumes) {
        counts_ = counts;
        cells_.load(archive, 0, stored.columns);
        list_lineage(archive, slot.prefix + "lineage", lineage_, rows_of("lineage", births_kept));
    } else {
        // The case's own cells join the stored ones, and all take their behaviors from this case.
        const auto is_core = [&](const std::string& name) { return cells_.column(name) < Records::core_columns; };
        const auto is_behavior = [&](const std::string& name) {
            return std::ranges::count(model_.columns.behaviors, name) > 0;
        };
        std::vector<std::string> core;
        std::vector<std::string> kept;
        for (const std::string& name : stored.columns) {
            if (!is_behavior(name) || name.starts_with("custom:")) (is_core(name) ? core : kept).push_back(name);
        }
        cells_.load(archive, first, core);
        const double clock_ratio = stored.phenotype_step / (model_.dt * model_.phenotype_every);
        const FitStoredCells fit{.tissue = view(),
                                 .first = first,
                                 .id_shift = static_cast<std::uint64_t>(counts.next_id),
                                 .clock_ratio = clock_ratio};
        if (reduce(device_, cells_.size(), fit) > 0)
            throw InputError("start_from names a run with cells outside this domain. Widen its min and max.");
        cells_.load(archive, first, kept);
        counts_.ledger.initial += counts.ledger.cells();
        counts_.next_id += counts.next_id;
        counts_.earlier_steps = counts.earlier_steps + counts.step + 1;
    }
    for (std::size_t i = 0; i < substances_.size(); ++i) {
        if (std::ranges::count(stored.substances, model_.substances[i].name) > 0)
            substances_[i]->state(archive, slot.prefix);
    }
    stale_ = must_sort_ = true;
    next_balance_ = 0;
}

}  // namespace vivace::agents

// A tissue's state in an archive.

#include <nlohmann/json.hpp>
#include <numeric>

#include "vivace/engine/state/archive.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {
namespace {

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

void Tissue::list_absent(const CompiledModel& model, const Columns& columns, Archive& archive,
                         const ArchiveSlot& slot) {
    list_numbers(archive, slot, {});
    archive.table(slot.prefix + "cells", {});
    Cells(Device::cpu(), columns).save(archive, {});
    std::vector<Birth> no_births;
    list_lineage(archive, slot.prefix + "lineage", no_births, {});
    std::vector<double> no_levels;
    for (const CompiledSubstance& substance : model.substances)
        Substance::list(archive, slot.prefix, substance.name, {}, no_levels);
}

void Tissue::list_counts(Archive& archive, const ArchiveSlot& slot, Counts& counts, std::int64_t& births_kept) {
    Ledger& ledger = counts.ledger;
    list_numbers(
        archive, slot,
        {&counts.step, &counts.awaits_divisions, &counts.next_id, &counts.earlier_steps, &ledger.placed, &ledger.births,
         &ledger.apoptoses, &ledger.necroses, &ledger.removed, &ledger.eaten, &ledger.absorbed, &births_kept});
}

void Tissue::save(Archive& archive, const ArchiveSlot& slot) {
    std::int64_t births_kept = model_.keeps_lineage() ? counts_.ledger.births : 0;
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
    archive.table(slot.prefix + "cells", rows);
    if (archive.purpose() == Archive::Purpose::start_from) {
        add_stored_cells(archive, rows.size(), counts, stored);
    } else {
        counts_ = counts;
        columns_.keep(stored.columns);
        cells_ = Cells(device_, columns_);
        cells_.add_rows(rows.size());
        cells_.load(archive, 0, stored.columns);
        list_lineage(archive, slot.prefix + "lineage", lineage_, rows_of("lineage", births_kept));
    }
    if (archive.purpose() == Archive::Purpose::change) apply_change(stored);
    for (std::size_t i = 0; i < substances_.size(); ++i) {
        if (std::ranges::count(stored.substances, model_.substances[i].name) > 0)
            substances_[i]->state(archive, slot.prefix);
    }
    stale_ = true;
    must_sort_ = true;
    next_balance_ = 0;
}

}  // namespace vivace::agents

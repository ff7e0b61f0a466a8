#include "vivace/models/proliferation/cytometry/acquisition.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "vivace/core/describe_keys.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace::proliferation {
namespace {

/// Forward and side scatter, and time, need no stain.
bool needs_no_stain(const Gate& gate, const FcsDataSet& data) {
    return std::ranges::all_of(gate.channels, [&](const std::string& channel) {
        const std::string name = lowercase(data.channel(channel).name);
        return name.starts_with("fs") || name.starts_with("ss") || name == "time";
    });
}

Tube with_cells(Tube tube) {
    if (!tube.failure.empty()) throw InputError("{}", tube.failure);
    return tube;
}

}  // namespace

bool compare_settings(const Tube& initial, const Tube& tube, Log& log) {
    const auto compare = [&](std::optional<double> first, std::optional<double> later, const char* setting) {
        if (!first || !later || *first == *later) return false;
        log.warn("the label's {} is {:g} in {}, but {:g} in {}, so their levels may not be comparable.", setting,
                 *first, initial.name, *later, tube.name);
        return true;
    };
    compare(initial.gain, tube.gain, "gain ($PnG)");
    return compare(initial.voltage, tube.voltage, "voltage ($PnV)");
}

void Acquisition::declare(Keys& keys) {
    keys.add("channel", channel,
             "The label's channel in FCS files: its name, its stain or its number, in quotes. Or its column in a table "
             "of cells.");
    keys.add("compensate", compensate, "Apply each FCS file's own spillover matrix. Exports may have had it applied.");
    keys.add("data_set", data_set, "Which one to read from FCS files that hold several.").at_least(1);
    keys.add("gate", gates, "Gates for FCS files and tables of cells. Each is nested in the one before it.");
}

Tube Acquisition::read(const std::filesystem::path& file, Log& log) const { return with_cells(read_well(file, log)); }

Tube Acquisition::read_unstained(const std::filesystem::path& file, Log& log) const {
    return with_cells(read_gated(file, true, log));
}

std::vector<Tube> Acquisition::read_initial(const InitialKeys& initial, Log& log) const {
    std::vector<Tube> tubes;
    for (const auto& file : initial.files) {
        tubes.push_back(read(file, log));
        compare_settings(tubes.front(), tubes.back(), log);
    }
    return tubes;
}

Json Acquisition::source(InitialKeys initial) const {
    Acquisition keys = *this;
    return {{"acquisition", resolved(slot_of(keys))}, {"initial", resolved(slot_of(initial))}};
}

Tube Acquisition::read_gated(const std::filesystem::path& file, bool unstained, Log& log) const {
    if (is_fcs(file)) return gated(read_fcs(file, data_set), channel, unstained, log);
    const TextTable table(file);
    const std::string name = file.filename();
    const std::optional<std::size_t> label = label_column(table, channel);
    if (!label) {
        if (!gates.empty() || compensate)
            log.warn("{} is a histogram, so gates and compensation do not apply to it.", name);
        return {.name = name, .cells = read_histogram(table, file)};
    }
    if (compensate) log.warn("{} is a table of cells, which has no matrix to compensate with.", name);
    FcsDataSet data;
    data.file = file.string();
    data.channels.push_back(channel_of(table, *label));
    std::set<std::size_t> columns{*label};
    for (const Gate& gate : gates) {
        for (const std::string& wanted : gate.channels) {
            if (columns.insert(table.column(wanted)).second)
                data.channels.push_back(channel_of(table, table.column(wanted)));
        }
    }
    return gated(std::move(data), "1", unstained, log);
}

Tube Acquisition::gated(FcsDataSet data, const std::string& label, bool unstained, Log& log) const {
    const FcsChannel detected = data.channel(label);
    if (compensate && !data.version.empty()) data.compensate();
    Tube tube{.name = std::filesystem::path(data.file).filename(), .voltage = detected.voltage, .gain = detected.gain};
    for (const std::string& warning : data.warnings) log.warn("{}: {}", tube.name, warning);
    const std::vector<double>& levels = data.channel(label).values;
    std::vector<std::size_t> events(data.events());
    std::iota(events.begin(), events.end(), 0);
    if (const auto dropped = std::erase_if(events, [&](std::size_t i) { return !std::isfinite(levels[i]); }))
        log.warn("{}: {} events are not numbers, and are left out.", tube.name, dropped);
    if (events.empty()) tube.failure = tube.name + " holds no events.";
    for (std::size_t i = 0; i < gates.size() && !events.empty(); ++i) {
        std::vector<std::size_t> kept = events;
        gates[i].apply(data, kept);
        const std::string name = fmt::format("gate[{}] on {}", i, listed(gates[i].channels, "and"));
        if (unstained && 4 * kept.size() < events.size() && !needs_no_stain(gates[i], data)) {
            log.note("{}: {} is skipped, since these cells are unstained", tube.name, name);
            continue;
        }
        if (kept.empty()) {
            tube.failure = fmt::format(
                "{} keeps none of the {} events that reach it in {}. `vivace inspect` shows each channel's values.",
                name, events.size(), tube.name);
        }
        log.note("{}: {} keeps {} of {} events", tube.name, name, kept.size(), events.size());
        events = std::move(kept);
    }
    std::vector<Histogram::Row> rows;
    rows.reserve(events.size());
    double off_scale = 0;
    for (const std::size_t i : events) {
        rows.push_back({levels[i], 1});
        off_scale += detected.is_off_scale(detected.values[i]) ? 1 : 0;
    }
    tube.cells = Histogram(std::move(rows));
    if (off_scale > 0.01 * tube.cells.cells()) {
        log.warn(
            "{}: {:.0f}% of the events are off scale, at the top of the label's range. They are brighter than they "
            "seem, so divisions are miscounted; measure again at a lower voltage.",
            tube.name, 100 * off_scale / tube.cells.cells());
    }
    return tube;
}

void InitialKeys::declare(Keys& keys) {
    keys.add("file", files,
             "An FCS file, a histogram or a table of cells. Several, such as replicate animals, are pooled.")
        .or_single()
        .required();
}

void InitialKeys::check(Problems& problems) const {
    if (files.empty()) problems.add("file", "must name a file.");
}

Histogram pooled(const std::vector<Tube>& tubes) {
    std::vector<Histogram::Row> rows;
    for (const Tube& tube : tubes) rows.insert(rows.end(), tube.cells.rows().begin(), tube.cells.rows().end());
    return Histogram(std::move(rows));
}

}  // namespace vivace::proliferation

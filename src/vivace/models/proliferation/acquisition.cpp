#include "vivace/models/proliferation/acquisition.hpp"

#include <cmath>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/table.hpp"

namespace vivace::proliferation {
namespace {

bool names_counts(const std::string& name) {
    const std::string word = lowercase(name);
    return word.starts_with("count") || word.starts_with("cells") || word.starts_with("events");
}

}  // namespace

void Acquisition::declare(Keys& keys) {
    keys.add("channel", channel, "The label's channel in FCS files: its name, its stain or its number, in quotes.");
    keys.add("compensate", compensate, "Apply each FCS file's own spillover matrix. Exports may have had it applied.");
    keys.add("data_set", data_set, "Which one to read from FCS files that hold several.").at_least(1);
    keys.add("gate", gates, "Gates for FCS files. Each is nested in the one before it.");
}

Histogram Acquisition::read(const std::filesystem::path& file, Log& log) const {
    if (!is_fcs(file)) {
        if (!gates.empty() || compensate)
            log.warn("{} is a histogram, so gates and compensation do not apply to it.", file.filename().string());
        return read_histogram(file);
    }
    FcsDataSet data = read_fcs(file, data_set);
    for (const std::string& warning : data.warnings) log.warn("{}: {}", data.file, warning);
    if (compensate) data.compensate();
    const std::vector<double>& levels = data.channel(channel).values;
    std::vector<std::size_t> events(data.events());
    std::iota(events.begin(), events.end(), 0);
    if (const auto dropped = std::erase_if(events, [&](std::size_t i) { return !std::isfinite(levels[i]); }))
        log.warn("{}: {} events are not numbers, and are left out.", data.file, dropped);
    if (events.empty()) throw InputError("{} holds no events.", data.file);
    for (std::size_t i = 0; i < gates.size(); ++i) {
        const std::size_t before = events.size();
        gates[i].apply(data, events);
        const std::string name = fmt::format("gate[{}] on {}", i, listed(gates[i].channels, "and"));
        if (events.empty()) {
            throw InputError(
                "{} keeps none of the {} events that reach it in {}. `vivace inspect` shows each "
                "channel's values.",
                name, before, data.file);
        }
        log.note("{}: {} keeps {} of {} events", file.filename().string(), name, events.size(), before);
    }
    std::vector<Histogram::Row> rows;
    rows.reserve(events.size());
    for (const std::size_t i : events) rows.push_back({levels[i], 1});
    return Histogram(std::move(rows));
}

void InitialKeys::declare(Keys& keys) {
    keys.add("file", files, "An FCS file or a histogram. Several, such as replicate animals, are pooled.")
        .or_single()
        .required();
}

void InitialKeys::check(Problems& problems) const {
    if (files.empty()) problems.add("file", "must name a file.");
}

Histogram read_histogram(const std::filesystem::path& file) {
    const TextTable table(file);
    if (table.columns() < 2) throw InputError("{} needs two columns: fluorescence and count.", file.string());
    const std::vector<std::string>& names = table.names();
    const std::size_t counts = !names.empty() && names_counts(names[0]) && !names_counts(names[1]) ? 0 : 1;
    if (!names.empty() && parse_number<double>(names[1])) {
        throw InputError("{}: the row above, \"{}\" and \"{}\", is neither a header nor two numbers.", table.where(0),
                         excerpt(names[0]), excerpt(names[1]));
    }
    std::vector<Histogram::Row> rows;
    for (std::size_t i = 0; i < table.rows(); ++i) {
        const auto [level, count] =
            rows.emplace_back(Histogram::Row{table.number(i, 1 - counts), table.number(i, counts)});
        if (count < 0) throw InputError("{}: the count {} is negative.", table.where(i), count);
        if (std::max(count, std::abs(level)) > 1e30)
            throw InputError("{}: a number is absurdly large.", table.where(i));
        std::vector<double> parts;  // notes may follow the count, or cuProCell's counts by population
        for (std::size_t column = 2; column < table.columns(); ++column) {
            const std::string& text = table.text(i, column);
            if (!text.empty() && text.find_first_not_of("0123456789+-.,eE") == std::string::npos)
                parts.push_back(table.number(i, column));
        }
        if (!parts.empty() && std::abs(std::reduce(parts.begin(), parts.end()) - count) > 1e-6 * count) {
            throw InputError(
                "{}: the table has {} columns, but a histogram has two: fluorescence and count. Decimal "
                "commas need another separator than commas.",
                table.where(i), table.columns());
        }
    }
    Histogram histogram(std::move(rows));
    if (histogram.cells() == 0) throw InputError("{} holds no cells: every count is 0.", file.string());
    return histogram;
}

Histogram pooled(const std::vector<Histogram>& parts) {
    std::vector<Histogram::Row> rows;
    for (const Histogram& part : parts) rows.insert(rows.end(), part.rows().begin(), part.rows().end());
    return Histogram(std::move(rows));
}

}  // namespace vivace::proliferation

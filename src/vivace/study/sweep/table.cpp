#include "vivace/study/sweep/table.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <ostream>

namespace vivace {
namespace {

/// With all its digits. One that is not a count has a point or an exponent.
void append_number(std::string& line, double value, bool is_whole) {
    if (!std::isfinite(value)) return;
    std::array<char, 32> digits{};
    const std::string_view text(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
    line += text;
    if (!is_whole && value == std::floor(value) && text.find('e') == std::string_view::npos) line += ".0";
}

}  // namespace

SweepTable::SweepTable(std::span<SweptCase> cases) : statuses(cases[0].results.size()) {
    constexpr std::size_t unknown = -1;
    struct Layout {
        std::shared_ptr<const FlatResults::Names> names;
        std::vector<std::size_t> columns;
    };
    std::vector<Layout> latest(cases.size());
    std::map<std::string, std::size_t> places;
    const auto column_for = [&](const std::string& prefix, const FlatResults::Name& name) {
        const auto [place, is_new] = places.try_emplace(key_path(prefix, name.text), columns.size());
        if (is_new)
            columns.push_back(
                {place->first, true, std::vector(statuses.size(), std::numeric_limits<double>::quiet_NaN())});
        columns[place->second].is_whole &= name.is_whole;
        return place->second;
    };
    for (std::size_t run = 0; run < statuses.size(); ++run) {
        for (std::size_t c = 0; c < cases.size(); ++c) {
            VariantResult& result = cases[c].results[run];
            if (!result.finished()) {
                const Exit so_far = statuses[run].exit;
                if (so_far == Exit::finished || so_far == Exit::stopped) statuses[run] = {result.exit, result.message};
                continue;
            }
            const FlatResults own = std::exchange(result.results, {});
            Layout& layout = latest[c];
            if (layout.names != own.names) layout = {own.names, std::vector(own.values.size(), unknown)};
            for (std::size_t i = 0; i < own.values.size(); ++i) {
                if (!std::isfinite(own.values[i])) continue;
                if (layout.columns[i] == unknown) layout.columns[i] = column_for(cases[c].name, (*own.names)[i]);
                columns[layout.columns[i]].values[run] = own.values[i];
            }
        }
    }
}

const std::vector<double>* SweepTable::find(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &Column::name);
    return found == columns.end() ? nullptr : &found->values;
}

std::vector<std::string> SweepTable::names() const {
    std::vector<std::string> all;
    std::ranges::transform(columns, back_inserter(all), &Column::name);
    return all;
}

void SweepTable::print(const Design& design, bool only_accepted, std::ostream& file) const {
    for (const Design::Factor& factor : design.factors) file << csv_field(factor.key) << ',';
    for (const Column& column : columns) {
        const std::string& name = column.name;
        const bool taken = std::ranges::count(design.factors, name, &Design::Factor::key) > 0 || name == "status" ||
                           name == "error" || (name == "accepted" && !accepted.empty());
        file << csv_field(taken ? "results." + name : name) << ',';
    }
    file << (accepted.empty() ? "" : "accepted,") << "status,error\n";
    std::string line;
    for (std::size_t run = 0; run < statuses.size(); ++run) {
        if (only_accepted && !accepted[run]) continue;
        line.clear();
        for (const Design::Factor& factor : design.factors) {
            const Json& value = factor.values[run];
            if (value.is_number_float()) {
                append_number(line, value, false);
            } else {
                line += value.is_number() ? value.dump() : csv_field(value_text(value));
            }
            line += ',';
        }
        for (const Column& column : columns) {
            append_number(line, column.values[run], column.is_whole);
            line += ',';
        }
        if (!accepted.empty()) line += accepted[run] ? "1," : "0,";
        std::string message = statuses[run].message;
        std::ranges::replace(message, '\n', ' ');
        file << line << statuses[run].word() << ',' << csv_field(message) << '\n';
    }
}

std::string value_text(const Json& value) { return value.is_string() ? value.get<std::string>() : inline_toml(value); }

}  // namespace vivace

#include "inspect_data.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/cytometry/fcs.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::app {
namespace {

constexpr int most_data_sets = 1536;  // the wells of the largest plate

Json with_summary(Json facts, std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) return facts;
    facts["min_median_max"] = {quantile_of(values, 0), quantile_of(values, 0.5), quantile_of(values, 1)};
    facts["sum"] = sum_of(values);
    return facts;
}

Json describe_data_set(const FcsDataSet& data) {
    Json facts{{"kind", "fcs"},
               {"version", data.version},
               {"events", data.events()},
               {"spillover", !data.spillover().empty()},
               {"more_data_sets", data.has_next}};
    if (!data.warnings.empty()) facts["warnings"] = data.warnings;
    for (const FcsChannel& channel : data.channels) {
        Json about = with_summary({{"name", channel.name}}, channel.values);
        if (!channel.stain.empty()) about["stain"] = channel.stain;
        if (channel.voltage) about["voltage"] = *channel.voltage;
        const std::string number = std::to_string(facts["channels"].size() + 1);
        facts["channels"][number] = about;
    }
    return facts;
}

/// The first data set, with the later ones under their numbers.
Json describe_fcs(const std::filesystem::path& file) {
    Json facts = describe_data_set(read_fcs(file));
    bool has_next = facts["more_data_sets"];
    for (int number = 2; has_next; ++number) {
        Json& later = facts["data_sets"][std::to_string(number)];
        try {
            later = describe_data_set(read_fcs(file, number));
        } catch (const InputError& error) {
            later["not_read"] = error.what();
        }
        has_next = later.value("more_data_sets", false) && number < most_data_sets;
    }
    return facts;
}

Json describe_table(const std::filesystem::path& file) {
    const TextTable table(file);
    Json facts{{"kind", "table"}, {"rows", table.rows()}};
    for (std::size_t column = 0; column < table.columns(); ++column) {
        Json about = Json::object();
        if (!table.names().empty()) about["name"] = table.names()[column];
        std::vector<double> values(table.rows());
        try {
            for (std::size_t row = 0; row < table.rows(); ++row) values[row] = table.number(row, column);
            about = with_summary(about, values);
        } catch (const InputError& error) {
            about["not_numeric"] = error.what();
        }
        facts["columns"][std::to_string(column + 1)] = about;
    }
    return facts;
}

}  // namespace

bool is_measurement(const std::filesystem::path& file) {
    const std::string extension = lowercase(file.extension().string());
    return extension == ".csv" || extension == ".tsv" || extension == ".txt" || is_fcs(file);
}

Json describe_measurement(const std::filesystem::path& file) {
    return is_fcs(file) ? describe_fcs(file) : describe_table(file);
}

}  // namespace vivace::app

#include "vivace/catalog/dose_response.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/engine/output/summary.hpp"
#include "vivace/numerics/fitting/least_squares.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace {

HillCurve fit_dose_response(const std::filesystem::path& folder, const Json& sweep, const std::string& response) {
    const Json& swept = sweep.at("values");
    const std::optional<Scale> scale = swept.size() == 1 ? scale_of(swept.front()) : std::nullopt;
    if (!scale)
        throw InputError("the sweep in {} must vary one key, the dose, with a unit for all of its values or for none.",
                         folder.string());
    std::vector<double> doses;
    std::vector<double> responses;
    for (std::size_t run = 0; run < scale->values.size(); ++run) {
        const std::filesystem::path place = folder / run_folder(run);
        if (!has_finished(place) || scale->values[run] < 0) continue;
        const Json numbers = numbers_of(read_summary(place)["results"]);
        if (!numbers.contains(response))
            throw InputError("the runs have no result \"{}\"; {}", response, suggestion(response, keys_of(numbers)));
        doses.push_back(scale->values[run]);
        responses.push_back(numbers[response]);
    }
    std::vector<double> positive = doses;
    std::erase(positive, 0.0);
    if (positive.size() < 4) throw InputError("a dose-response needs four finished runs with a dose above 0.");
    const auto [least, most] = std::ranges::minmax(positive);
    const double highest = std::ranges::max(responses);
    if (highest <= 0) throw InputError("{} is 0 at every dose.", response);

    const std::array ranges{Range{highest / 2, 100 * highest, true}, Range{least / 100, 100 * most, true},
                            Range{0.25, 16, true}};
    const auto curve_at = [&](const CubePoint& p) {
        return HillCurve{ranges[0].at(p[0]), ranges[1].at(p[1]), ranges[2].at(p[2])};
    };
    const auto misses = [&](const CubePoint& point, const CubePoint& /*anchor*/) {
        const HillCurve hill = curve_at(point);
        std::vector<double> residuals(doses.size());
        for (std::size_t i = 0; i < doses.size(); ++i)
            residuals[i] = hill.top / (1 + std::pow(hill.half_max / doses[i], hill.power)) - responses[i];
        return residuals;
    };
    const Minimum best = levenberg_marquardt(misses, {ranges[0].fraction_of(highest), 0.5, ranges[2].fraction_of(1)});
    const HillCurve hill = curve_at(best.point);
    const double explained =
        1 - best.value / (std::pow(moments_of(responses).sd, 2) * static_cast<double>(doses.size() - 1));
    if (!(explained >= 0.8)) {
        throw InputError(
            "a Hill curve explains only {:.0f}% of how {} varies. Use more replicas, and leave out doses at which it "
            "falls again.",
            100 * std::max(explained, 0.0), response);
    }
    if (hill.half_max < least || hill.half_max > most) {
        throw InputError("{} reaches half its height outside the doses from {:g} to {:g}. Sweep {} ones too.", response,
                         least, most, hill.half_max > most ? "higher" : "lower");
    }
    return hill;
}

}  // namespace vivace

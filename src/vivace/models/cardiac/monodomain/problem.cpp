#include "vivace/models/cardiac/monodomain/problem.hpp"

#include <limits>
#include <map>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace::cardiac {

void MonodomainProblem::add_stimulus(const Pulses& pulses, const std::vector<std::int32_t>& unknowns) {
    std::map<std::uint16_t, std::size_t> split;
    for (const std::int32_t unknown : unknowns) {
        const auto [child, is_new] = split.emplace(cell_class[unknown], classes.size());
        if (child->second > std::numeric_limits<std::uint16_t>::max())
            throw InputError("the stimuli and regions overlap in more than 65536 ways.");
        if (is_new) classes.emplace_back(Class(classes[child->first])).stimuli.push_back(stimuli.size());
        cell_class[unknown] = static_cast<std::uint16_t>(child->second);
    }
    stimuli.push_back(pulses);
}

void MonodomainProblem::locate_in(const Discretization& tissue, const LocalRows& rows) {
    ids = tissue.ids();
    std::vector<std::pair<std::int32_t, std::array<float, 3>>> places(rows.size());  // which outlive the tissue
    for (std::size_t row = 0; row < places.size(); ++row) {
        places[row].first = tissue.ids()[rows.unknowns[row]];
        std::ranges::copy(tissue.positions()[rows.unknowns[row]], places[row].second.begin());
    }
    place = [places = std::move(places), kind = tissue.scheme() == Scheme::fv ? "element" : "node"](std::size_t row) {
        const auto& [id, at] = places[row];
        return fmt::format("in {} {}, at {} mm", kind, id, format_point(Vec3{{at[0], at[1], at[2]}}));
    };
}

}  // namespace vivace::cardiac

#include "vivace/models/cardiac/monodomain/problem.hpp"

#include <limits>
#include <map>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace::cardiac {

void MonodomainProblem::add_stimulus(const Pulses& pulses, const std::vector<std::int32_t>& unknowns) {
    if (class_sizes.empty()) {
        class_sizes.resize(classes.size());
        for (const std::uint16_t own : cell_class) ++class_sizes[own];
    }
    for (const std::int32_t unknown : unknowns) --class_sizes[cell_class[unknown]];

    std::map<std::uint16_t, std::size_t> reached;  // what each class becomes: itself, if the stimulus has all of it
    for (const std::int32_t unknown : unknowns) {
        const std::uint16_t own = cell_class[unknown];
        const auto [next, is_new] = reached.emplace(own, class_sizes[own] == 0 ? own : classes.size());
        if (next->second > std::numeric_limits<std::uint16_t>::max())
            throw InputError("the stimuli and regions overlap in more than 65536 ways.");
        if (next->second == classes.size()) classes.emplace_back(Class(classes[own]));
        if (is_new) classes[next->second].stimuli.push_back(stimuli.size());
        cell_class[unknown] = static_cast<std::uint16_t>(next->second);
    }
    class_sizes.resize(classes.size());
    for (const std::int32_t unknown : unknowns) ++class_sizes[cell_class[unknown]];
    stimuli.push_back(pulses);
}

void MonodomainProblem::locate_in(const Discretization& tissue, const LocalRows& rows) {
    ids = tissue.user_ids();
    auto places = tabulate(tissue.device(), rows.size(), [&](std::size_t row) {  // which outlive the tissue
        std::pair<std::int32_t, std::array<float, 3>> own{tissue.user_ids()[rows.unknowns[row]], {}};
        std::ranges::copy(tissue.positions()[rows.unknowns[row]], own.second.begin());
        return own;
    });
    place = [places = std::move(places), kind = tissue.scheme() == Scheme::fv ? "element" : "node"](std::size_t row) {
        const auto& [id, at] = places[row];
        return fmt::format("in {} {}, at {} mm", kind, id, format_point(Vec3{{at[0], at[1], at[2]}}));
    };
}

}  // namespace vivace::cardiac

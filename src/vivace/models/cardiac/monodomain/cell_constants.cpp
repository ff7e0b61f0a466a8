#include "vivace/models/cardiac/monodomain/cell_constants.hpp"

#include "vivace/core/error.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace::cardiac {

template <class Real>
CellConstants<Real> constants_in_rows(const IonicModel& model, const MonodomainProblem& problem,
                                      std::span<const std::uint16_t> class_of_row, Device device) {
    struct Set {
        const MonodomainProblem::Class* of;
        std::optional<std::size_t> row;  ///< whose values of the maps it has
    };
    std::vector<Set> sets;
    std::vector<std::int32_t> set_of_class;
    std::map<std::tuple<WallLayer, std::vector<double>, std::vector<MonodomainProblem::Varied>>, std::size_t> known;
    bool varies = false;
    for (const MonodomainProblem::Class& own : problem.classes) {
        std::size_t set = 0;
        if (*own.cell.model == model) {
            set = known.emplace(std::tuple(own.cell.type, own.cell.parameters, own.varied), sets.size()).first->second;
            if (set == sets.size()) sets.push_back({&own, {}});
            varies = varies || !own.varied.empty();
        }
        set_of_class.push_back(static_cast<std::int32_t>(set));
    }

    // Neighbors with the same values share a set, as in a map that is constant in parts.
    std::vector<std::int32_t> set_of_row(varies ? class_of_row.size() : 0);
    for (std::size_t row = 0; row < set_of_row.size(); ++row) {
        const MonodomainProblem::Class& own = problem.classes[class_of_row[row]];
        set_of_row[row] = set_of_class[class_of_row[row]];
        if (*own.cell.model != model || own.varied.empty() || row >= problem.parameter_maps[0].size()) continue;
        const auto is_as_last = [&](const std::vector<double>& map) { return map[row] == map[*sets.back().row]; };
        if (sets.back().of != &own || !sets.back().row || !std::ranges::all_of(problem.parameter_maps, is_as_last))
            sets.push_back({&own, row});
        set_of_row[row] = static_cast<std::int32_t>(sets.size() - 1);
    }

    const std::size_t count = model.constant_count();
    if (sets.size() * count > std::numeric_limits<std::int32_t>::max())
        throw InputError("the parameters vary in too many places for one rank. Use more ranks.");
    std::vector<Real> values(sets.size() * count);
    const auto derive = [&](std::size_t set) {
        const auto& [own, row] = sets[set];
        std::vector<double> parameters = own->cell.parameters;
        for (const auto& [parameter, map, factor] : own->varied) {
            if (row) parameters[parameter] = factor * problem.parameter_maps[map][*row];
        }
        std::ranges::copy(model.constants(parameters, own->cell.type), &values[set * count]);
    };
    parallel_for(device, sets.size(), derive, 256);
    return {{device, values}, {device, set_of_class}, {device, set_of_row}};
}

template CellConstants<float> constants_in_rows(const IonicModel&, const MonodomainProblem&,
                                                std::span<const std::uint16_t>, Device);
template CellConstants<double> constants_in_rows(const IonicModel&, const MonodomainProblem&,
                                                 std::span<const std::uint16_t>, Device);

}  // namespace vivace::cardiac

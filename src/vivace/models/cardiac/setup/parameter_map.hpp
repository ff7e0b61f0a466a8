#pragma once

#include "vivace/models/cardiac/ionic/cell_keys.hpp"
#include "vivace/models/cardiac/ionic/medication.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/monodomain/problem.hpp"

namespace vivace::cardiac {

/// A [[parameter_map]]: one of the cells' parameters at each node or element of the mesh.
class ParameterMap {
public:
    enum class Meaning { value, factor };

    std::string name;
    std::optional<std::filesystem::path> file;
    std::optional<std::string> column;
    std::vector<double> values;
    Meaning gives = Meaning::value;

    void declare(Keys& keys);
    void check(Problems& problems) const;

    /// Reads the file, and holds the numbers against the models that have the parameter. `key` names this table.
    void load(std::span<const CellKind> cells, const std::string& key, const Context& context, Problems& problems);

    // After load():

    /// How a region's parameter follows the map that has this index; nothing if its model has no such parameter.
    std::optional<MonodomainProblem::Varied> effect_on(CellKeys cell, const Medication& medication,
                                                       std::size_t index) const;
    std::ranges::minmax_result<double> range() const { return std::ranges::minmax(numbers()); }
    /// Where the unknowns are not what the numbers are given at, each has the mean of those around it.
    std::vector<double> at_unknowns(const Discretization& tissue, const std::string& key, Problems& problems) const;

private:
    const std::vector<double>& numbers() const { return read_ ? *read_ : values; }

    std::shared_ptr<const std::vector<double>> read_;
};

}  // namespace vivace::cardiac

#include "vivace/models/cardiac/setup/parameter_map.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"

namespace vivace::cardiac {
namespace {

std::vector<double> read_map(const std::filesystem::path& file, const std::string& heading, bool is_asked_for) {
    const TextTable table(file);
    if (table.columns() > 1 && table.names().empty()) {
        throw InputError(
            "{} has {} columns and no header. Keep the one column of numbers, or name them in a first row.",
            file.string(), table.columns());
    }
    const std::size_t column = table.columns() == 1 && !is_asked_for ? 0 : table.column(heading);
    std::vector<double> numbers(table.rows());
    for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] = table.number(row, column);
    return numbers;
}

}  // namespace

void ParameterMap::declare(Keys& keys) {
    keys.add("name", name, "The parameter. It varies in each region whose cell model has it.").required();
    keys.add("file", file, "A table with a row for each node of the mesh, or for each element, in the mesh's order.");
    keys.add("column", column, "Which of the file's columns, if it has several. By default the one with that name.");
    keys.add("values", values, "Or the numbers themselves.");
    keys.add("gives", gives,
             "The parameter's value, or a factor on the region's. `cell.scale` and drugs act on either.")
        .choices({"value", "factor"});
}

void ParameterMap::check(Problems& problems) const {
    if (file.has_value() == !values.empty()) problems.add("", "needs either a `file` or `values`.");
    if (column && !file) problems.add("column", "is a file's, but there is no `file` beside it.");
}

void ParameterMap::load(std::span<const CellKind> cells, const std::string& key, const Context& context,
                        Problems& problems) {
    if (file) {
        InputCache::Files files{*file};
        read_ = prepare_once(
                    context, {values_of(file), values_of(column), name},
                    [&] { return read_map(*file, column.value_or(name), column.has_value()); }, files)
                    .value;
    }
    const auto lowest = std::ranges::min_element(numbers());
    for (const IonicModel* model : models_of(cells)) {
        const std::string fault = model->find_parameter(name) ? parameter_fault(*model, name, *lowest) : "";
        if (fault.empty()) continue;
        return problems.add(key, "has {} at index {}, but {} {}", *lowest, lowest - numbers().begin(), name, fault);
    }
}

std::optional<MonodomainProblem::Varied> ParameterMap::effect_on(CellKeys cell, const Medication& medication,
                                                                 std::size_t index) const {
    if (gives == Meaning::value) cell.parameters.emplace_back(name, 1);
    const CellKind kind = medication.treated(cell.kind());
    const std::optional<std::size_t> parameter = kind.model->find_parameter(name);
    if (!parameter) return {};
    return MonodomainProblem::Varied{.parameter = *parameter, .map = index, .factor = kind.parameters[*parameter]};
}

std::vector<double> ParameterMap::at_unknowns(const Discretization& tissue, const std::string& key,
                                              Problems& problems) const {
    const Mesh& mesh = tissue.mesh();
    if (numbers().size() != mesh.points.size() && numbers().size() != mesh.elements()) {
        problems.add(key, "has {} numbers, but the mesh has {} nodes and {} elements. Give one for each of either.",
                     numbers().size(), mesh.points.size(), mesh.elements());
        return {};
    }
    const bool volumes = tissue.scheme() == Scheme::fv;
    const bool is_at_unknowns = numbers().size() == (volumes ? mesh.elements() : mesh.points.size());
    return tabulate(tissue.device(), tissue.unknowns(), [&](std::size_t unknown) {
        const std::int32_t id = tissue.ids()[unknown];
        if (is_at_unknowns) return numbers()[id];
        const std::span<const std::int32_t> around = volumes ? mesh.element(id) : tissue.elements_at(id);
        double excess = 0;  // over the first, so that equal numbers keep their bits
        for (const std::int32_t other : around) excess += numbers()[other] - numbers()[around[0]];
        return numbers()[around[0]] + excess / static_cast<double>(around.size());
    });
}

}  // namespace vivace::cardiac

#include "vivace/models/cardiac/monodomain/cell_states.hpp"

#include "vivace/models/cardiac/monodomain/set_by_class.hpp"
#include "vivace/models/cardiac/operator/copy_of.hpp"

namespace vivace::cardiac {

template <class Real>
CellStates<Real>::CellStates(const MonodomainProblem& problem, const Diffusion<Real>& diffusion, std::size_t stride)
    : problem_(problem),
      rows_(diffusion.rows().size()),
      stride_(stride),
      states_(diffusion.device(), model().description().states.size() * stride),
      stimuli_(diffusion.device(), problem.classes.size()) {
    std::vector<Real> constants;
    std::vector<std::int32_t> first_alike;
    std::map<std::pair<WallLayer, std::vector<double>>, std::size_t> first_with;
    for (const MonodomainProblem::Class& own : problem.classes) {
        const std::vector<double> values = own.cell.constants();
        constants.insert(constants.end(), values.begin(), values.end());
        const auto first = first_with.emplace(std::pair(own.cell.type, own.cell.parameters), first_alike.size()).first;
        first_alike.push_back(static_cast<std::int32_t>(first->second));
    }
    const Device device = diffusion.device();
    const auto class_of = [&](std::int32_t unknown) { return problem.cell_class[unknown]; };
    classes_ =
        std::make_shared<Classes>(Classes{.of_row = {device, diffusion.template for_rows<std::uint16_t>(class_of)},
                                          .constants = {device, constants},
                                          .first_alike = {device, first_alike},
                                          .kernel = std::get<CellKernel<Real>>(model().kernels(device))});
    for (std::size_t k = 0; k < state_count(); ++k) {
        std::vector<Real> initial;
        for (const MonodomainProblem::Class& own : problem.classes)
            initial.push_back(static_cast<Real>(own.initial.states[k]));
        const Buffer<Real> of_class(device, initial);
        for_each(
            device, diffusion.rows().padded_size(),
            SetByClass<Real>{.cell_class = cell_class(), .of_class = of_class.view(), .to = states() + k * stride_});
    }
}

template <class Real>
CellStates<Real>::CellStates(const CellStates& other)
    : problem_(other.problem_),
      rows_(other.rows_),
      stride_(other.stride_),
      classes_(other.classes_),
      states_(copy_of(other.states_)),
      stimuli_(copy_of(other.stimuli_)) {}

template <class Real> std::vector<double> CellStates<Real>::download(std::size_t state) const {
    const std::vector<Real> values = states_.download(state * stride_, rows_);
    return {values.begin(), values.end()};
}

template <class Real> std::string CellStates<Real>::blame(std::size_t row) const {
    CellState cell;
    for (std::size_t k = 0; k < state_count(); ++k) cell.states.push_back(states_.download(k * stride_ + row, 1)[0]);
    return model().blame(cell);
}

template <class Real> void CellStates<Real>::lend(std::vector<StateArray>& arrays) const {
    for (std::size_t k = 0; k < state_count(); ++k) {
        const std::string& name = model().description().states[k].name;
        const bool has_base = problem_.classes[0].cell.bases()[k] != 0;
        arrays.push_back(state_array(has_base ? name + ".offset" : name, states_, rows_, k * stride_));
        if (has_base) arrays.push_back(state_array(name + ".base", bases_of(k), rows_));
    }
}

template <class Real> const Buffer<double>& CellStates<Real>::bases_of(std::size_t state) const {
    if (const auto known = lent_bases_.find(state); known != lent_bases_.end()) return known->second;
    std::vector<double> of_row;
    for (const std::uint16_t own : classes_->of_row.download(0, rows_))
        of_row.push_back(problem_.classes[own].cell.bases()[state]);
    return lent_bases_[state] = {states_.device(), of_row};
}

template <class Real> void CellStates<Real>::list(Archive& archive) {
    for (std::size_t k = 0; k < state_count(); ++k)
        archive.array(model().description().states[k].stored_as, states_, k * stride_);
    if (model().description().variants.size() > 1) list_types(archive);
}

/// A state's base may depend on the cell's type, which a new case may change.
template <class Real> void CellStates<Real>::list_types(Archive& archive) {
    std::vector<std::uint8_t> own(rows_);
    std::ranges::transform(classes_->of_row.download(0, rows_), own.begin(), [&](std::uint16_t index) {
        return static_cast<std::uint8_t>(problem_.classes[index].cell.type);
    });
    std::vector<std::uint8_t> stored = own;
    archive.array("type", stored);
    if (archive.purpose() != Archive::Purpose::start_from || stored == own) return;
    const std::vector<CellDescription::Variant>& variants = model().description().variants;
    for (std::size_t k = 0; k < state_count(); ++k) {
        std::vector<Real> offsets = states_.download(k * stride_, rows_);
        for (std::size_t row = 0; row < rows_; ++row) {
            const double shift = variants.at(stored[row]).bases[k] - variants[own[row]].bases[k];
            if (shift != 0) offsets[row] += static_cast<Real>(shift);
        }
        states_.upload(offsets, k * stride_);
    }
}

template class CellStates<float>;
template class CellStates<double>;

}  // namespace vivace::cardiac

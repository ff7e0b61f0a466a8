#include "vivace/models/cardiac/monodomain/cell_states.hpp"

#include <limits>
#include <map>

#include "vivace/models/cardiac/ionic/plugin_step.hpp"
#include "vivace/models/cardiac/ionic/tp06_step.hpp"

namespace vivace::cardiac {

template <class Real>
CellStates<Real>::CellStates(const MonodomainProblem& setup, const Diffusion<Real>& diffusion, std::size_t stride,
                             CellClasses<Real>& kinds)
    : setup_(setup),
      model_(setup.classes.at(0).cell),
      diffusion_(diffusion),
      stride_(stride),
      shared_(kinds),
      states_(diffusion.device(), model_.state_names().size() * stride),
      classes_(diffusion.device(), setup.classes.size() * LazyStep<Real>::class_stride) {
    if (model_.plugin) plugin_ = model_.plugin->on(diffusion.device());
}

template <class Real> std::vector<Real> CellStates<Real>::initialize() {
    std::map<std::vector<double>, std::size_t> sets;  // classes that differ only in their stimuli share one
    std::vector<Real> constants;
    for (const MonodomainProblem::Class& kind : setup_.classes) {
        std::vector<double> row = kind.cell.parameters();
        if (plugin_) {
            const auto [set, is_new] = sets.emplace(kind.cell.plugin->parameters(), sets.size());
            if (is_new) constants.insert(constants.end(), row.begin(), row.end());
            row = {static_cast<double>(set->second)};
        }
        row.resize(LazyStep<Real>::class_stride);
        shared_.classes.insert(shared_.classes.end(), row.begin(), row.end());
    }
    const std::size_t rows = diffusion_.padded_rows();
    shared_.constants = {diffusion_.device(), constants};
    shared_.of_row = {diffusion_.device(), for_rows<std::uint16_t>(diffusion_, rows, [&](std::int32_t unknown) {
                          return setup_.cell_class[unknown];
                      })};
    for (std::size_t k = 0; k < state_count(); ++k) {
        const auto initial = [&](std::int32_t unknown) { return class_of(unknown).initial.states[k]; };
        states_.upload(for_rows<Real>(diffusion_, rows, initial), k * stride_);
    }
    return for_rows<Real>(diffusion_, rows, [&](std::int32_t unknown) { return class_of(unknown).initial.voltage; });
}

template <class Real> void CellStates<Real>::stimulate(std::span<const double> currents) {
    std::vector<Real> table = shared_.classes;
    for (std::size_t kind = 0; kind < currents.size(); ++kind)
        table[(kind + 1) * LazyStep<Real>::class_stride - 1] = static_cast<Real>(currents[kind]);
    classes_.upload(table);
}

template <class Real> void CellStates<Real>::step(LazyStep<Real> lazy, std::size_t first, std::size_t end) {
    if (first == end) return;
    lazy.states = states_.view();
    lazy.cell_class = shared_.of_row.view();
    lazy.classes = classes_.view();
    if (plugin_) {
        const PluginStep<Real> arguments{lazy, shared_.constants.view(), model_.plugin->table().constant_count};
        plugin_->run(PluginStep<Real>::kernel, &arguments, first, end);
    } else if (lazy.method == Method::grl1) {
        for_each(diffusion_.device(), first, end, Step<Real, true>{lazy});
    } else {
        for_each(diffusion_.device(), first, end, Step<Real, false>{lazy});
    }
}

template <class Real> std::vector<double> CellStates<Real>::states_at(std::size_t row) const {
    std::vector<double> states(state_count());
    for (std::size_t k = 0; k < states.size(); ++k) states[k] = states_.download(k * stride_ + row, 1)[0];
    return states;
}

template <class Real> std::vector<float> CellStates<Real>::calcium() const {
    std::vector<float> levels(diffusion_.rows(), std::numeric_limits<float>::quiet_NaN());
    if (const auto state = model_.calcium()) {
        const double base = model_.bases()[*state];
        std::ranges::transform(states_.download(*state * stride_, levels.size()), levels.begin(),
                               [&](Real offset) { return static_cast<float>(base + offset); });
    }
    return levels;
}

template <class Real> void CellStates<Real>::lend_states(std::vector<StateArray>& arrays) const {
    const std::vector<std::string> names = model_.state_names();
    const std::vector<double> bases = model_.bases();
    const std::size_t rows = diffusion_.rows();
    for (std::size_t k = 0; k < names.size(); ++k) {
        arrays.push_back(state_array(names[k] + (bases[k] == 0 ? "" : ".offset"), states_, rows, k * stride_));
        if (bases[k] != 0) arrays.push_back(state_array(names[k] + ".base", bases_of(k), rows));
    }
}

template <class Real> const Buffer<double>& CellStates<Real>::bases_of(std::size_t state) const {
    if (const auto known = lent_bases_.find(state); known != lent_bases_.end()) return known->second;
    std::vector<double> of_class;
    for (const MonodomainProblem::Class& kind : setup_.classes) of_class.push_back(kind.cell.bases()[state]);
    std::vector<double> of_row;
    for (const std::uint16_t kind : shared_.of_row.download(0, diffusion_.rows())) of_row.push_back(of_class[kind]);
    return lent_bases_[state] = {diffusion_.device(), of_row};
}

template <class Real> void CellStates<Real>::list_states(Archive& archive) {
    const std::vector<std::string> names = model_.state_names();
    const std::vector<double> bases = model_.bases();
    for (std::size_t k = 0; k < names.size(); ++k) {
        // With its base in its name, no other model can take a plug-in's state for a different number.
        archive.array(plugin_ ? fmt::format("{} less {}", names[k], bases[k]) : names[k], states_, k * stride_);
    }
}

/// TP06's sodium and potassium are offsets from values that depend on the cell's type, which a new case may change.
template <class Real> void CellStates<Real>::list_types(Archive& archive) {
    if (plugin_) return;
    const std::size_t rows = diffusion_.rows();
    std::vector<std::uint8_t> own(rows);
    std::ranges::transform(shared_.of_row.download(0, rows), own.begin(), [&](std::uint16_t kind) {
        return static_cast<std::uint8_t>(setup_.classes[kind].cell.type);
    });
    std::vector<std::uint8_t> types = own;
    archive.array("type", types);
    if (archive.purpose() != Archive::Purpose::start_from) return;
    std::array<std::vector<double>, 3> bases;
    for (CellKeys cell; const CellKeys::Type type : {CellKeys::Type::endo, CellKeys::Type::mid, CellKeys::Type::epi}) {
        cell.type = type;
        bases.at(static_cast<std::size_t>(type)) = cell.bases();
    }
    for (const tp06::State state : {tp06::na_i, tp06::k_i}) {
        std::vector<Real> offsets = states_.download(state * stride_, rows);
        for (std::size_t row = 0; row < rows; ++row) {
            const auto type = own[row];
            if (type != types[row]) offsets[row] += static_cast<Real>(bases.at(types[row])[state] - bases[type][state]);
        }
        states_.upload(offsets, state * stride_);
    }
}

template class CellStates<float>;
template class CellStates<double>;

}  // namespace vivace::cardiac

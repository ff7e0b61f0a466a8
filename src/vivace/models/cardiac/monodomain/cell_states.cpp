#include "vivace/models/cardiac/monodomain/cell_states.hpp"

#include "vivace/core/error.hpp"
#include "vivace/models/cardiac/monodomain/set_by_class.hpp"
#include "vivace/models/cardiac/operator/copy_of.hpp"

namespace vivace::cardiac {

template <class Real>
auto CellStates<Real>::classify(const MonodomainProblem& problem, const Diffusion<Real>& diffusion) -> Fixed {
    const Device device = diffusion.device();
    const std::vector<std::uint16_t> classes =
        diffusion.template for_rows<std::uint16_t>([&](std::int32_t unknown) { return problem.cell_class[unknown]; });
    Fixed fixed{.models = {}, .model_of_class = {}, .class_of_row = {device, classes}, .model_of_row = {}};
    for (const MonodomainProblem::Class& own : problem.classes) {
        const IonicModel& model = *own.cell.model;
        const auto found =
            std::ranges::find_if(fixed.models, [&](const Model& known) { return known.equations == model; });
        if (found - fixed.models.begin() > std::numeric_limits<std::uint8_t>::max())
            throw InputError("a tissue can have 256 cell models at most.");
        fixed.model_of_class.push_back(static_cast<std::uint8_t>(found - fixed.models.begin()));
        if (found != fixed.models.end()) continue;
        fixed.models.push_back({model, "", constants_in_rows<Real>(model, problem, classes, device),
                                std::get<CellKernel<Real>>(model.kernels(device))});
    }
    if (fixed.models.size() == 1) return fixed;
    for (Model& model : fixed.models) model.prefix = model.equations.description().name + ".";
    std::vector<std::uint8_t> models(classes.size());
    std::ranges::transform(classes, models.begin(), [&](std::uint16_t own) { return fixed.model_of_class[own]; });
    fixed.model_of_row = {device, models};
    return fixed;
}

template <class Real>
CellStates<Real>::CellStates(const MonodomainProblem& problem, const Diffusion<Real>& diffusion, std::size_t stride)
    : problem_(problem),
      rows_(diffusion.rows().size()),
      stride_(stride),
      fixed_(std::make_shared<Fixed>(classify(problem, diffusion))),
      stimuli_(diffusion.device(), problem.classes.size()) {
    const Device device = diffusion.device();
    for (const Model& model : fixed_->models) {
        Buffer<Real>& states = states_.emplace_back(device, model.states().size() * stride);
        for (std::size_t k = 0; k < model.states().size(); ++k) {
            std::vector<Real> initial;
            for (const MonodomainProblem::Class& own : problem.classes) {
                const bool is_own = *own.cell.model == model.equations;
                initial.push_back(static_cast<Real>(
                    (is_own ? own.initial : model.equations.variant(own.cell.type).initial).states[k]));
            }
            const Buffer<Real> of_class(device, initial);
            for_each(device, diffusion.rows().padded_size(),
                     SetByClass<Real>{.cell_class = fixed_->class_of_row.view(),
                                      .of_class = of_class.view(),
                                      .to = states.view() + k * stride_});
        }
    }
}

template <class Real>
CellStates<Real>::CellStates(const CellStates& other)
    : problem_(other.problem_),
      rows_(other.rows_),
      stride_(other.stride_),
      fixed_(other.fixed_),
      stimuli_(copy_of(other.stimuli_)) {
    for (const Buffer<Real>& states : other.states_) states_.push_back(copy_of(states));
}

template <class Real> void CellStates<Real>::advance(LazyStep<Real> step, std::size_t first, std::size_t end) {
    if (first >= end) return;
    step.stimuli = stimuli_.view();
    if (states_.size() > 1) step.model_of_row = fixed_->model_of_row.view();
    for (std::size_t m = 0; m < states_.size(); ++m) {
        const CellConstants<Real>& constants = fixed_->models[m].constants;
        step.model = static_cast<std::int32_t>(m);
        step.cells = {
            .states = states_[m].view(),
            .stride = stride_,
            .cell_class = fixed_->class_of_row.view(),
            .constants = constants.values.view(),
            .set_of_class = constants.set_of_class.view(),
            .set_of_row = constants.set_of_row.size() > 0 ? constants.set_of_row.view() : View<const std::int32_t>()};
        fixed_->models[m].kernel(step, first, end);
    }
}

template <class Real> std::size_t CellStates<Real>::state_count() const {
    std::size_t most = 0;
    for (const Model& model : fixed_->models) most = std::max(most, model.states().size());
    return most;
}

template <class Real> std::vector<double> CellStates<Real>::download(const IonicModel& model, std::size_t state) const {
    const auto found = std::ranges::find_if(fixed_->models, [&](const Model& own) { return own.equations == model; });
    const std::vector<Real> values = states_.at(found - fixed_->models.begin()).download(state * stride_, rows_);
    return {values.begin(), values.end()};
}

template <class Real> std::vector<float> CellStates<Real>::calcium() const {
    std::vector levels(rows_, std::numeric_limits<float>::quiet_NaN());
    const std::vector<std::uint16_t> class_of = classes();
    for (std::size_t m = 0; m < states_.size(); ++m) {
        const std::optional<std::size_t> state = fixed_->models[m].equations.calcium();
        if (!state) continue;
        const std::vector<Real> offsets = states_[m].download(*state * stride_, rows_);
        for (std::size_t row = 0; row < rows_; ++row) {
            if (fixed_->model_of_class[class_of[row]] != m) continue;
            levels[row] = static_cast<float>(problem_.classes[class_of[row]].cell.bases()[*state] + offsets[row]);
        }
    }
    return levels;
}

template <class Real> CellState CellStates<Real>::state_at(std::size_t row) const {
    const std::size_t m = index_at(row);
    CellState cell;
    for (std::size_t k = 0; k < fixed_->models[m].states().size(); ++k)
        cell.states.push_back(states_[m].download(k * stride_ + row, 1)[0]);
    return cell;
}

template <class Real> void CellStates<Real>::lend(std::vector<StateArray>& arrays) const {
    for (std::size_t m = 0; m < states_.size(); ++m) {
        const Model& model = fixed_->models[m];
        for (std::size_t k = 0; k < model.states().size(); ++k) {
            const std::string name = model.prefix + model.states()[k].name;
            const bool has_base = model.equations.description().variants[0].bases[k] != 0;
            arrays.push_back(state_array(has_base ? name + ".offset" : name, states_[m], rows_, k * stride_));
            if (has_base) arrays.push_back(state_array(name + ".base", bases_of(m, k), rows_));
        }
    }
}

template <class Real> const Buffer<double>& CellStates<Real>::bases_of(std::size_t model, std::size_t state) const {
    if (const auto known = lent_bases_.find({model, state}); known != lent_bases_.end()) return known->second;
    std::vector<double> of_row;
    for (const std::uint16_t own : classes())
        of_row.push_back(fixed_->models[model].equations.variant(problem_.classes[own].cell.type).bases[state]);
    return lent_bases_[{model, state}] = {stimuli_.device(), of_row};
}

template <class Real> void CellStates<Real>::list(Archive& archive) {
    for (std::size_t m = 0; m < states_.size(); ++m) {
        const Model& model = fixed_->models[m];
        for (std::size_t k = 0; k < model.states().size(); ++k)
            archive.array(model.prefix + model.states()[k].stored_as, states_[m], k * stride_);
        if (model.equations.description().variants.size() > 1) list_layers(archive, m);
    }
}

/// A state's base may depend on the cell's layer, which a new case may change.
template <class Real> void CellStates<Real>::list_layers(Archive& archive, std::size_t model) {
    std::vector<std::uint8_t> own(rows_);
    std::ranges::transform(classes(), own.begin(), [&](std::uint16_t index) {
        return static_cast<std::uint8_t>(problem_.classes[index].cell.type);
    });
    std::vector<std::uint8_t> stored = own;
    archive.array(fixed_->models[model].prefix + "type", stored);
    if (archive.purpose() != Archive::Purpose::start_from || stored == own) return;
    const IonicModel& equations = fixed_->models[model].equations;
    for (std::size_t k = 0; k < equations.description().states.size(); ++k) {
        const auto base = [&](std::uint8_t layer) { return equations.variant(static_cast<WallLayer>(layer)).bases[k]; };
        std::vector<Real> offsets = states_[model].download(k * stride_, rows_);
        for (std::size_t row = 0; row < rows_; ++row) {
            if (const double shift = base(stored[row]) - base(own[row]); shift != 0)
                offsets[row] += static_cast<Real>(shift);
        }
        states_[model].upload(offsets, k * stride_);
    }
}

template class CellStates<float>;
template class CellStates<double>;

}  // namespace vivace::cardiac

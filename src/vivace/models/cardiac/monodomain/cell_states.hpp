#pragma once

#include <map>

#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/models/cardiac/monodomain/cell_constants.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// The cells in a rank's rows: their states but for the voltage, their classes, and their ionic models' kernels.
///
/// Each model has its states in all rows, and those in the rows of another model stay as they are published. With
/// several models, a state's name begins with its model's and a dot.
template <class Real> class CellStates {
public:
    /// In their initial state. The problem must outlive this and its copies.
    CellStates(const MonodomainProblem& problem, const Diffusion<Real>& diffusion, std::size_t stride);
    CellStates(const CellStates& other);
    CellStates(CellStates&&) noexcept = default;

    /// Sets the current into each class.
    void stimulate(const std::vector<Real>& currents) { stimuli_.upload(currents); }
    /// Completes the step with each model's cells in turn, and runs it.
    void advance(LazyStep<Real> step, std::size_t first, std::size_t end);

    /// Of the model that has most.
    std::size_t state_count() const;
    std::vector<double> download(const IonicModel& model, std::size_t state) const;
    /// In mM; NaN in the rows of a model without it.
    std::vector<float> calcium() const;
    const IonicModel& model_at(std::size_t row) const { return fixed_->models[index_at(row)].equations; }
    /// Without the voltage.
    CellState state_at(std::size_t row) const;
    void lend(std::vector<StateArray>& arrays) const;
    /// Adds its arrays to the current table.
    void list(Archive& archive);

private:
    struct Model {
        const IonicModel& equations;
        std::string prefix;
        CellConstants<Real> constants;
        CellKernel<Real> kernel;
        const std::vector<CellDescription::State>& states() const { return equations.description().states; }
    };
    /// What never changes, and so is shared by copies.
    struct Fixed {
        std::vector<Model> models;
        std::vector<std::uint8_t> model_of_class;
        Buffer<std::uint16_t> class_of_row;
        Buffer<std::uint8_t> model_of_row;  ///< empty if there is one model
    };

    static Fixed classify(const MonodomainProblem& problem, const Diffusion<Real>& diffusion);
    std::vector<std::uint16_t> classes() const { return fixed_->class_of_row.download(0, rows_); }
    std::size_t index_at(std::size_t row) const {
        return fixed_->model_of_class[fixed_->class_of_row.download(row, 1)[0]];
    }
    const Buffer<double>& bases_of(std::size_t model, std::size_t state) const;
    void list_layers(Archive& archive, std::size_t model);

    const MonodomainProblem& problem_;
    std::size_t rows_, stride_;
    std::shared_ptr<const Fixed> fixed_;
    std::vector<Buffer<Real>> states_;  // of each model
    Buffer<Real> stimuli_;
    mutable std::map<std::pair<std::size_t, std::size_t>, Buffer<double>> lent_bases_;  // made when first asked for
};

}  // namespace vivace::cardiac

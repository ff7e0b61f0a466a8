#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "vivace/device/device.hpp"
#include "vivace/engine/plugins/members.hpp"
#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// All that there is to one cell at one time.
struct CellState {
    double voltage = 0;
    std::vector<double> states;  ///< as they are stored: less their bases
};

/// How far a model's steps may be stretched while it keeps the fast path's errors.
struct CellLimits {
    double lazy_time = 0.4;     ///< ms, for which a quiet cell may go unevaluated
    double resting_time = 0.8;  ///< the same at rest
    bool is_single = true;      ///< whether single precision will do
    double tolerance = 0.01;    ///< of the adaptive step; 0 if the model needs the fixed one
    double longest_step = 1;    ///< ms, at which it does not run away, if that is below the default
    std::string caution = {};   ///< a sentence, if the default time step does not suit it
};

/// What the rest of the program knows of a cell model.
struct CellDescription {
    struct State {
        std::string name;  ///< as in the model's CellML file. The one that is spelled like Ca_i is the results' calcium
        std::string unit = "1";  ///< empty if it is not known
        std::string stored_as;   ///< in checkpoints
    };
    struct Conductance {
        std::string name, doc;
    };
    struct Variant {
        CellState initial;  ///< as published; it need not be a steady state
        /// What each state is stored as an offset from, if any is. Single precision loses the change of a large, slow
        /// state.
        std::vector<double> bases = {};
    };

    std::string name;   ///< two models have the same only if they have the same equations
    std::string title;  ///< for messages
    std::vector<std::string> parameters;
    std::vector<double> defaults;           ///< of the parameters
    std::vector<Conductance> conductances;  ///< those parameters for which `cell.scale` gets a key
    std::vector<State> states;              ///< without the voltage
    std::vector<std::string> currents;
    std::vector<Variant> variants;  ///< one, or one for each layer
    bool is_built_in = false;
    bool has_layers = false;
    bool has_every_method = false;        ///< or else only Rush-Larsen
    bool is_adaptive = false;             ///< see cell_equations.hpp, also for
    int gate_count = 0, chain_count = 0;  ///< the order of the states
    CellLimits limits;
};

/// All that a model's lists say of it.
CellDescription declared_cell(const PluginNumbers& parameters, const PluginNumbers& state, const PluginCell& functions);

/// Runs a step on the rows from `first` up to `end`.
template <class Real>
using CellKernel = std::function<void(const LazyStep<Real>& step, std::size_t first, std::size_t end)>;
using CellKernels = std::tuple<CellKernel<float>, CellKernel<double>>;

template <class Real> struct PacedBeats;

/// Takes so many lone cells through their beats.
template <class Real> using PacedKernel = std::function<void(const PacedBeats<Real>& beats, std::size_t count)>;
using PacedKernels = std::tuple<PacedKernel<float>, PacedKernel<double>>;

/// The equations of a cell, built in or a plug-in's. A model never changes, and is shared by all its cells, which each
/// have their own values for its parameters (see CellKind).
class IonicModel {
public:
    IonicModel(CellDescription description, const PluginCell& functions);
    virtual ~IonicModel() = default;

    bool operator==(const IonicModel& other) const { return description_.name == other.description_.name; }
    const CellDescription& description() const { return description_; }
    const CellDescription::Variant& variant(WallLayer layer) const;
    /// Which state is the free calcium in the cytoplasm, in mM.
    std::optional<std::size_t> calcium() const;

    // Which one a case means by a name, and the end of a message about a name that is none of them.
    std::optional<std::size_t> find_parameter(std::string_view name) const;
    std::string no_such_parameter(std::string_view name) const;
    /// Here the voltage is 0, and the states count from 1.
    std::optional<std::size_t> find_state(std::string_view name) const;
    std::string no_such_state(std::string_view name) const;
    std::optional<std::size_t> find_current(std::string_view name) const;
    std::string no_such_current(std::string_view name) const;

    std::size_t constant_count() const { return functions_.constant_count; }
    /// What the kernels read for a cell with these values.
    std::vector<double> constants(std::span<const double> parameters, WallLayer layer) const;
    /// In pA/pF, and positive outward.
    std::vector<double> currents(const CellState& cell, std::span<const double> constants) const;
    /// Which state of a cell that has run away is most to blame, as in "Ca_i is -0.002". Empty if none stands out.
    std::string blame(const CellState& cell) const;

    /// Throws InputError unless the model can run there.
    virtual CellKernels kernels(Device device) const = 0;
    /// The same, for a model that is adaptive.
    virtual PacedKernels paced_kernels(Device device) const = 0;

private:
    CellDescription description_;
    PluginCell functions_;
    std::vector<std::string> state_names_;  // "V" first
};

}  // namespace vivace::cardiac

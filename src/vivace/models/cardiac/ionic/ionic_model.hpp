#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "vivace/device/device.hpp"
#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// The layer of the wall that a cell is from.
enum class CellType { endo, mid, epi };

/// All that there is to one cell at one time.
struct CellState {
    double voltage = 0;
    std::vector<double> states;  ///< as they are stored: less their bases
};

/// What the rest of the program knows of a cell model.
struct CellDescription {
    struct State {
        std::string name;  ///< as in the model's CellML file. The one that is spelled like Ca_i is the results' calcium
        std::string unit = "1";      ///< empty if it is not known
        std::string stored_as = {};  ///< in checkpoints, if not by its name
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

    std::string name;                       ///< two models have the same only if they have the same equations
    std::string title;                      ///< for messages
    std::vector<State> states;              ///< without the voltage
    std::vector<Conductance> conductances;  ///< for each of which `cell.scale` gets a key
    std::vector<Variant> variants;          ///< one, or one for each CellType
    bool has_every_method = false;          ///< or else only Rush-Larsen
    bool is_lazy = false;  ///< whether it is known to keep the fast path's errors when steps are skipped
};

/// Runs a step on the rows from `first` up to `end`.
template <class Real>
using CellKernel = std::function<void(const LazyStep<Real>& step, std::size_t first, std::size_t end)>;
using CellKernels = std::tuple<CellKernel<float>, CellKernel<double>>;

/// The equations of a cell, built in or a plug-in's. A model never changes, and is shared by all its cells, which each
/// have their own values for its parameters (see CellKind).
class IonicModel {
public:
    explicit IonicModel(CellDescription description);
    virtual ~IonicModel() = default;

    const CellDescription& description() const { return description_; }
    bool has_types() const { return description_.variants.size() > 1; }
    const CellDescription::Variant& variant(CellType type) const;
    /// Which state is the free calcium in the cytoplasm, in mM.
    std::optional<std::size_t> calcium() const;

    /// Which parameter a case means by this name.
    virtual std::optional<std::size_t> find_parameter(std::string_view name) const = 0;
    /// The end of a message about a name that is none of them.
    virtual std::string no_such_parameter(std::string_view name) const = 0;

    /// What the kernel reads for a cell with these values.
    virtual std::vector<double> constants(std::span<const double> parameters, CellType type) const = 0;
    /// Throws InputError unless the model can run there.
    virtual CellKernels kernels(Device device) const = 0;

private:
    CellDescription description_;
};

}  // namespace vivace::cardiac

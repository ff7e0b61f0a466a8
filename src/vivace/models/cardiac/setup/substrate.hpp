#pragma once

#include "vivace/core/json.hpp"
#include "vivace/models/cardiac/monodomain/solver.hpp"

namespace vivace::cardiac {

/// A case's tissue, ready for any stimuli: read or generated, with its fibers laid and its velocities tuned.
class Substrate {
public:
    /// What a task will do with it.
    struct Use {
        double dt;
        Thresholds thresholds;
        int kept_beats;
        int copies;                      ///< of the cells' state, on each device
        int parts;                       ///< that the tissue is cut into
        std::string needs_anatomy = {};  ///< what does, if anything of the task's own
    };

    /// Fills in the keys' defaults, and the plan's sizes, memory and inputs. The keys must outlive this.
    Substrate(SubstrateKeys& keys, Use use, const Context& context, Plan& plan, Problems& problems);

    const Discretization& tissue() const { return tissue_.value(); }
    const std::optional<Anatomy>& anatomy() const { return anatomy_; }
    const std::optional<Ecg>& ecg() const { return ecg_; }
    bool is_from_opencarp() const { return is_from_opencarp_; }

    /// Without stimuli. Pre-paces the cells, if the case asks for that.
    MonodomainProblem problem(const Context& context) const;

    /// Frees the mesh and all that follows from it. The ECG's electrodes stay.
    void free_tissue() { tissue_.reset(), anatomy_.reset(), depths_ = std::vector<double>(); }

    /// What every task's results begin with.
    Json results(const Safeguards& safeguards) const;

private:
    Mesh load_mesh(const Context& context, Plan& plan, Problems& problems);
    MemoryNeed memory_need(double elements, int corners) const;
    std::string what_needs_anatomy() const;
    double depth_of(std::size_t unknown) const;
    void tune(const Context& context, Plan& plan, Problems& problems);
    void place_electrodes(Problems& problems);

    SubstrateKeys& keys_;
    Use use_;
    bool is_from_opencarp_ = false;
    std::optional<Anatomy> anatomy_;
    std::vector<double> depths_;  // in the wall, of each node
    std::optional<Discretization> tissue_;
    std::map<std::size_t, Vec3> tuned_;  // diffusivities, by region
    std::optional<Ecg> ecg_;
};

}  // namespace vivace::cardiac

#pragma once

#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/observe/observers.hpp"
#include "vivace/models/cardiac/operator/fibers.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"
#include "vivace/models/cardiac/setup/try_cells.hpp"

namespace vivace::cardiac {

/// A case's tissue, ready for any stimuli: read or generated, with its fibers laid and its velocities tuned.
///
/// Each stage is a shared input, so runs with one cache repeat only the stages whose own inputs differ:
///
///     mesh -> anatomy -> wall coordinates -> fibers -> discretization -> tuned velocities -> lesions -> diffusion
///
/// Where ranks share the tissue, only the root goes through these, and then sends each rank its part.
///
/// Without a cache, the last copy of a substrate frees them all.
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

    /// Fills in the keys' defaults, and the plan's sizes, memory and inputs. The keys must outlive this. Collective.
    Substrate(SubstrateKeys& keys, Use use, const Context& context, Plan& plan, Problems& problems);

    /// Makes scar of these elements, which conduct so far. The velocities stay as they were tuned. For a whole tissue.
    void ablate(std::span<const std::int32_t> elements, const Context& context, Problems& problems);
    /// All that have been.
    const std::vector<std::int32_t>& ablated() const { return ablated_; }

    /// This rank's part, or all of it.
    const Discretization& tissue() const { return *tissue_; }
    /// Null on a rank that has only a part; and such a rank has no anatomy.
    const std::shared_ptr<const Discretization>& whole() const { return whole_.value; }
    /// The root's list of the whole's unknowns, as each rank's tissue() numbers them; -1 for one that it lacks.
    /// Collective.
    std::vector<std::int32_t> located(const std::vector<std::int32_t>& unknowns, const Communicator& ranks) const;
    const std::optional<Anatomy>& anatomy() const { return *anatomy_; }
    const Diffusivities& diffusivities() const { return diffusivities_; }
    bool is_from_opencarp() const { return is_from_opencarp_; }

    /// Shared out over the context's ranks, and on its device. Collective.
    DiffusionOperator diffusion(const Context& context) const;
    /// Without stimuli, for those rows. Pre-paces the cells, if the case asks for that.
    MonodomainProblem problem(const LocalRows& rows, const Context& context) const;
    Observers observers(const LocalRows& rows, const Context& context) const;

    /// About what these take on disk. The first is known where the whole is.
    double mesh_file_bytes() const;
    double checkpoint_bytes() const;
    /// What every task's results begin with.
    Json results(const Safeguards& safeguards) const;

private:
    void prepare_whole(const Context& context, Plan& plan, Problems& problems);
    void tell_other_ranks(const Communicator& ranks, Plan& plan);
    void take_part(const Context& context, Problems& problems);
    TissueLayout layout() const;
    void plan_for(double elements, int corners, const Context& context, Plan& plan, Problems& problems);
    std::string what_needs_anatomy() const;
    SharedInput<Mesh> lay_fibers(const SharedInput<Mesh>& mesh, const Context& context, Problems& problems);
    void discretize(const SharedInput<Mesh>& mesh, const Context& context, Problems& problems);
    void place_electrodes(Problems& problems);
    void tune(const Context& context, Plan& plan, Problems& problems);
    double depth_of(std::size_t unknown) const;

    SubstrateKeys& keys_;
    Use use_;
    bool is_from_opencarp_ = false;
    SharedInput<std::optional<Anatomy>> anatomy_;
    SharedInput<WallCoordinates> wall_;  // only for fibers or layers
    SharedInput<Discretization> whole_, tissue_;
    std::span<const double> depths_;     // of the nodes of tissue()
    std::map<std::size_t, Vec3> tuned_;  // diffusivities, by region
    Diffusivities diffusivities_;
    std::vector<std::int32_t> ablated_;
    std::vector<std::vector<double>> maps_;  // of parameters, at the unknowns
};

/// For so many steps, as far as the keys tell.
bool is_worth_a_gpu(const SubstrateKeys& keys, double steps);

}  // namespace vivace::cardiac

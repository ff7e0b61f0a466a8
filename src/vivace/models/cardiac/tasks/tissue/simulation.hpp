#pragma once

#include <nlohmann/json.hpp>

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/mesh/numbering.hpp"
#include "vivace/models/cardiac/mesh/signature.hpp"
#include "vivace/models/cardiac/mesh/surface.hpp"
#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/observe/probes.hpp"
#include "vivace/models/cardiac/tasks/tissue/pulse_history.hpp"
#include "vivace/models/cardiac/tasks/tissue/setup.hpp"

namespace vivace::cardiac {

/// In a run no rank keeps the mesh: the root stores it in the results folder, and streams the files from there.
class TissueSimulation final : public Simulation {
public:
    /// The keys must outlive this. Collective.
    TissueSimulation(const TissueKeys& keys, const TissueSetup& setup, const Context& context);

    double time() const override { return static_cast<double>(steps()) * keys_.time.step; }
    std::int64_t steps() const override { return solver_->steps(); }
    void advance(double until) override;
    Row observe() override;
    std::vector<Field> fields(const std::vector<std::string>& names) override;
    Geometry geometry() const override { return mesh_; }
    std::vector<StateArray> arrays() override { return solver_->arrays(); }
    void state(Archive& archive) override;
    void begin_output(ResultsFolder* folder) override;
    void conclude(Outcome& outcome, const History& history) override;

    const Monodomain& solver() const { return *solver_; }
    const DiffusionOperator& diffusion() const { return diffusion_; }
    const Observers& observers() const { return observers_; }
    const Probes& probes() const { return probes_; }
    const Ecg::Recording& recording() const { return recording_; }

private:
    const TissueKeys& keys_;
    Context context_;
    std::optional<std::filesystem::path> start_from_;
    MeshSignature signature_;
    DiffusionOperator diffusion_;
    Observers observers_;
    Probes probes_;
    Ecg::Recording recording_;
    PulseHistory pulses_;
    std::unique_ptr<Monodomain> solver_;
    Json about_;
    Numbering numbering_;

    // On the root:
    std::shared_ptr<const Discretization> tissue_;  // until its mesh is stored
    StoredMesh mesh_;
    std::size_t nodes_;
    // It is found as the mesh is stored, on a thread that may outlast this.
    std::shared_ptr<std::optional<Surface>> surface_ = std::make_shared<std::optional<Surface>>();
};

}  // namespace vivace::cardiac

#pragma once

#include <nlohmann/json.hpp>

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/mesh/numbering.hpp"
#include "vivace/models/cardiac/mesh/signature.hpp"
#include "vivace/models/cardiac/mesh/surface.hpp"
#include "vivace/models/cardiac/observe/probes.hpp"
#include "vivace/models/cardiac/tasks/tissue/case.hpp"

namespace vivace::cardiac {

/// In a run no rank keeps the mesh: the root stores it in the results folder, and streams the files from there.
class TissueSimulation final : public Simulation {
public:
    /// The case must be prepared, and outlive this.
    TissueSimulation(TissueCase& parameters, const Context& context);

    double time() const override { return static_cast<double>(steps()) * case_.time.step; }
    std::int64_t steps() const override { return solver_->steps(); }
    void advance(double until) override;
    Row observe() override;
    std::vector<Field> fields(const std::vector<std::string>& names) override;
    Geometry geometry() const override { return mesh_; }
    std::vector<StateArray> arrays() override { return solver_->arrays(); }
    void state(Archive& archive) override;
    void begin_output(ResultsFolder* folder) override;
    void conclude(Outcome& outcome, const History& history) override;

    /// Frees the case's tissue.
    void forget_tissue();

    const Monodomain& solver() const { return *solver_; }
    const Safeguards& safeguards() const { return safeguards_; }
    const Probes& probes() const { return probes_; }
    const Ecg::Recording& recording() const { return recording_; }

private:
    TissueCase& case_;
    Context context_;
    MeshSignature signature_;
    Probes probes_;
    Ecg::Recording recording_;
    Safeguards safeguards_;
    std::unique_ptr<Monodomain> solver_;
    Json about_;
    Numbering numbering_;
    std::vector<double> shares_;  // of the tissue's volume, in each row

    // On the root:
    StoredMesh mesh_;
    std::size_t nodes_;
    std::optional<Surface> surface_;
};

}  // namespace vivace::cardiac

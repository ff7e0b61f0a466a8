#pragma once

#include <map>

#include "vivace/core/precision.hpp"
#include "vivace/engine/case/case.hpp"
#include "vivace/engine/case/drug.hpp"
#include "vivace/models/tumor/equations/constants.hpp"
#include "vivace/models/tumor/grid/domain.hpp"
#include "vivace/models/tumor/mixture/units.hpp"
#include "vivace/models/tumor/setup/refinement.hpp"

namespace vivace::tumor {

struct Time {
    double end = 0, step = 0.05;
    void declare(Keys& keys);
};

/// A time under a checkpoint inhibitor.
struct Blockade {
    double start = 0, end = 0, level = 1;
    void declare(Keys& keys);
    void check(Problems& problems) const;
};

/// A fraction of radiotherapy.
struct RadiationFraction {
    double time = 0;
    std::optional<double> dose;
    std::optional<std::filesystem::path> map;
    void declare(Keys& keys);
    void check(Problems& problems);
};

/// The shortcuts. Those that a case leaves open follow its accuracy.
struct Numerics {
    std::optional<Precision> precision;
    std::optional<bool> fixed_cycles, coarse_solutes;
    std::optional<int> solutes_every, elastic_every;
    std::optional<double> elastic_tolerance;
    double tolerance = 1e-6;
    int most_cycles = 100;
    void declare(Keys& keys);
};

struct TumorOutput : TimedOutput {
    TumorOutput();
    std::optional<bool> nifti;
    void declare(Keys& keys);
};

class MixtureCase final : public Case {
public:
    Domain grid;
    Refinement refinement;
    Time time;
    bool medium = false;
    double stirring = 10;
    std::vector<Region> initial;
    Constants constants;
    std::vector<Drug> drugs;
    std::vector<Blockade> blockades;
    std::vector<RadiationFraction> fractions;
    Numerics numerics;
    TumorOutput output;

    // Read by prepare().
    InitialTumor start_state;
    FrameWindow picture;
    std::map<std::filesystem::path, Image> dose_maps;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(picture.grid.dimensions()); }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    /// The times that no step may cross, in order.
    std::vector<double> events() const;
    double blockade_at(double day) const;
    bool has_t_cells() const { return constants.immune.recruitment > 0 || start_from; }
    /// How far oxygen reaches into the tumor, in mm.
    double rim_depth() const;
    /// Whether the voxels and the edge are both finer than that. If not, the results are only qualitative.
    bool resolves_rim() const;
    /// In Gy, at a point of the grid.
    double dose_at(const RadiationFraction& fraction, const Vec3& point) const;

private:
    void check_solvable(Problems& problems) const;
    void read_dose_maps(Problems& problems, Log& log);
    double shortest_reach() const;
    void warn_of_settings(Log& log) const;
    void warn_of_idle_therapy(Log& log) const;
    MemoryNeed memory(const Context& context) const;
};

}  // namespace vivace::tumor

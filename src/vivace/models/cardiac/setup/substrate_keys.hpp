#pragma once

#include "vivace/models/cardiac/ionic/cell_keys.hpp"
#include "vivace/models/cardiac/ionic/medication.hpp"
#include "vivace/models/cardiac/mesh/anatomy.hpp"
#include "vivace/models/cardiac/mesh/keys.hpp"
#include "vivace/models/cardiac/monodomain/numerics.hpp"
#include "vivace/models/cardiac/monodomain/pulses.hpp"
#include "vivace/models/cardiac/observe/ecg_keys.hpp"
#include "vivace/models/cardiac/operator/fibers.hpp"
#include "vivace/models/cardiac/setup/lesion.hpp"
#include "vivace/models/cardiac/setup/parameter_map.hpp"

namespace vivace::cardiac {

/// A value along the fibers, across them in the sheet, and normal to the sheet. One number stands for all three.
struct Anisotropic {
    double along = 0;
    std::optional<double> across, normal;

    void declare_in(Keys& keys, const char* unit);
    void check(Problems& problems);
    Vec3 values() const { return {{along, across.value(), normal.value()}}; }
};
struct Diffusivity : Anisotropic {
    void declare(Keys& keys) { declare_in(keys, "mm^2/ms"); }
};
struct Conductivity : Anisotropic {
    void declare(Keys& keys) { declare_in(keys, "S/m"); }
};
struct Velocity : Anisotropic {
    void declare(Keys& keys) { declare_in(keys, "mm/ms"); }
};

struct Region {
    std::vector<int> tags;
    bool conducts = true;
    CellKeys cell;
    std::optional<Diffusivity> diffusivity;
    std::optional<Conductivity> conductivity;
    std::optional<Velocity> velocity;
    std::optional<double> coupling;
    std::optional<std::array<double, 2>> layers;
    std::optional<CellKind> cell_before_changes;  ///< not a key

    void declare(Keys& keys);
    void check(Problems& problems);
    /// Like a drug, a change to the cell acts after the velocity is tuned.
    CellKind cell_to_tune() const { return cell_before_changes ? *cell_before_changes : cell.kind(); }
    /// The cell's type, or those of the layers.
    std::vector<WallLayer> types() const;
};

/// What links conductivities to diffusivities, and currents per volume to currents per capacitance.
struct Membrane {
    double surface_to_volume = 140;
    double capacitance = 0.01;

    void declare(Keys& keys);
    double capacitance_per_volume() const { return surface_to_volume * capacitance; }
    /// In pA/pF, for a current in either unit.
    double current(const Quantity& given) const {
        return given.value / (given.unit == "pA/pF" ? 1 : capacitance_per_volume());
    }
};

/// Pacing of one cell of each region, whose final state the tissue starts in.
struct Prepacing : Pulses {
    Prepacing() : Pulses{.amplitude = 52, .duration = 1} {}
    std::optional<bool> adaptive;
    Accuracy accuracy = Accuracy::fast;  ///< the case's
    void declare(Keys& keys);
};

/// A tissue as a case describes it, before anything is done to it.
struct SubstrateKeys {
    MeshKeys mesh;
    std::vector<Region> regions;
    std::vector<ParameterMap> parameter_maps;
    std::vector<LesionKeys> lesions;
    Membrane membrane;
    AnatomyKeys anatomy;
    std::optional<FiberRule> fibers;
    Medication medication;
    std::optional<Prepacing> prepacing;
    std::optional<EcgKeys> ecg;
    TissueNumerics numerics;

    void declare(Keys& keys);
    void settle(Accuracy accuracy, double step, Problems& problems);

    /// For keys that changes have made of `original`. Throws InputError.
    void follow(const SubstrateKeys& original);

    /// That of the first region that conducts. The others that do have the same model.
    CellKind first_cell() const;
    /// Each kind of cell that conducts, as the drugs leave it; once, however many regions have it.
    std::vector<CellKind> cells() const;
    /// Those, and each of them at the lowest and the highest number of each map, once the maps are loaded.
    std::vector<CellKind> extreme_cells() const;
    /// What the maps do to a region's cells.
    std::vector<MonodomainProblem::Varied> varied_in(const Region& region) const;
};

}  // namespace vivace::cardiac

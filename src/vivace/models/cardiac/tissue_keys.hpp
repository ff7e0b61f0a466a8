#pragma once

#include "vivace/models/cardiac/cell.hpp"
#include "vivace/models/cardiac/mesh_keys.hpp"
#include "vivace/models/cardiac/numerics.hpp"

namespace vivace::cardiac {

/// A value along the fibers, across them in the sheet, and normal to the sheet. One number stands for all three.
struct Anisotropic {
    double along = 0;
    std::optional<double> across, normal;

    void declare_in(Keys& keys, const char* unit);
    void check(Problems& problems);
};
struct Diffusivity : Anisotropic {
    void declare(Keys& keys) { declare_in(keys, "mm^2/ms"); }
};
struct Conductivity : Anisotropic {
    void declare(Keys& keys) { declare_in(keys, "S/m"); }
};

struct Region {
    std::vector<int> tags;
    bool conducts = true;
    Cell cell;
    std::optional<Diffusivity> diffusivity;
    std::optional<Conductivity> conductivity;

    void declare(Keys& keys);
    void check(Problems& problems);
};

struct Stimulus : Pulses {
    struct Box {
        Vec3 min{}, max{};
        void declare(Keys& keys);
    };
    struct Ball {
        Vec3 center{};
        double radius = 0;
        void declare(Keys& keys);
    };
    std::optional<Box> box;
    std::optional<Ball> ball;
    std::optional<std::filesystem::path> nodes;
    std::optional<int> tag, surface;
    Quantity strength;

    void declare(Keys& keys);
    void check(Problems& problems) const;
};

struct Probe {
    std::string name;
    Vec3 at{};
    void declare(Keys& keys);
};

/// What links conductivities to diffusivities, and currents per volume to currents per capacitance.
struct Membrane {
    double surface_to_volume = 140;
    double capacitance = 0.01;

    void declare(Keys& keys);
    double capacitance_per_volume() const { return surface_to_volume * capacitance; }
};

/// Pacing of one cell of each region, whose final state the tissue starts in.
struct Prepacing : Pulses {
    Prepacing() : Pulses{52, 1, 0, 1000, 1} {}
    void declare(Keys& keys);
};

struct MapKeys : Thresholds {
    std::optional<int> beats;
    void declare(Keys& keys);
};

struct TissueOutput : TimedOutput {
    TissueOutput();
    double trace_every = 0.1;
    std::optional<bool> igb;
    void declare(Keys& keys);
};

/// A tissue as a case describes it.
struct TissueKeys {
    struct Time {
        double end = 0, step = 0.02;
        void declare(Keys& keys);
    };
    MeshKeys mesh;
    Time time;
    std::vector<Region> regions;
    std::vector<Stimulus> stimuli;
    std::vector<Probe> probes;
    Membrane membrane;
    std::optional<Prepacing> prepacing;
    MapKeys maps;
    TissueNumerics numerics;
    TissueOutput output;

    void declare(Keys& keys);
    void settle(Accuracy accuracy, Problems& problems);
};

}  // namespace vivace::cardiac

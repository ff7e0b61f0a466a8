#pragma once

#include <map>

#include "support.hpp"
#include "vivace/models/tumor/mixture/case.hpp"
#include "vivace/models/tumor/mixture/simulation.hpp"
#include "vivace/models/tumor/model.hpp"

namespace vivace::tumor {

/// A prepared case, from its keys.
class Setting {
public:
    Setting(const Context& context, const std::string& keys)
        : loaded_(model(), Document("model = 'tumor'\n" + keys, "case.toml")) {
        loaded_.prepare(context);
    }
    const Parameters& parameters() const { return prepared().parameters; }
    const Inputs& inputs() const { return *prepared().inputs; }

private:
    const MixtureCase& prepared() const { return dynamic_cast<const MixtureCase&>(loaded_.parameters()); }

    LoadedCase loaded_;
};

/// A case under way.
struct Trial {
    Setting setting;
    std::unique_ptr<Simulation> simulation;

    Trial(const Context& context, const std::string& keys)
        : setting(context, keys), simulation(make_simulation(setting.parameters(), setting.inputs(), context)) {}

    std::map<std::string, double> on_day(double day) const {
        advance_to(*simulation, day);
        const Simulation::Row row = simulation->observe();
        return {row.begin(), row.end()};
    }
};

/// Keeps a figure for the docs, in the file that --gtest_output names.
inline double recorded(const std::string& name, double value) {
    testing::Test::RecordProperty(name, fmt::format("{:.7g}", value));
    return value;
}

inline const std::string reference = "accuracy = 'reference'\n";

/// A quadrant or an octant, with the tumor's center in its mirrored corner.
inline std::string corner(int dimensions, int cells, double spacing) {
    return fmt::format("time.end = 15\ngrid = {{ cells = [{0}, {0}{1}], spacing = {2}, low = 'mirror' }}\n", cells,
                       dimensions == 3 ? fmt::format(", {}", cells) : "", spacing);
}

inline const std::string square_tumor = "initial.box = { center = [0, 0], half = [0.8, 0.8] }\n";
inline const std::string cubic_tumor = "initial.box = { center = [0, 0, 0], half = [0.8, 0.8, 0.8] }\n";

}  // namespace vivace::tumor

#pragma once

#include "vivace/core/log.hpp"
#include "vivace/core/read_keys.hpp"

namespace vivace {

/// A [[drug]], described once for every model that takes one. A model ignores the effects that are another's.
/// Its plasma level is a multiple of the sum of a constant, of doses that are cleared at a first-order rate, and of a
/// table. In every model its times are in days and its concentrations in uM.
struct Drug {
    struct Dose {
        double time = 0, concentration = 0, duration = 0;
        void declare(Keys& keys);
    };
    struct Sample {
        double time = 0, concentration = 0;
        void declare(Keys& keys);
    };
    struct Block {
        double ic50 = 0, hill = 1;
        void declare(Keys& keys);
    };
    /// A table with a row for each drug (see potencies.hpp).
    struct Potencies {
        std::filesystem::path file;
        std::string unit;
        Named<std::string> channels;
        Named<Block> blocks;  ///< this drug's, by the table's names for the channels; from check()
        void declare(Keys& keys);
    };

    std::optional<std::filesystem::path> file;  ///< which has been read into the rest by then
    std::string name;
    double concentration = 0;
    std::vector<Dose> doses;
    double half_life = 0.5;
    std::vector<Sample> table;
    double ec50 = 0.3, max_kill = 1.5;
    Named<Block> block;
    std::optional<Potencies> potencies;
    double multiple = 1;

    void declare(Keys& keys);
    void check(Problems& problems);

    /// The plasma level. A bolus counts from its own time on.
    double level(double time) const;
    /// The exact mean of the level between two times.
    double mean_level(double from, double to) const;
    /// The times at which the level jumps or bends, which a step should not cross.
    std::vector<double> events() const;
    /// The level from time 0 to `end`, at enough times to plot every jump, peak and decay.
    std::vector<Sample> course(double end) const;
};

/// Warns of the treatments that begin, at these times, when the run is over. Times are in days.
void warn_of_late_treatment(std::string_view what, const std::vector<double>& times, double end, Log& log);

/// The same for the doses and the table of each drug.
void warn_of_late_doses(const std::vector<Drug>& drugs, double end, Log& log);

}  // namespace vivace

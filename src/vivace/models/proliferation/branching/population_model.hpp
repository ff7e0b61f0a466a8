#pragma once

// What is supposed of the cells and their label. Times are hours.
//
// Each founder (a cell of the initial sample) belongs to one population, and so do its descendants. Every cell
// draws its own cycle time, independently of its relatives: a Bellman-Harris process (Nobile et al. 2019).
// The structs take the type of their numbers: double in a population model, Adjustable in a candidate for a fit.

#include <optional>
#include <string>
#include <vector>

namespace vivace::proliferation {

/// Lineages are followed no deeper, so that a cell's place in its tree fits in 63 bits.
inline constexpr int deepest_generation = 62;

/// When founders first divide. T and T' are cycle times, and U is uniform between 0 and 1.
enum class Start {
    growing,  ///< as in a population that has long grown exponentially
    birth,    ///< at T
    uniform,  ///< at U T
    procell   ///< at U T' + T
};

enum class Shape { normal, lognormal, gamma };

/// The law of a waiting time. A normal one is cut off at zero; its mean and sd are those before the cut.
template <class Number> struct LawOf {
    Shape shape = Shape::normal;
    Number mean{}, sd{};
};

template <class Number> struct PopulationOf {
    std::string name;
    Number share{};
    std::optional<LawOf<Number>> cycle = {};           ///< quiescent cells have none
    std::optional<LawOf<Number>> first_division = {};  ///< in place of the Start
    std::optional<LawOf<Number>> stop = {};            ///< when a whole family stops dividing (Cyton2)
    std::optional<LawOf<Number>> lifetime = {};        ///< when a whole family dies (Cyton2)
    Number death_rate = 0;
    Number newborn_loss = 0;
};

template <class Number> struct LabelOf {
    Number ratio = 0.5;  ///< of a daughter's fluorescence to her mother's
    Number decay = 0;
    Number partition_noise = 0;  ///< the sd of the logarithm of that ratio

    bool operator==(const LabelOf&) const = default;
};

template <class Number> struct PopulationModelOf {
    std::vector<PopulationOf<Number>> populations;
    LabelOf<Number> label;
    Start start = Start::growing;
    std::vector<double> scales = {};  ///< of each sample's tube in a fit; otherwise the samples state their own
};

using Law = LawOf<double>;
using Population = PopulationOf<double>;
using Label = LabelOf<double>;
using PopulationModel = PopulationModelOf<double>;

}  // namespace vivace::proliferation

#pragma once

#include "vivace/models/proliferation/hypothesis_keys.hpp"

namespace vivace::proliferation {

/// A family of hypotheses, with one for each point of a unit cube.
class Candidate {
public:
    struct Parameter {
        std::optional<std::size_t> population;  ///< none for the label's
        std::string law;                        ///< "first_division", say; "" for the cycle's and for plain numbers
        std::string key;
        Range range;

        bool is_share() const { return key == "share"; }
    };

    Candidate(std::string name, const HypothesisOf<Adjustable>& family);

    const std::string& name() const { return name_; }
    const Hypothesis& outline() const { return outline_; }  ///< with every number at its lowest

    /// All numbers, fixed or not.
    const std::vector<Parameter>& parameters() const { return parameters_; }
    /// The indices of those that vary. As shares sum to 1, they have one dimension fewer than members.
    const std::vector<std::size_t>& free() const { return free_; }
    std::size_t dimensions() const { return free_.size() - (last_share_ ? 1 : 0); }
    bool is_dependent(std::size_t parameter) const { return parameter == last_share_; }
    bool fits_label() const { return !free_.empty() && !parameters_[free_.back()].population; }

    /// The value of each parameter, and the way back to the nearest point.
    std::vector<double> values_at(const Point& point) const;
    Point point_of(const std::vector<double>& values) const;
    Hypothesis hypothesis_at(const Point& point) const;

    /// The same with one parameter fixed.
    Candidate holding(std::size_t parameter, double value) const;

    /// "slow.mean"
    std::string name_of(std::size_t parameter) const;

    /// Renames populations that could trade places, so that at this point the first listed has the longest cycle.
    void order_names(const Point& point);

private:
    void find_free();
    /// What is open to a share, when those before it have left `rest`.
    Range open_range(std::size_t parameter, double rest) const;

    std::string name_;
    Hypothesis outline_;
    std::vector<Parameter> parameters_;
    std::vector<std::size_t> free_;
    std::optional<std::size_t> last_share_;
};

/// P, PQ, SF, SFQ and SIFQ, from proliferating, quiescent, slow, intermediate and fast.
const std::vector<std::string>& named_candidates();
std::vector<PopulationOf<Adjustable>> named_populations(const std::string& name, Shape shape);

}  // namespace vivace::proliferation

#pragma once

#include "vivace/models/proliferation/branching/model_keys.hpp"

namespace vivace::proliferation {

/// A family of population models, with one for each point of a unit cube.
class Candidate {
public:
    struct Parameter {
        std::optional<std::size_t> population;  ///< none for the label's and the scales
        std::string law;                        ///< "first_division", say; "" for the cycle's and for plain numbers
        std::string key;
        Range range;
        std::optional<std::size_t> sample = {};  ///< whose tube's scale it is
        bool drifts = false;                     ///< a scale that a penalty keeps near 1, and that is no estimate

        bool is_share() const { return key == "share"; }
    };

    Candidate(std::string name, const PopulationModelOf<Adjustable>& family);

    /// What is open to the scale of a sample's tube.
    struct Scale {
        Range range;
        bool drifts;
    };
    /// The same with a scale for each sample. Their sides of the cube come last.
    Candidate with_scales(const std::vector<Scale>& scales) const;
    /// The same with the scales that drift held at 1.
    Candidate without_drift() const;

    const std::string& name() const { return name_; }
    const PopulationModel& outline() const { return outline_; }  ///< with every number at its lowest

    /// All numbers, fixed or not.
    const std::vector<Parameter>& parameters() const { return parameters_; }
    /// The indices of those that are estimated. As shares sum to 1, they have one dimension fewer than members.
    const std::vector<std::size_t>& free() const { return free_; }
    std::size_t free_parameters() const { return free_.size() - (last_share_ ? 1 : 0); }
    std::size_t dimensions() const {
        return free_parameters() + std::ranges::count_if(parameters_, &Parameter::drifts);
    }
    bool is_dependent(std::size_t parameter) const { return parameter == last_share_; }
    bool fits_label() const;

    /// The value of each parameter, and the way back to the nearest point.
    std::vector<double> values_at(const CubePoint& point) const;
    CubePoint point_of(const std::vector<double>& values) const;
    PopulationModel model_at(const CubePoint& point) const;

    /// The same with one parameter fixed.
    Candidate holding(std::size_t parameter, double value) const;

    /// "slow.mean"
    std::string name_of(std::size_t parameter) const;

    /// Renames populations that could trade places, so that at this point the first listed has the longest cycle.
    void order_names(const CubePoint& point);

private:
    void find_free();
    /// What is open to a share, when those before it have left `rest`.
    Range open_range(std::size_t parameter, double rest) const;

    std::string name_;
    PopulationModel outline_;
    std::vector<Parameter> parameters_;
    std::vector<std::size_t> free_;
    std::optional<std::size_t> last_share_;
};

/// The point of `to` that has the values of a point of `from`. The two differ only in what they hold fixed.
inline CubePoint carried_over(const CubePoint& point, const Candidate& from, const Candidate& to) {
    return from.dimensions() == to.dimensions() ? point : to.point_of(from.values_at(point));
}

/// P, PQ, SF, SFQ and SIFQ, from proliferating, quiescent, slow, intermediate and fast.
const std::vector<std::string>& named_candidates();
std::vector<PopulationOf<Adjustable>> named_populations(const std::string& name, Shape shape);

}  // namespace vivace::proliferation

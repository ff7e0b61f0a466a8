#pragma once

#include "vivace/models/proliferation/fit/misfit.hpp"

namespace vivace::proliferation {

class FitCase final : public ExperimentCase {
public:
    enum class Source { exact, simulation };
    struct Options {
        std::optional<std::vector<std::string>> candidates;
        Shape law = Shape::normal;
        Measure objective = Measure::deviance;
        Source method = Source::exact;
        int swarms = 8;
        SwarmSize swarm{50, 100};
        bool polish = true;
        bool profile = true;
        int bootstrap = 200;
        double scale_sd = 0.03;
        double max_divisions = 1e13;
        void declare(Keys& keys);
    };
    struct OwnCandidate {
        std::string name;
        std::vector<PopulationKeys<Adjustable>> populations;
        void declare(Keys& keys);
        void check(Problems& problems) const;
    };
    /// One start and one end, among replicates.
    struct Pair {
        std::optional<std::size_t> initial;  ///< none if the sample has its own
        std::size_t sample;
    };

    Options options;
    LabelKeys<Adjustable> label;
    std::vector<OwnCandidate> own_candidates;

    /// Candidates, and the samples that they are fitted to: those with cells that are not held out.
    struct Problem {
        std::vector<Candidate> candidates;
        std::vector<Sample> samples;
    };
    /// All three are complete after prepare(). The swarms hold the tubes' drift at none, which keeps their columns
    /// fixed. ProCell's distance is defined without it too, so only its intervals allow for it.
    Problem for_swarms, for_estimates, for_intervals;
    std::vector<Pair> pairs;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    bool gains_from_gpu() const override { return options.method == Source::simulation; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

    Misfit misfit(const std::vector<Sample>& fitted, double dispersion) const;
    int degrees_of_freedom() const;

private:
    std::vector<Candidate::Scale> scale_ranges();
    void find_pairs();
    void check_simulated(Problems& problems) const;
    double counter_bytes() const;
    void warn_of_confounding(Log& log) const;

    std::vector<Candidate> candidates_;  ///< without scales
};

}  // namespace vivace::proliferation

#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/proliferation/branching/model_keys.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"
#include "vivace/models/proliferation/experiment/units.hpp"
#include "vivace/models/proliferation/peaks/peak_fit.hpp"

namespace vivace::proliferation {

class PeaksCase final : public Case {
public:
    struct Window {
        int bins = 128;
        std::optional<double> min, max;
        void declare(Keys& keys);
    };
    struct Stimulated {
        std::optional<double> time;
        std::filesystem::path file;
        void declare(Keys& keys);
    };
    /// A sample, ready to fit unless it has a failure.
    struct Well {
        std::string name;
        std::optional<PeakFit> fit = {};
        std::string failure = {};
    };

    Acquisition acquisition;
    std::optional<double> background;
    int generations = 7;
    int starts = 48;
    std::optional<Positive> undivided, ratio, width;
    Window window;
    InitialKeys initial;
    std::vector<Stimulated> samples;
    Output output;

    ControlPeak control;        ///< like the next two, found by prepare()
    std::vector<double> edges;  ///< in log10
    std::vector<Well> wells;

    void declare(Keys& keys) override;
    void check(Problems& problems) override;
    const Output& output_keys() const override { return output; }
    ResultUnits units() const override { return result_units(); }
    bool gains_from_gpu() const override { return false; }
    Plan prepare(const Context& context, Problems& problems) override;
    std::unique_ptr<Job> start(const Context& context) override;

private:
    void read_control(const Histogram& unstimulated, Problems& problems, Log& log);
    void fill_window(Problems& problems);
    Well read_well(const std::filesystem::path& file, const Tube& first_control, Log& log) const;

    Histogram unlabeled_;
    PeakFit::Setup setup_{};
};

}  // namespace vivace::proliferation

#include "vivace/models/tumor/mixture/simulation.hpp"

#include "vivace/models/tumor/mixture/observer.hpp"
#include "vivace/models/tumor/mixture/report.hpp"

namespace vivace::tumor {
namespace {

template <class Space> class MixtureSimulation final : public Simulation {
public:
    MixtureSimulation(const Parameters& parameters, const Inputs& inputs, const Context& context)
        : parameters_(parameters),
          inputs_(inputs),
          context_(context),
          stepper_(parameters, inputs, context),
          observer_(parameters, inputs, stepper_, context_) {}

    double time() const override { return stepper_.state.time; }
    std::int64_t steps() const override { return stepper_.state.steps; }

    Geometry geometry() const override {
        const Domain& shown = inputs_.frame_grid;
        ImageGrid image{.origin = shown.origin, .spacing = shown.spacing};
        image.cells[1] = 1;
        std::ranges::copy(shown.lengths, image.cells.begin());
        return image;
    }

    void advance(double until) override { approach(until, until); }

    bool approach(double output, double until) override {
        observer_.forget();
        const Stopwatch watch;
        do {
            if (!reached(output, until) && stepper_.would_pass(output, until)) return true;
            stepper_.step(until);
        } while (!reached(time(), std::min(output, until)) &&
                 all_sum(context_.ranks, watch.seconds() > 1 ? 1 : 0) == 0);
        return false;
    }

    void look_ahead(double output, const std::function<void()>& look) override {
        stepper_.look_ahead(output, [&] {
            look();
            observer_.forget();
        });
    }

    void state(Archive& archive) override {
        if (archive.restoring()) observer_.forget();
        stepper_.state.state(archive);
    }

    std::vector<StateArray> arrays() override { return stepper_.state.arrays(); }
    Row observe() override { return observer_.row(); }
    std::vector<Field> fields(const std::vector<std::string>& names) override {
        return observer_.fields(names, parameters_.output.stride);
    }

    void conclude(Outcome& outcome, const History& history) override {
        const auto whole = [&](const std::vector<std::string>& names) { return observer_.fields(names, 1); };
        report(parameters_, inputs_, *this, whole, observer_.outline_level(), history, context_, outcome);
    }

private:
    const Parameters& parameters_;
    const Inputs& inputs_;
    Context context_;
    Stepper<Space> stepper_;
    Observer<Space> observer_;
};

template <class Real>
std::unique_ptr<Simulation> simulation_in(const Parameters& parameters, const Inputs& inputs, const Context& context) {
    if (parameters.refinement.levels > 0)
        return std::make_unique<MixtureSimulation<BlockSpace<Real>>>(parameters, inputs, context);
    return std::make_unique<MixtureSimulation<UniformSpace<Real>>>(parameters, inputs, context);
}

}  // namespace

std::unique_ptr<Simulation> make_simulation(const Parameters& parameters, const Inputs& inputs,
                                            const Context& context) {
    const bool single = parameters.numerics.precision == Precision::single;
    return single ? simulation_in<float>(parameters, inputs, context)
                  : simulation_in<double>(parameters, inputs, context);
}

}  // namespace vivace::tumor

#pragma once

#include "vivace/comm/collectives.hpp"
#include "vivace/core/random.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"
#include "vivace/models/cardiac/operator/moments.hpp"

namespace vivace::cardiac {

/// Brings out the mode that some steps of diffusion favor, from a fixed pseudo-random field. Every call is collective.
template <class Real> class PowerIteration {
public:
    /// `id_of(unknown)` seeds its value, and `share_of(unknown)` is its share of the tissue's capacity.
    template <class Id, class Share>
    PowerIteration(std::shared_ptr<const DiffusionMatrix<Real>> matrix, const Id& id_of, const Share& share_of,
                   const Context& context)
        : ranks_(context.ranks),
          diffusion_(std::move(matrix), context),
          shares_(context.device, diffusion_.template for_rows<double>(share_of)),
          noise_(diffusion_.make_field()),
          field_(diffusion_.make_field()),
          before_(diffusion_.make_field()) {
        noise_.upload(diffusion_.template for_rows<Real>([&](std::int32_t unknown) {
            return uniform<Real>(philox<std::uint32_t>(0, {static_cast<std::uint32_t>(id_of(unknown))})[0]);
        }));
        restart();
    }

    void restart() {
        field_.copy_from(noise_);
        before_.copy_from(noise_);
        measure();
    }

    /// By which the norm has changed in the last round.
    double growth() const {
        return std::sqrt(std::max(moments_.mean_square.value() - square(moments_.mean.value()), 0.0));
    }

    /// A round of steps, from mean 0 and norm 1. With `keep` = 0 each gives only its change.
    void round(int steps, Real keep) {
        standardize(field_);
        diffusion_.step(field_, before_, steps, keep);
        measure();
    }

    /// A round of DiffuseWithMomentum, which goes on from the last.
    void round_with_momentum(int steps, double momentum, double gain) {
        standardize(field_);
        standardize(before_);
        for (int step = 0; step < steps; ++step) {
            diffusion_.sweep(field_, DiffuseWithMomentum<Real>{.matrix = diffusion_.view(),
                                                               .from = field_.view(),
                                                               .to = before_.view(),
                                                               .momentum = static_cast<Real>(momentum),
                                                               .gain = static_cast<Real>(gain)});
            std::swap(field_, before_);
        }
        measure();
    }

    /// This rank's unknowns where the field is above that share of its greatest magnitude.
    std::vector<std::int32_t> unknowns_above(double share) const {
        const double greatest = std::max(-moments_.extent.low, moments_.extent.high);
        const std::vector<Real> values = field_.download();
        std::vector<std::int32_t> large;
        for (std::size_t row = 0; row < rows(); ++row) {
            if (!(std::abs(values[row]) <= share * greatest)) large.push_back(diffusion_.rows().unknowns[row]);
        }
        return large;
    }

private:
    std::size_t rows() const { return diffusion_.rows().size(); }

    void measure() {
        moments_ = all_sum(
            ranks_, reduce(diffusion_.device(), rows(), MomentsOf<Real>{.x = field_.view(), .share = shares_.view()}));
    }

    void standardize(Buffer<Real>& field) {
        for_each(diffusion_.device(), rows(),
                 Standardize<Real>{.x = field.view(),
                                   .mean = static_cast<Real>(moments_.mean.value()),
                                   .scale = static_cast<Real>(1 / growth())});
    }

    const Communicator& ranks_;
    Diffusion<Real> diffusion_;
    Buffer<double> shares_;
    Buffer<Real> noise_, field_, before_;
    Moments moments_;
};

}  // namespace vivace::cardiac

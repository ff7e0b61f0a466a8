#pragma once

#include <variant>

#include "vivace/models/cardiac/observe/beat_maps.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// A rank's voltages in mV, where they lie. An observer may refresh their ghosts, and overwrite the scratch field.
template <class Real> struct DeviceVoltage {
    Diffusion<Real>& diffusion;
    Buffer<Real>& values;
    Buffer<Real>& scratch;
};
using VoltageField = std::variant<DeviceVoltage<float>, DeviceVoltage<double>>;

/// All that observers need of a solver, however it finds the wave.
class ObservedTissue {
public:
    virtual ~ObservedTissue() = default;

    virtual std::int64_t steps() const = 0;
    /// It lasts until the next call, or the next step.
    virtual VoltageField voltage() const = 0;
    virtual const BeatMaps& maps() const = 0;
};

/// Of this rank's rows, on the host.
template <class T> std::vector<T> voltages_of(const ObservedTissue& tissue) {
    const auto download = [](const auto& field) {
        auto values = field.values.download(0, field.diffusion.rows().size());
        if constexpr (std::is_same_v<decltype(values), std::vector<T>>) {
            return values;
        } else {
            return std::vector<T>(values.begin(), values.end());
        }
    };
    return std::visit(download, tissue.voltage());
}

}  // namespace vivace::cardiac

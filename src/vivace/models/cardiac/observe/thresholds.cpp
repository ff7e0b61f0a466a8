#include "vivace/models/cardiac/observe/thresholds.hpp"

namespace vivace::cardiac {

void Thresholds::declare(Keys& keys) {
    keys.add("activation", activation, "A rested cell is activated as it rises through this.").unit("mV");
    keys.add("weak_activation", weak_activation,
             "A beat that never reaches `activation` counts from its rise through this. By default -30 mV, if that "
             "lies between the other two levels.")
        .unit("mV");
    keys.add("repolarization", repolarization,
             "A cell is repolarized as it falls through this. In tissue whose cells rest above -78 mV, the default is "
             "12 mV above their rest.")
        .unit("mV");
}

void Thresholds::check(Problems& problems) {
    if (repolarization >= activation)
        return problems.add("repolarization", "must be below the activation threshold, {} mV.", activation);
    const auto is_between = [&](double level) { return level > repolarization && level <= activation; };
    if (!weak_activation) weak_activation = is_between(weak_activation_voltage) ? weak_activation_voltage : activation;
    if (!is_between(*weak_activation)) {
        problems.add("weak_activation", "must be above the repolarization threshold, {} mV, and at most {} mV.",
                     repolarization, activation);
    }
}

}  // namespace vivace::cardiac

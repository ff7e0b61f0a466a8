#include "vivace/models/cardiac/setup/units.hpp"

namespace vivace::cardiac {

ResultUnits result_units(const IonicModel& model) {
    // Probes, electrodes, sites and states have names of the user's own, so their rules come first.
    ResultUnits units{
        {{"ms", {"probes:time", "ecg:time", "probes.*"}},
         {"mV", {"probes:*", "ecg:*", "state.V"}},
         {"mm", {"sites.*.at", "sites.*.exit", "ablation.*.at", "ablation.*.exit"}},
         {"", {"lesion_volume", "ablation.volume", "ablation.lesions.volume", "ablation.lesions.isthmus"}},
         {ResultUnits::count, {"ablation.lesions.round", "circuits.round", "trials:round"}},
         {"ms", {"sites.*", "ablation.*", "circuits.*"}}}};
    for (const CellDescription::State& state : model.description().states)
        units.rules.push_back({state.unit, {"state." + state.name}});
    units.rules.push_back({"pA/pF", model.description().currents});
    units.rules.insert(units.rules.end(), {{"ms", {"triangulation", "calcium_duration"}},
                                           {"mV/ms", {"upstroke_velocity"}},
                                           {"mM", {"calcium_peak"}},
                                           {"uC/uF", {"qnet"}},
                                           {ResultUnits::count, {"abnormal_beats"}}});
    units.rules.insert(units.rules.end(),
                       {{"1", {"*share", "added_capacity", "steepest_slope"}},
                        {ResultUnits::count, {"unknowns", "diffusion_substeps", "most_activations"}},
                        {"", {"tuned.region", "trials:site", "trials:beat", "trials:verdict"}},
                        {"mV", {"voltage*", "peak", "rest"}},
                        {"mM", {"calcium"}},
                        {"mm", {"mean_edge", "exit_*"}},
                        {"mm^2/ms", {"tuned.*"}},
                        {"ms", {"apd*", "latency", "ecg.qt", "ecg.qrs", "cycle_length", "*interval", "*intervals"}},
                        {"ms", {"duration", "*activation.*", "*repolarization.*", "*duration.*"}}});
    return units;
}

}  // namespace vivace::cardiac

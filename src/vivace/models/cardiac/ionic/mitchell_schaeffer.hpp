#pragma once

#include "vivace/models/cardiac/ionic/cell_step.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"

namespace vivace::cardiac {

/// The two-current cell of Mitchell and Schaeffer (2003), Bull. Math. Biol. 65:767, as a built-in cell (see
/// built_in_model.hpp). Its voltage u from 0 to 1 is stretched to V = 100 u - 80 mV.
///
///     du/dt = gIn h u^2 (1 - u) - gOut u      dh/dt = (1 - h) / tau_open if u < u_gate, and else -h / tau_close
///
/// gIn and gOut are the paper's 1/tau_in and 1/tau_out, so that they can be scaled and blocked.
struct MitchellSchaeffer {
    VIVACE_PARAMETERS(gIn = 1 / 0.3, gOut = 1 / 6.0, tau_open = 120, tau_close = 150, u_gate = 0.13);
    VIVACE_STATE(V = -80, h = 1);
    VIVACE_CURRENTS(Iin, Iout);
    static constexpr int gate_count = 0;  // h switches abruptly, so the adaptive step must watch it
    static constexpr unsigned resident_threads = 1024;

    static void describe(CellDescription& cell) {
        cell.name = "mitchell_schaeffer";
        cell.title = "the Mitchell-Schaeffer cell";
        cell.conductances = {{"gIn", "The inward current of mitchell_schaeffer."}, {"gOut", "Its outward current."}};
    }

    VIVACE_INLINE static void rates(const auto& y, const auto& p, auto& dy, const auto& step) {
        const auto u = (y.V + 80) * 0.01;
        const auto inward = p.gIn * y.h * u;
        step.currents = {-100 * inward * u * (1 - u), 100 * p.gOut * u};
        dy.V = step.voltage(step.stimulus - step.currents.Iin - step.currents.Iout, p.gOut - inward * (2 - 3 * u),
                            step.back.V);
        const auto opens = u < p.u_gate;
        dy.h = select(opens, 1 - y.h, -y.h) / select(opens, p.tau_open, p.tau_close);
    }
};

}  // namespace vivace::cardiac

// The two-current cardiac cell of Mitchell and Schaeffer (2003), with its voltage u from 0 to 1 stretched to mV.

#include <vivace/plugin/v1.hpp>

using namespace vivace;

struct TwoCurrents {
    VIVACE_PARAMETERS(g_in = 1 / 0.3, g_out = 1 / 6.0, tau_open = 120, tau_close = 150, threshold = 0.13);
    VIVACE_STATE(V = -80, h = 1);

    VIVACE_INLINE static void rates(const auto& y, const auto& p, auto& dy, const auto& step) {
        const auto u = (y.V + 80) / 100;
        dy.V = 100 * (p.g_in * y.h * u * u * (1 - u) - p.g_out * u) + step.stimulus;
        dy.h = select(u < p.threshold, (1 - y.h) / p.tau_open, -y.h / p.tau_close);
    }
};

VIVACE_CELL_MODEL(TwoCurrents);

#include "vivace/engine/case/case.hpp"

#include <cmath>

#include "vivace/core/text.hpp"

namespace vivace {

void Output::declare(Keys& keys) {
    keys.add("checkpoint_every", checkpoint_every, "Wall time between checkpoints.").unit("s").at_least(0);
}

void TimedOutput::declare(Keys& keys) {
    keys.add("every", every,
             "Time between rows of series.csv, and between frames. By default about a fiftieth of the run.")
        .unit(time_unit)
        .above(0);
    if (!available.empty())
        keys.add("fields", fields, "What each frame holds; [] writes no frames.").choices(available).or_single();
    Output::declare(keys);
}

void TimedOutput::settle(double end, double shortest) {
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        fields.erase(std::remove(field + 1, fields.end(), *field), fields.end());
    }
    if (every) return;
    const double least = std::max(end / 60, shortest);
    for (const int digit : {10, 5, 2, 1}) {
        const double round =
            *parse_number<double>(fmt::format("{}e{}", digit, static_cast<int>(std::floor(std::log10(least)))));
        if (round >= least) every = round;
    }
}

void Case::declare_start_from(Keys& keys) {
    keys.add("start_from", start_from, "Another run's results folder. This case begins from that run's last state.");
}

}  // namespace vivace

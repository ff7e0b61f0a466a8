#include "vivace/engine/case/case.hpp"

#include <cmath>

#include "vivace/core/text.hpp"

namespace vivace {

void Output::declare(Keys& keys) {
    keys.add("checkpoint_every", checkpoint_every, "Wall time between checkpoints.").unit("s").at_least(0);
}

void TimedOutput::declare(Keys& keys) {
    keys.add("every", every, "Time between rows of series.csv. By default about a fiftieth of the run.")
        .unit(time_unit)
        .above(0);
    if (!available.empty()) {
        keys.add("fields", fields, "What each frame holds; [] writes no frames.").choices(available).or_single();
        declare_frames(keys);
    }
    Output::declare(keys);
}

void TimedOutput::declare_frames(Keys& keys) {
    keys.add("frames_every", frames_every,
             "Time between frames; each is taken with a row. By default every row has one, but if `every` is not given "
             "either, there are no more than fit in 1 GB.")
        .unit(time_unit)
        .above(0);
}

void TimedOutput::settle(double end, double shortest) {
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        fields.erase(std::remove(field + 1, fields.end(), *field), fields.end());
    }
    every_is_given = every.has_value();
    if (every) return;
    const double least = std::max(end / 60, shortest);
    for (const int digit : {10, 5, 2, 1}) {
        const double round =
            *parse_number<double>(fmt::format("{}e{}", digit, static_cast<int>(std::floor(std::log10(least)))));
        if (round >= least) every = round;
    }
}

double TimedOutput::fit_frames(double bytes_each, double end) {
    const double intervals = std::ceil(end / every.value() * (1 - 1e-10));
    const double affordable = std::max(std::floor(frame_budget / bytes_each) - 1, 1.0);
    if (!every_is_given && !frames_every && intervals > affordable) {
        frames_every = *parse_number<double>(fmt::format("{:.12g}", std::ceil(intervals / affordable) * *every));
        thinning += fmt::format("{}{:g} {} apart", thinning.empty() ? "" : ", and ", *frames_every, time_unit);
    }
    return bytes_each * (1 + std::min(intervals, std::ceil(end / frames_every.value_or(*every) * (1 - 1e-10))));
}

void Case::declare_start_from(Keys& keys) {
    keys.add("start_from", start_from, "Another run's results folder. This case begins from that run's last state.");
}

}  // namespace vivace

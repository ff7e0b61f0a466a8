#include "vivace/models/cardiac/observe/beat_maps.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "vivace/models/cardiac/operator/copy_of.hpp"

namespace vivace::cardiac {

BeatMaps::BeatMaps(Device device, std::size_t rows, std::size_t stride, int kept_beats)
    : rows_(rows),
      stride_(stride),
      kept_beats_(kept_beats),
      times_(device, 2 * stride * (1 + kept_beats)),
      activations_(device, stride),
      excitation_(device, stride) {
    const std::vector<double> never(stride, -1);
    for (std::size_t first = 0; first < times_.size(); first += stride) times_.upload(never, first);
}

BeatMaps::BeatMaps(const BeatMaps& other)
    : rows_(other.rows_),
      stride_(other.stride_),
      kept_beats_(other.kept_beats_),
      times_(copy_of(other.times_)),
      activations_(copy_of(other.activations_)),
      excitation_(copy_of(other.excitation_)) {}

BeatMapsView BeatMaps::view() {
    return {.times = times_.view(),
            .activations = activations_.view(),
            .excitation = excitation_.view(),
            .stride = stride_,
            .kept_beats = kept_beats_};
}

BeatTimes BeatMaps::times(int beat) const {
    BeatTimes times{.activation = activation_times(beat),
                    .repolarization = times_.download(stride_ * (2 * beat + 1), rows_),
                    .duration = std::vector<double>(rows_)};
    std::ranges::transform(times.activation, times.repolarization, times.duration.begin(),
                           [](double begin, double end) { return begin >= 0 && end >= 0 ? end - begin : -1; });
    return times;
}

void BeatMaps::restart_count(int beats) {
    std::vector<std::int32_t> counts = activations();
    for (std::int32_t& count : counts) count = std::min(count - beats, 0);
    activations_.upload(counts);
}

void BeatMaps::list(Archive& archive) {
    archive.array("excited", excitation_);
    if (archive.purpose() == Archive::Purpose::start_from) {
        // A beat that began in another case is none of this one's, whichever level it had passed.
        std::vector<std::uint8_t> flags = excitation_.download();
        std::ranges::replace(flags, static_cast<std::uint8_t>(Excitation::weak),
                             static_cast<std::uint8_t>(Excitation::excited));
        return excitation_.upload(flags);
    }
    archive.array("activations", activations_);
    for (std::size_t map = 0; map * stride_ < times_.size(); ++map)
        archive.array(fmt::format("{}_{}", map % 2 == 0 ? "activation" : "repolarization", map / 2), times_,
                      map * stride_);
}

}  // namespace vivace::cardiac

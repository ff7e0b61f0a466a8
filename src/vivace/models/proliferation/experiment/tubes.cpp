#include "vivace/models/proliferation/experiment/tubes.hpp"

#include "vivace/engine/context/input_cache.hpp"

namespace vivace::proliferation {
namespace {

Json source_of(const ExperimentKeys& keys) {
    const auto name = [](const std::optional<std::filesystem::path>& file) { return file.value_or("").string(); };
    Json source = keys.acquisition.source(keys.initial);
    for (const ExperimentKeys::SampleKeys& sample : keys.sample_keys)
        source["samples"].push_back({{"initial", name(sample.initial)}, {"file", name(sample.file)}});
    if (keys.autofluorescence && keys.autofluorescence->file) source["unstained"] = name(keys.autofluorescence->file);
    return source;
}

ExperimentTubes read_files(const ExperimentKeys& keys, Log& log) {
    const Acquisition& acquisition = keys.acquisition;
    ExperimentTubes tubes{.initials = acquisition.read_initial(keys.initial, log),
                          .chases = {},
                          .unstained = {},
                          .source = source_of(keys)};
    const Tube& first = tubes.initials.front();
    const Tube common{
        .name = first.name, .cells = pooled(tubes.initials), .voltage = first.voltage, .gain = first.gain};
    for (const ExperimentKeys::SampleKeys& sample : keys.sample_keys) {
        const Tube start = sample.initial ? acquisition.read(*sample.initial, log) : common;
        auto& chase = tubes.chases.emplace_back(ExperimentTubes::Chase{.start = start.cells});
        if (!sample.file) continue;
        chase.end = acquisition.read_well(*sample.file, log);
        chase.changes_voltage = compare_settings(start, chase.end, log);
    }
    if (keys.autofluorescence && keys.autofluorescence->file)
        tubes.unstained = acquisition.read_unstained(*keys.autofluorescence->file, log).cells;
    return tubes;
}

}  // namespace

std::shared_ptr<const ExperimentTubes> read_tubes(const ExperimentKeys& keys, const Context& context) {
    InputCache::Files others;
    return shared_input(context, source_of(keys), others, [&] { return read_files(keys, context.log); });
}

}  // namespace vivace::proliferation

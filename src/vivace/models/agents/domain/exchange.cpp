#include "vivace/models/agents/domain/exchange.hpp"

#include "vivace/comm/collectives.hpp"

namespace vivace::agents {

std::vector<std::uint64_t> Exchange::send_records(Cells& cells, std::size_t count) {
    const std::vector<Route> found = found_.items().download(0, count);
    sends_ = {std::vector<std::size_t>(ranks_.size()), count};
    for (const Route& route : found) ++sends_.by_rank[route.rank];
    std::vector<std::size_t> next(ranks_.size());
    for (int rank = 1; rank < ranks_.size(); ++rank) next[rank] = next[rank - 1] + sends_.by_rank[rank - 1];
    std::vector<Route> routes(count);
    std::vector<std::int32_t> rows(count);
    for (const Route& route : found) {
        const std::size_t place = next[route.rank]++;
        rows[place] = route.row;
        routes[place] = route;
    }
    make_room(routes_, device_, count);
    make_room(rows_, device_, count);
    routes_.upload(routes);
    rows_.upload(rows);

    Records records = cells.pack(rows_.view(), count);
    for (std::size_t i = 0; i < count; ++i) {
        for (int axis = 0; axis < 3 && routes[i].image != Route::no_shift; ++axis) {
            const double x = records.get<double>(i, Records::x + axis) + routes[i].shift(axis) * space_.side(axis);
            records.words[i * records.width + Records::x + axis] = reinterpret<std::uint64_t>(x);
        }
    }
    std::vector<std::span<const std::uint64_t>> outgoing;
    std::span<const std::uint64_t> rest = records.words;
    for (const std::size_t sent : sends_.by_rank) {
        outgoing.push_back(rest.first(sent * records.width));
        rest = rest.subspan(sent * records.width);
    }
    std::vector<std::vector<std::uint64_t>> incoming = all_to_all(ranks_, outgoing);
    receives_ = {};
    for (const auto& words : incoming) receives_.total += receives_.by_rank.emplace_back(words.size() / records.width);
    return vivace::detail::joined(std::move(incoming));
}

bool Exchange::migrate(Cells& cells, const DomainDecomposition& decomposition) {
    const std::size_t leaving = found_.fill([&](const Appender<Route>& routes) {
        const int rank = ranks_.rank();
        for_each(device_, cells.size(),
                 FindMigrants{.cells = cells.view(),
                              .decomposition = decomposition.view(),
                              .interior = decomposition.interior(rank),
                              .rank = rank,
                              .routes = routes});
    });
    const std::vector<std::uint64_t> arrivals = send_records(cells, leaving);
    for_each(device_, leaving, MarkGone{.rows = rows_.view(), .status = cells.view().status});
    cells.unpack(arrivals, cells.size());
    cells.resize(cells.size() + receives_.total);
    drop_ghosts();
    return leaving > 0 || !arrivals.empty();
}

void Exchange::make_ghosts(Cells& cells, const DomainDecomposition& decomposition, double width) {
    const std::size_t count = found_.fill([&](const Appender<Route>& routes) {
        const int rank = ranks_.rank();
        for_each(device_, cells.size(),
                 FindGhosts{.space = space_,
                            .cells = cells.view(),
                            .decomposition = decomposition.view(),
                            .interior = decomposition.interior(rank),
                            .rank = rank,
                            .width = width,
                            .routes = routes});
    });
    cells.unpack(send_records(cells, count), cells.size());
    std::vector<HaloTransport::Message> messages;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
        if (sends_.by_rank[rank] + receives_.by_rank[rank] > 0)
            messages.push_back({rank, sends_.by_rank[rank], receives_.by_rank[rank]});
    }
    transport_.plan(messages, sizeof(Body));
}

void Exchange::drop_ghosts() {
    sends_ = {};
    receives_ = {};
    transport_.plan({}, 0);
}

void Exchange::pack(View<const Body> bodies) {
    const std::array period{ticks_of(space_.side(0)), ticks_of(space_.side(1)), ticks_of(space_.side(2))};
    for_each(
        device_, sends_.total,
        PackBodies{.routes = routes_.view(), .bodies = bodies, .period = period, .outbox = transport_.outbox<Body>()});
}

StepCounters Exchange::send_with(const StepCounters& own) {
    StepCounters all{};
    for (const StepCounters& counters : transport_.send_and_gather<Body>(own)) all += counters;
    return all;
}

void Exchange::unpack(View<Body> ghosts) {
    for_each(device_, receives_.total, CopyRows<Body>{.from = transport_.receive<Body>(), .to = ghosts});
}

void Exchange::refresh(View<Body> bodies, std::size_t own) {
    pack(bodies);
    transport_.send<Body>();
    unpack(bodies + own);
}

void Exchange::refresh(View<std::uint64_t> words, std::size_t own) {
    using Word = std::uint64_t;
    for_each(device_, sends_.total,
             GatherRows<Word>{.rows = rows_.view(), .from = words, .to = transport_.outbox<Word>()});
    transport_.send<Word>();
    for_each(device_, receives_.total, CopyRows<Word>{.from = transport_.receive<Word>(), .to = words + own});
}

}  // namespace vivace::agents

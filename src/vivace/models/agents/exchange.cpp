#include "vivace/models/agents/exchange.hpp"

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
    for (const Route& route : found) rows[next[route.rank]] = route.row, routes[next[route.rank]++] = route;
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

bool Exchange::migrate(Cells& cells, const Boxes& boxes) {
    const std::size_t leaving = found_.fill([&](const Appender<Route>& routes) {
        for_each(device_, cells.size(), FindMigrants{cells.view(), boxes.view(), ranks_.rank(), routes});
    });
    const std::vector<std::uint64_t> arrivals = send_records(cells, leaving);
    for_each(device_, leaving, MarkGone{rows_.view(), cells.view().status});
    cells.unpack(arrivals, cells.size());
    cells.resize(cells.size() + receives_.total);
    drop_ghosts();
    return leaving > 0 || !arrivals.empty();
}

void Exchange::make_ghosts(Cells& cells, const Boxes& boxes, double width) {
    const std::size_t count = found_.fill([&](const Appender<Route>& routes) {
        for_each(device_, cells.size(), FindGhosts{space_, cells.view(), boxes.view(), ranks_.rank(), width, routes});
    });
    cells.unpack(send_records(cells, count), cells.size());
    make_room(outbox_, device_, sends_.total, Memory::Place::shared);
    make_room(inbox_, device_, receives_.total, Memory::Place::shared);
}

template <class T> void Exchange::deliver(View<T> ghosts) {
    if (sends_.total + receives_.total == 0) return;
    std::vector<Communicator::Send> sends;
    std::vector<Communicator::Receive> receives;
    const auto* out = reinterpret_cast<const std::byte*>(outbox_.view().data());
    auto* in = reinterpret_cast<std::byte*>(inbox_.view().data());
    for (int rank = 0; rank < ranks_.size(); ++rank) {
        const std::size_t sent = sends_.by_rank[rank] * sizeof(T);
        const std::size_t received = receives_.by_rank[rank] * sizeof(T);
        if (sent > 0) sends.push_back({rank, {out, sent}});
        if (received > 0) receives.push_back({rank, {in, received}});
        out += sent, in += received;
    }
    device_.synchronize();  // the outbox is full, and the last delivery has left the inbox
    ranks_.post(sends, receives)->wait();
    for_each(device_, receives_.total,
             CopyRows<T>{View<const T>(reinterpret_cast<const T*>(inbox_.view().data())), ghosts});
}

void Exchange::refresh(View<Body> bodies, std::size_t own) {
    const std::array period{ticks_of(space_.side(0)), ticks_of(space_.side(1)), ticks_of(space_.side(2))};
    for_each(device_, sends_.total, PackBodies{routes_.view(), bodies, period, outbox_.view()});
    deliver(bodies + own);
}

void Exchange::refresh(View<std::uint64_t> words, std::size_t own) {
    const View<std::uint64_t> outbox(reinterpret_cast<std::uint64_t*>(outbox_.view().data()));
    for_each(device_, sends_.total, GatherRows<std::uint64_t>{rows_.view(), words, outbox});
    deliver(words + own);
}

}  // namespace vivace::agents

#include "vivace/comm/halo.hpp"

#include <map>

#include "vivace/device/for_each.hpp"

namespace vivace {

template <class T>
Halo<T>::Halo(Device device, const Communicator& ranks, const std::vector<Link>& links)
    : device_(device), transport_(device, ranks) {
    if (links.empty()) return;
    std::vector<std::int32_t> from;
    std::vector<std::int32_t> into;
    std::vector<HaloTransport::Message> messages;
    std::multimap<int, const Link*> by_rank;  // a periodic neighbor may be met twice
    for (const Link& link : links) by_rank.emplace(link.rank, &link);
    for (const auto& [rank, link] : by_rank) {
        from.insert(from.end(), link->send.begin(), link->send.end());
        into.insert(into.end(), link->receive.begin(), link->receive.end());
        if (messages.empty() || messages.back().rank != rank) messages.push_back({rank});
        messages.back().sent += link->send.size();
        messages.back().received += link->receive.size();
    }
    sent_from_ = {device, from};
    received_into_ = {device, into};
    transport_.plan(messages, sizeof(T));
}

template <class T> void Halo<T>::begin(View<const T> values) {
    for_each(device_, sent_from_.size(), PackHalo<T>{sent_from_.view(), values, transport_.outbox<T>()});
    transport_.send<T>();
}

template <class T> void Halo<T>::end(View<T> values) {
    for_each(device_, received_into_.size(), UnpackHalo<T>{received_into_.view(), transport_.receive<T>(), values});
}

template class Halo<float>;
template class Halo<double>;

}  // namespace vivace

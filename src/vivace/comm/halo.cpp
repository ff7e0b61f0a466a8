#include "vivace/comm/halo.hpp"

#include "vivace/device/for_each.hpp"

namespace vivace {

template <class T>
Halo<T>::Halo(Device device, const Communicator& ranks, const std::vector<Link>& links)
    : device_(device), ranks_(&ranks) {
    if (links.empty()) return;
    std::vector<std::int32_t> from;
    std::vector<std::int32_t> into;
    for (const Link& link : links) {
        from.insert(from.end(), link.send.begin(), link.send.end());
        into.insert(into.end(), link.receive.begin(), link.receive.end());
    }
    sent_from_ = {device, from};
    received_into_ = {device, into};
    outbox_ = {device, from.size(), Memory::Place::shared};
    inbox_ = {device, into.size(), Memory::Place::shared};
    T* out = outbox_.view().data();
    T* in = inbox_.view().data();
    for (const Link& link : links) {
        sends_.push_back({link.rank, std::as_bytes(std::span(out, link.send.size()))});
        receives_.push_back({link.rank, std::as_writable_bytes(std::span(in, link.receive.size()))});
        out += link.send.size();
        in += link.receive.size();
    }
}

template <class T> void Halo<T>::begin(View<const T> values) {
    if (sends_.empty()) return;
    for_each(device_, outbox_.size(), PackHalo<T>{sent_from_.view(), values, outbox_.view()});
    device_.synchronize();  // the outbox is full, and the last exchange has left the inbox
    transfer_ = ranks_->post(sends_, receives_);
}

template <class T> void Halo<T>::end(View<T> values) {
    if (sends_.empty()) return;
    transfer_->wait();
    for_each(device_, inbox_.size(), UnpackHalo<T>{received_into_.view(), inbox_.view(), values});
}

template class Halo<float>;
template class Halo<double>;

}  // namespace vivace

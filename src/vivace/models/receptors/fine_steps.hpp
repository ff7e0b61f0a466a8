#pragma once

// The fine steps of one span of level 0, in which no list changes. Most near pairs are couples, of which neither
// particle has another partner: they need no memory and no barrier. All the others form the crowd, which may be of
// any size, and takes an ordinary loop over its pairs. Its drifts are added as integers, so in any order.

#include "vivace/models/receptors/laws.hpp"
#include "vivace/models/receptors/motion.hpp"

namespace vivace::receptors {

struct Pair {
    std::int32_t first, second;
};

template <class T> struct List {
    T* items;
    int size;

    template <int N> VIVACE_INLINE int batches() const { return (size + N - 1) / N; }
    template <int N> VIVACE_INLINE int lanes(int batch) const { return N == 1 ? 1 : std::min(N, size - batch * N); }
    /// `value(item)` for the items of a batch. Spare lanes repeat the last item.
    template <int N, class Value> VIVACE_INLINE Indices<N> batch(int batch, const Value& value) const {
        std::array<std::int32_t, N> values;
        for (int lane = 0; lane < N; ++lane) values[lane] = value(items[std::min(batch * N + lane, size - 1)]);
        return load(View(values.data()), Lanes<N>{0});
    }
    template <int N> VIVACE_INLINE Indices<N> batch(int number) const {
        return batch<N>(number, [](std::int32_t item) { return item; });
    }
};

template <class Law, int N> class FineSteps {
public:
    using Real = typename Law::Real;
    using Reals = Batch<Real, N>;

    VIVACE_INLINE FineSteps(const Law& law, const Motion<Real>& motion, std::int64_t first_step, int steps,
                            std::int64_t& clamps)
        : law_(law), motion_(motion), first_step_(first_step), steps_(steps), clamps_(clamps) {}

    /// Particles without a partner, which only the plain scheme steps finely.
    template <class Team> VIVACE_INLINE void move_singles(const Team& team, List<std::int32_t> singles) const {
        team.each(singles.batches<N>(), [&](int batch) {
            const Indices<N> ids = singles.batch<N>(batch);
            Walker<Real, N> walker = motion_.wake(ids, motion_.species_of(ids), first_step_);
            for (int step = 0; step < steps_; ++step) motion_.step(walker, step, {0, 0, 0});
            motion_.rest(walker, ids, singles.lanes<N>(batch));
        });
    }

    template <class Team> VIVACE_INLINE void move_couples(const Team& team, List<Pair> couples) const {
        in_stages<Couple>(team, couples.batches<N>(), [&](const auto& stage) {
            stage([&](Couple& couple, int batch) { wake(couple, couples, batch); });
            const Motion<Real> motion = motion_;  // a copy, which no store can alias
            for (int step = 0; step < steps_; ++step) {
                stage([&](Couple& couple, int) {
                    const auto& [a, b] = couple.walkers;
                    couple.apart.measure(motion.sheet.between(a.x, b.x, 0), motion.sheet.between(a.y, b.y, 1));
                });
                stage([&](Couple& couple, int) { couple.apart.aim(); });
                stage([&](Couple& couple, int) {
                    find_drifts(couple.link, couple.apart, couple.walkers[0].angle, couple.walkers[1].angle,
                                couple.drifts);
                });
                stage([&](Couple& couple, int) {
                    motion.step(couple.walkers[0], step, couple.drifts[0]);
                    motion.step(couple.walkers[1], step, couple.drifts[1]);
                });
            }
            stage([&](const Couple& couple, int batch) {
                motion_.rest(couple.walkers[0], couple.link.ends[0], couples.lanes<N>(batch));
                motion_.rest(couple.walkers[1], couple.link.ends[1], couples.lanes<N>(batch));
                count_clamps(couple.link, couples.lanes<N>(batch));
            });
        });
    }

    static constexpr std::size_t crowd_bytes(std::size_t members, std::size_t pairs) {
        return (members + N - 1) / N * (sizeof(Walker<Real, N>) + 6 * sizeof(Reals)) +
               (pairs + N - 1) / N * sizeof(Link);
    }

    /// `seats` gives each member's place in its list.
    template <class Team>
    VIVACE_INLINE void move_crowd(const Team& team, List<std::int32_t> members, List<Pair> pairs,
                                  const std::int32_t* seats, std::byte* room) const {
        const int batches = members.batches<N>();
        const Crowd crowd(team.quick_memory(crowd_bytes(members.size, pairs.size), room), batches, pairs.batches<N>());
        team.each(batches, [&](int batch) {
            const Indices<N> ids = members.batch<N>(batch);
            crowd.walkers[batch] = motion_.wake(ids, motion_.species_of(ids), first_step_);
            crowd.show(crowd.walkers[batch], batch);
        });
        team.each(pairs.batches<N>(), [&](int batch) {
            Link link = link_of(pairs, batch);
            for (Indices<N>& ids : link.ends) ids = fetch(seats, ids);
            crowd.links[batch] = link;
        });
        team.sync();
        for (int step = 0; step < steps_; ++step) {
            push_crowd(team, crowd, pairs);
            team.sync();
            team.each(batches, [&](int batch) {
                const Lanes<N> at{static_cast<std::size_t>(batch) * N};
                Walker<Real, N>& walker = crowd.walkers[batch];
                walker.x += load(crowd.pushed.x, at);
                walker.y += load(crowd.pushed.y, at);
                walker.angle += load(crowd.pushed.angle, at);
                motion_.step(walker, step, {0, 0, 0});
                crowd.show(walker, batch);
            });
            team.sync();
        }
        team.each(batches, [&](int batch) {
            motion_.rest(crowd.walkers[batch], members.batch<N>(batch), members.lanes<N>(batch));
        });
        team.each(pairs.batches<N>(), [&](int batch) { count_clamps(crowd.links[batch], pairs.lanes<N>(batch)); });
    }

private:
    /// What stays the same about a batch of pairs.
    struct Link {
        std::array<Indices<N>, 2> ends;
        typename Law::template Constants<N> constants;
        std::array<Reals, 2> mobility, spin;
        Reals strongest;  ///< the force that moves the more mobile particle by a tenth of the contact distance
        Reals clamps;
    };

    struct Contact {
        Separation<Real, N> apart;
        std::array<Drift<Real, N>, 2> drifts;
    };

    struct Couple : Contact {
        std::array<Walker<Real, N>, 2> walkers;
        Link link;
    };

    struct Crowd {
        struct Coordinates {
            View<Word<Real>> x, y;
            View<std::uint32_t> angle;
        };
        Walker<Real, N>* walkers;
        Link* links;
        Coordinates shown, pushed;

        VIVACE_INLINE Crowd(std::byte* room, int batches, int link_batches)
            : walkers(reinterpret_cast<Walker<Real, N>*>(room)), links(reinterpret_cast<Link*>(walkers + batches)) {
            const auto array = [&](int k) {
                return reinterpret_cast<Word<Real>*>(links + link_batches) + k * batches * N;
            };
            shown = {View(array(0)), View(array(1)), View(reinterpret_cast<std::uint32_t*>(array(2)))};
            pushed = {View(array(3)), View(array(4)), View(reinterpret_cast<std::uint32_t*>(array(5)))};
        }

        VIVACE_INLINE void show(const Walker<Real, N>& walker, int batch) const {
            const Lanes<N> at{static_cast<std::size_t>(batch) * N};
            store(shown.x, at, walker.x);
            store(shown.y, at, walker.y);
            store(shown.angle, at, walker.angle);
            store(pushed.x, at, 0);
            store(pushed.y, at, 0);
            store(pushed.angle, at, 0);
        }
    };

    /// A step is one long chain of dependent operations. A CPU core overlaps the chains of several batches only if
    /// they take each short stage in turn. So `plan(stage)` is called for a few batches at a time, and each
    /// `stage(work)` in it calls `work(state, batch)` for all of those.
    template <class State, class Team, class Plan>
    VIVACE_INLINE static void in_stages(const Team& team, int batches, const Plan& plan) {
        constexpr int together = N == 1 ? 1 : 8;
        team.each((batches + together - 1) / together, [&](int chunk) {
            const int count = together == 1 ? 1 : std::min(together, batches - chunk * together);
            std::array<State, together> states;
            plan([&](const auto& work) {
                for (int i = 0; i < count; ++i) work(states[i], chunk * together + i);
            });
        });
    }

    VIVACE_INLINE Link link_of(List<Pair> pairs, int batch) const {
        const Indices<N> first = pairs.batch<N>(batch, [](Pair pair) { return pair.first; });
        const Indices<N> second = pairs.batch<N>(batch, [](Pair pair) { return pair.second; });
        const Indices<N> a = motion_.species_of(first);
        const Indices<N> b = motion_.species_of(second);
        const std::array<Reals, 2> mobility{motion_.mobility[a], motion_.mobility[b]};
        return {{first, second},
                law_.constants(a, b),
                mobility,
                {motion_.spin[a], motion_.spin[b]},
                (motion_.stride[a] + motion_.stride[b]) / max(max(mobility[0], mobility[1]), 1e-20),
                0};
    }

    VIVACE_INLINE void wake(Couple& couple, List<Pair> couples, int batch) const {
        couple.link = link_of(couples, batch);
        VIVACE_UNROLL
        for (int end = 0; end < 2; ++end) {
            const Indices<N>& ids = couple.link.ends[end];
            couple.walkers[end] = motion_.wake(ids, motion_.species_of(ids), first_step_);
        }
    }

    VIVACE_INLINE void find_drifts(Link& link, const Separation<Real, N>& apart, const Angles<N>& first,
                                   const Angles<N>& second, std::array<Drift<Real, N>, 2>& drifts) const {
        Forces<Real, N> forces = law_.forces(link.constants, apart, first, second);
        Reals largest = max(abs(forces.along[0]), abs(forces.along[1]));
        if constexpr (Law::pushes_across) largest = max(largest, abs(forces.across));
        if (any(largest > link.strongest)) [[unlikely]] {
            const auto within = [&](const Reals& force) { return max(min(force, link.strongest), -link.strongest); };
            link.clamps = select(largest > link.strongest, link.clamps + 1, link.clamps);
            forces.along[0] = within(forces.along[0]);
            forces.along[1] = within(forces.along[1]);
            forces.across = within(forces.across);
        }
        VIVACE_UNROLL
        for (int end = 0; end < 2; ++end) {
            const Reals along = forces.along[end] * link.mobility[end];
            const Reals across = (end == 0 ? forces.across : -forces.across) * link.mobility[end];
            drifts[end].x = Law::pushes_across ? multiply_add(-across, apart.y, along * apart.x) : along * apart.x;
            drifts[end].y = Law::pushes_across ? multiply_add(across, apart.x, along * apart.y) : along * apart.y;
            drifts[end].angle = forces.torque[end] * link.spin[end];
        }
    }

    template <class Team> VIVACE_INLINE void push_crowd(const Team& team, const Crowd crowd, List<Pair> pairs) const {
        const Sheet<Real> sheet = motion_.sheet;
        const auto shown = [&](auto values, int batch, int end) {
            return fetch(values.data(), crowd.links[batch].ends[end]);
        };
        in_stages<Contact>(team, pairs.batches<N>(), [&](const auto& stage) {
            stage([&](Contact& contact, int batch) {
                contact.apart.measure(sheet.between(shown(crowd.shown.x, batch, 0), shown(crowd.shown.x, batch, 1), 0),
                                      sheet.between(shown(crowd.shown.y, batch, 0), shown(crowd.shown.y, batch, 1), 1));
            });
            stage([&](Contact& contact, int) { contact.apart.aim(); });
            stage([&](Contact& contact, int batch) {
                find_drifts(crowd.links[batch], contact.apart, shown(crowd.shown.angle, batch, 0),
                            shown(crowd.shown.angle, batch, 1), contact.drifts);
            });
            stage([&](const Contact& contact, int batch) {
                const int lanes = pairs.lanes<N>(batch);
                VIVACE_UNROLL
                for (int end = 0; end < 2; ++end) {
                    const Indices<N>& seats = crowd.links[batch].ends[end];
                    const auto dx = nearest<Word<Real>>(contact.drifts[end].x, sheet.per_nm[0]);
                    const auto dy = nearest<Word<Real>>(contact.drifts[end].y, sheet.per_nm[1]);
                    const auto turn = nearest<std::uint32_t>(contact.drifts[end].angle, units_per_radian);
                    const auto add_lanes = [&](const auto& add) {
                        for (int lane = 0; lane < lanes; ++lane) {
                            const int seat = seats[lane];
                            add(crowd.pushed.x[seat], dx[lane]);
                            add(crowd.pushed.y[seat], dy[lane]);
                            add(crowd.pushed.angle[seat], turn[lane]);
                        }
                    };
                    if (team.is_alone()) {
                        add_lanes([](auto& sum, auto term) { sum += term; });
                    } else {
                        add_lanes([](auto& sum, auto term) { atomic_add(sum, term); });
                    }
                }
            });
        });
    }

    VIVACE_INLINE void count_clamps(const Link& link, int lanes) const {
        if (!any(link.clamps > 0)) return;
        for (int lane = 0; lane < lanes; ++lane) atomic_add(clamps_, static_cast<std::int64_t>(link.clamps[lane]));
    }

    const Law& law_;
    const Motion<Real>& motion_;
    std::int64_t first_step_;
    int steps_;
    std::int64_t& clamps_;
};

}  // namespace vivace::receptors

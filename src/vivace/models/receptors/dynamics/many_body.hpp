#pragma once

// The near particles that are not in isolated pairs form the many-body group, which may be of any size. Each step reads
// all places from one array, and adds its moves to another. They are integers, so pairs and particles may come in any
// order, and one barrier a step is enough.

#include "vivace/models/receptors/dynamics/fine_span.hpp"

namespace vivace::receptors {

template <class Law, int N> class ManyBodyGroup {
public:
    using Real = typename Law::Real;

    static constexpr std::size_t bytes(std::size_t members, std::size_t pairs) {
        return (members + N - 1) / N * (2 * N * sizeof(Seat) + sizeof(Member)) + (pairs + N - 1) / N * sizeof(Tie);
    }

    VIVACE_INLINE ManyBodyGroup(const FineSpan<Law>& span, List<std::int32_t> ids, List<Pair> pairs, std::byte* room)
        : span_(span),
          ids_(ids),
          pairs_(pairs),
          now_(reinterpret_cast<Seat*>(room)),
          next_(now_ + ids.batches<N>() * N),
          members_(reinterpret_cast<Member*>(next_ + ids.batches<N>() * N)),
          ties_(reinterpret_cast<Tie*>(members_ + ids.batches<N>())) {}

    /// `seat_of` gives each particle's place in the list of them.
    template <class Team> VIVACE_INLINE void move(const Team& team, const std::int32_t* seat_of) {
        const Motion<Real>& motion = span_.motion;
        team.each(ids_.batches<N>(), [&](int batch) {
            Member& member = members_[batch];
            member = motion.wake(ids_of<N>(ids_, batch), span_.start);
            for (int lane = 0; lane < N; ++lane) {
                now_[batch * N + lane] =
                    next_[batch * N + lane] = {member.place.x[lane], member.place.y[lane], member.place.angle[lane]};
            }
        });
        team.each(pairs_.batches<N>(), [&](int batch) {
            const auto ends = ends_of<N>(pairs_, batch);
            ties_[batch].link.tie(span_, ends, pairs_.lanes<N>(batch));
            VIVACE_UNROLL
            for (int end = 0; end < 2; ++end) ties_[batch].seats[end] = lanes_of(fetch(seat_of, ends[end]));
        });
        team.sync();
        for (int step = 0; step < span_.steps; ++step) {
            shake(team, step);
            push(team);
            team.sync();
            Seat* const past = now_;
            now_ = next_;
            next_ = past;
        }
        team.each(ids_.batches<N>(), [&](int batch) {
            motion.write({read(own_seats(batch)), members_[batch].kick}, ids_of<N>(ids_, batch), ids_.lanes<N>(batch));
        });
    }

private:
    /// It may lie beyond a wall, and is mirrored by whoever reads it.
    struct alignas(4 * sizeof(Word<Real>)) Seat {
        Word<Real> x, y;
        std::uint32_t angle;
    };
    static constexpr bool in_word4 = sizeof(Seat) == sizeof(Word4);
    using Seats = std::array<std::int32_t, N>;

    // In float these two have an odd number of words, so a warp's reads of shared memory do not collide.
    using Member = Walker<Real, N>;  ///< whose place is what its seat in `next_` still holds
    struct Tie {
        Link<Law, N> link;
        std::array<Seats, 2> seats;
    };

    VIVACE_INLINE static Seats own_seats(int batch) { return lanes_of(lane_numbers<N>() + batch * N); }

    VIVACE_INLINE Place<Real, N> read(const Seats& seats) const {
        if constexpr (in_word4) {
            const auto words = gather_word4<N>(View(reinterpret_cast<const Word4*>(now_)), seats.data());
            return {words[0], words[1], words[2]};
        } else {
            return {by_lane<Word<Real>, N>([&](int lane) { return now_[seats[lane]].x; }),
                    by_lane<Word<Real>, N>([&](int lane) { return now_[seats[lane]].y; }),
                    by_lane<std::uint32_t, N>([&](int lane) { return now_[seats[lane]].angle; })};
        }
    }

    template <class Team> VIVACE_INLINE void add(const Team& team, const Seats& seats, const Place<Real, N>& by) const {
        if constexpr (in_word4 && N > 1) {
            if (team.is_alone())
                return add_to_word4<N>(View(reinterpret_cast<Word4*>(next_)), seats.data(), {by.x, by.y, by.angle, 0});
        }
        for (int lane = 0; lane < N; ++lane) {
            Seat& seat = next_[seats[lane]];
            team.add(seat.x, by.x[lane]);
            team.add(seat.y, by.y[lane]);
            team.add(seat.angle, by.angle[lane]);
        }
    }

    template <class Team> VIVACE_INLINE void shake(const Team& team, int step) const {
        const Motion<Real> motion = span_.motion;  // a copy, which no store can alias
        team.each(ids_.batches<N>(), [&](int batch) {
            Member& member = members_[batch];
            const Seats seats = own_seats(batch);
            const Place<Real, N> place = read(seats);
            add(team, seats,
                motion.box.inside(place) + motion.template shake<Law::noise_bits>(member, step) - member.place);
            member.place = place;
        });
    }

    template <class Team> VIVACE_INLINE void push(const Team& team) const {
        struct Contact {
            Separation<Real, N> apart;
            std::array<Angles<N>, 2> angle;
            typename Link<Law, N>::Aspect aspect;
            Forces<Real, N> forces;
        };
        const SimulationBox<Real> box = span_.motion.box;
        in_stages<Contact, N>(team, pairs_.batches<N>(), [&](const auto& stage) {
            stage([&](Contact& contact, int batch) {
                const Place<Real, N> a = box.inside(read(ties_[batch].seats[0]));
                const Place<Real, N> b = box.inside(read(ties_[batch].seats[1]));
                contact.angle = {a.angle, b.angle};
                contact.apart.measure(box.between(a.x, b.x, 0), box.between(a.y, b.y, 1));
            });
            stage([&](Contact& contact, int) { contact.apart.aim(); });
            stage([&](Contact& contact, int batch) {
                const auto& constants = ties_[batch].link.constants;
                span_.law.face(contact.aspect, constants, contact.apart, contact.angle[0], contact.angle[1]);
            });
            stage([&](Contact& contact, int batch) {
                ties_[batch].link.find_forces(contact.forces, span_, contact.apart, contact.aspect);
            });
            stage([&](const Contact& contact, int batch) {
                const auto& [apart, angle, aspect, forces] = contact;
                const Tie& tie = ties_[batch];
                VIVACE_UNROLL
                for (int end = 0; end < 2; ++end) {
                    const auto along = forces.along[end] * tie.link.mobility[end];
                    const auto across = (end == 0 ? forces.across : -forces.across) * tie.link.mobility[end];
                    add(team, tie.seats[end],
                        box.move(Law::is_gradient ? multiply_add(-across, apart.y, along * apart.x) : along * apart.x,
                                 Law::is_gradient ? multiply_add(across, apart.x, along * apart.y) : along * apart.y,
                                 forces.torque[end] * tie.link.spin[end]));
                }
            });
        });
    }

    const FineSpan<Law>& span_;
    List<std::int32_t> ids_;
    List<Pair> pairs_;
    Seat *now_, *next_;
    Member* members_;
    Tie* ties_;
};

}  // namespace vivace::receptors

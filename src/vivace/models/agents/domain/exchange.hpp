#pragma once

// Migration and ghost cells, as in spatial decomposition for molecular dynamics (Plimpton 1995, J. Comput. Phys. 117,
// 1). Cells are addressed by position, never to "the 26 neighbors": a box may be thinner than the halo, and a cell may
// jump.

#include "vivace/comm/halo_transport.hpp"
#include "vivace/models/agents/domain/decomposition.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {

/// A cell on its way to a rank, as itself or as one of its periodic images.
struct Route {
    static constexpr int no_shift = 13;
    std::int32_t row;
    int rank;
    int image;

    /// In sides of the domain: -1, 0 or 1.
    VIVACE_INLINE int shift(int axis) const { return image / (axis == 0 ? 1 : axis == 1 ? 3 : 9) % 3 - 1; }
};

class Exchange {
public:
    Exchange(Device device, const Communicator& ranks, const Space& space)
        : device_(device), ranks_(ranks), space_(space), found_(device), transport_(device, ranks) {}

    /// Hands the cells that have left this rank's boxes to their owners. Their rows are then marked as gone.
    /// Returns whether any came or went.
    bool migrate(Cells& cells, const DomainDecomposition& decomposition);

    /// Copies every cell within `width` of this rank's boxes into the rows after its own.
    void make_ghosts(Cells& cells, const DomainDecomposition& decomposition, double width);
    void drop_ghosts();
    std::size_t ghosts() const { return receives_.total; }

    /// Brings the same ghosts up to date. The arguments have a row for each cell, the first `own` of them current.
    void refresh(View<Body> bodies, std::size_t own);
    void refresh(View<std::uint64_t> words, std::size_t own);

    /// The bodies' refresh in its three parts, with the sum of the ranks' counters on the way.
    void pack(View<const Body> bodies);
    StepCounters send_with(const StepCounters& own);
    void unpack(View<Body> ghosts);

private:
    struct Counts {
        std::vector<std::size_t> by_rank;
        std::size_t total = 0;
    };
    std::vector<std::uint64_t> send_records(Cells& cells, std::size_t count);

    Device device_;
    const Communicator& ranks_;
    Space space_;
    GrowingList<Route> found_;
    Buffer<Route> routes_;  // by rank
    Buffer<std::int32_t> rows_;
    Counts sends_, receives_;
    HaloTransport transport_;
};

struct FindMigrants {
    CellViews cells;
    BoxMap decomposition;
    Interior interior;
    int rank;
    Appender<Route> routes;
    VIVACE_INLINE void operator()(std::size_t i) const {
        if (interior.encloses(cells.at(i))) return;
        const int owner = decomposition.owner(cells.at(i));
        if (owner != rank && !cells.status_of(i).has(Status::gone))
            routes.add({static_cast<std::int32_t>(i), owner, Route::no_shift});
    }
};

struct MarkGone {
    View<const std::int32_t> rows;
    View<std::uint32_t> status;
    VIVACE_INLINE void operator()(std::size_t i) const { status[rows[i]] |= Status::gone; }
};

struct FindGhosts {
    Space space;
    CellViews cells;
    BoxMap decomposition;
    Interior interior;
    int rank;
    double width;
    Appender<Route> routes;

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Vec3 x = cells.at(i);
        if (interior.encloses(x, width)) return;
        Box images{{1, 1, 1}, {2, 2, 2}};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (!space.is_periodic() || axis >= space.dimensions) continue;
            if (x[axis] + width >= space.high[axis]) images.first[axis] = 0;
            if (x[axis] - width <= space.low[axis]) images.end[axis] = 3;
        }
        for (int c = images.first[2]; c < images.end[2]; ++c) {
            for (int b = images.first[1]; b < images.end[1]; ++b) {
                for (int a = images.first[0]; a < images.end[0]; ++a) {
                    const Vec3 image{x[0] + (a - 1) * space.side(0), x[1] + (b - 1) * space.side(1),
                                     x[2] + (c - 1) * space.side(2)};
                    route(static_cast<std::int32_t>(i), a + 3 * b + 9 * c, image);
                }
            }
        }
    }

    VIVACE_INLINE void route(std::int32_t row, int image, const Vec3& x) const {
        const Int3 first = decomposition.box_at(x, -width);
        const Int3 last = decomposition.box_at(x, width);
        if (image == Route::no_shift && first[0] == last[0] && first[1] == last[1] && first[2] == last[2]) return;
        int previous = -1;  // ranks rise with the boxes' numbers, so this is enough to name each once
        for (int c = first[2]; c <= last[2]; ++c) {
            for (int b = first[1]; b <= last[1]; ++b) {
                for (int a = first[0]; a <= last[0]; ++a) {
                    const int to = decomposition.rank_of({a, b, c});
                    if (to != previous && (to != rank || image != Route::no_shift)) routes.add({row, to, image});
                    previous = to;
                }
            }
        }
    }
};

struct PackBodies {
    View<const Route> routes;
    View<const Body> bodies;
    std::array<std::uint32_t, 3> period;
    View<Body> outbox;
    VIVACE_INLINE void operator()(std::size_t i) const {
        const Route route = routes[i];
        Body body = bodies[route.row];
        if (route.image != Route::no_shift) {
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) body.words[axis] += route.shift(axis) * period[axis];
        }
        outbox[i] = body;
    }
};

template <class T> struct CopyRows {
    View<const T> from;
    View<T> to;
    VIVACE_INLINE void operator()(std::size_t i) const { to[i] = from[i]; }
};

}  // namespace vivace::agents

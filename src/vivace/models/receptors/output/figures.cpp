#include "vivace/models/receptors/output/figures.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>

namespace vivace::receptors {
namespace {

/// Adds a stroke to a curve, and lifts the pen.
void stroke(Curve& curve, const std::vector<Vec2>& points) {
    for (const Vec2& point : points) add_point(curve, point);
    add_point(curve, {NAN, NAN});
}

Vec2 toward(Vec2 from, double angle, double distance) {
    return {from.x + distance * std::cos(angle), from.y + distance * std::sin(angle)};
}

/// An outline, with a tick for each site.
void draw_disc(Curve& curve, const Species& species, Vec2 center, double angle) {
    constexpr int corners = 24;
    std::vector<Vec2> rim(corners + 1);
    for (int i = 0; i <= corners; ++i) rim[i] = toward(center, 2 * pi * i / corners, species.radius);
    stroke(curve, rim);
    for (const Species::Site& site : species.sites) {
        stroke(curve, {toward(center, angle + site.angle, 0.6 * species.radius),
                       toward(center, angle + site.angle, species.radius)});
    }
}

using Course = std::function<ReplicaMean(std::size_t time)>;

Plot over_time(const CountHistory& record, const std::string& label,
               const std::vector<std::pair<std::string, Course>>& courses) {
    const std::vector<double>& times = record.times();
    const bool in_ms = times.back() >= 2000;
    const std::size_t stride = times.size() / 500 + 1;
    Plot plot{{in_ms ? "Time (ms)" : "Time (µs)"}, {label}, {}};
    for (const auto& [name, course] : courses) {
        std::vector<double> x;
        std::vector<ReplicaMean> estimates;
        for (std::size_t time = 0; time < times.size(); time += stride) {
            x.push_back(times[time] / (in_ms ? 1000 : 1));
            estimates.push_back(course(time));
        }
        for (double& low : plot.curves.emplace_back(banded(name, x, estimates)).low) low = std::max(low, 0.0);
    }
    return plot;
}

Course course_of(const CountHistory& record, int place) {
    return [&record, place](std::size_t time) { return record.estimate(place, time); };
}

std::vector<Figure> sizes_over_time(const CountHistory& record) {
    const int last = std::min(record.layout().sizes + 1, 6);
    std::vector<std::pair<std::string, Course>> courses;
    for (int size = 2; size < last; ++size)
        courses.emplace_back(fmt::format("{} particles", size), course_of(record, record.layout().size(size)));
    courses.emplace_back(fmt::format("{} or more", last),
                         [&](std::size_t time) { return record.estimate_from_size(last, time); });
    Plot plot = over_time(record, "Clusters", courses);
    while (plot.curves.size() > 1 && std::ranges::max(plot.curves.back().y) == 0) plot.curves.pop_back();
    const std::string caption = "The mean over the replicas, with its 95% confidence band.";
    std::vector<Figure> figures;
    if (plot.curves.size() > 1 && std::ranges::max(plot.curves[0].y) > 10 * std::ranges::max(plot.curves[1].y)) {
        figures.push_back({"Pairs over time", caption, Plot{plot.x, plot.y, {plot.curves[0]}}});  // they dwarf the rest
        plot.curves.erase(plot.curves.begin());
    }
    figures.push_back({"Cluster sizes over time", caption, plot});
    return figures;
}

Figure size_distribution(const CountHistory& record, std::size_t first) {
    const CountLayout& layout = record.layout();
    Plot plot{{"Size"}, {"Clusters", true}, {}};
    for (const bool in_chains : {false, true}) {
        std::vector<double> sizes;
        std::vector<ReplicaMean> estimates;
        for (int size = 1; size <= layout.sizes + 1; ++size) {
            const ReplicaMean estimate =
                record.estimate(in_chains ? layout.chains(size) : layout.size(size), first, record.times().size());
            if (!(estimate.mean > 0)) continue;
            sizes.push_back(size);
            estimates.push_back(estimate);
        }
        Curve& bars =
            plot.curves.emplace_back(banded(in_chains ? "in receptor chains" : "in particles", sizes, estimates));
        bars.style = Curve::Style::bars;
        for (double& low : bars.low) low = std::max(low, 0.0);
    }
    return {"Distribution of sizes",
            fmt::format(
                "The mean from {:g} µs on. A microscope counts receptor chains. Sizes above {} stand together at {}.",
                record.times()[first], layout.sizes, layout.sizes + 1),
            plot};
}

}  // namespace

Curve banded(std::string name, std::vector<double> x, const std::vector<ReplicaMean>& estimates) {
    Curve curve{std::move(name), std::move(x), {}};
    const bool has_band =
        std::ranges::any_of(estimates, [](const ReplicaMean& estimate) { return estimate.count > 1; });
    for (const ReplicaMean& estimate : estimates) {
        curve.y.push_back(estimate.mean);
        if (!has_band) continue;
        curve.low.push_back(estimate.mean - estimate.margin);
        curve.high.push_back(estimate.mean + estimate.margin);
    }
    return curve;
}

std::vector<Figure> count_figures(const CountHistory& record, std::size_t first) {
    const auto group = [&](const std::string& name) {
        std::vector<std::pair<std::string, Course>> courses;
        for (const CountHistory::Column& column : record.columns()) {
            if (column.group == name) courses.emplace_back(column.name, course_of(record, column.place));
        }
        return courses;
    };
    std::vector<Figure> figures = sizes_over_time(record);
    if (record.layout().rules > 0) {
        figures.push_back({"Bonds", "By rule. The averages mean little until these curves have leveled off.",
                           over_time(record, "Bonds", group("rules"))});
    }
    if (record.layout().motifs > 0) {
        figures.push_back({"Signaling motifs", "Particles with enough partners. Two of them may share a partner.",
                           over_time(record, "Motifs", group("motifs"))});
    }
    figures.push_back(size_distribution(record, first));
    return figures;
}

Figure membrane_figure(const System& system, const Configuration& configuration, int replica) {
    constexpr double most_points = 8000;
    const double share = std::sqrt(std::min(1.0, most_points / system.particles()));
    std::vector<int> sizes(configuration.poses.size());
    for (const int cluster : configuration.cluster_of) ++sizes[cluster];
    Plot plot{{"x (nm)"}, {"y (nm)"}, {}, {}, true};
    for (const char* name : {"free", "in pairs", "in clusters of 3 to 5", "in larger clusters"})
        plot.curves.push_back({name, {}, {}, Curve::Style::points});
    for (std::size_t i = 0; i < configuration.poses.size(); ++i) {
        const Pose& pose = configuration.poses[i];
        if (pose.x > share * system.membrane.size[0] || pose.y > share * system.membrane.size[1]) continue;
        const int size = sizes[configuration.cluster_of[i]];
        Curve& curve = plot.curves[size > 5 ? 3 : std::min(size - 1, 2)];
        add_point(curve, pose);
    }
    std::string caption =
        fmt::format("Replica {} at the end{}. Dots are not to scale.", replica, share < 1 ? ", in one corner" : "");
    if (plot.curves[0].x.size() > 1000) {  // they would hide the clusters
        caption += fmt::format(" The {} free particles are left out.", plot.curves[0].x.size());
        plot.curves[0].x = plot.curves[0].y = {};
    }
    return {"The membrane", caption, plot};
}

Figure close_ups(const System& system, const Configuration& configuration) {
    constexpr std::size_t most_discs = 600;
    std::size_t count = 0;
    double cell = 0;
    std::vector<int> place(configuration.poses.size(), -1);  // of the clusters that are drawn, by member
    std::string sizes;
    for (std::size_t discs = 0; count < std::min<std::size_t>(configuration.clusters.size(), 6) && discs < most_discs;
         ++count) {
        const Configuration::Cluster& cluster = configuration.clusters[count];
        for (std::size_t m = 0; m < cluster.members.size() && discs < most_discs; ++m, ++discs) {
            const int i = cluster.members[m];
            place[i] = static_cast<int>(count);
            const double out = std::max(std::abs(configuration.unwrapped[i].x - cluster.center.x),
                                        std::abs(configuration.unwrapped[i].y - cluster.center.y));
            cell = std::max(cell, 2 * out + 3 * system.species[configuration.species[i]].radius);
        }
        sizes += fmt::format("{}{}", count > 0 ? ", " : "", cluster.members.size());
    }
    const auto drawn_at = [&](int i) {
        const Vec2 center = configuration.clusters[place[i]].center;
        const int row = count > 3 && place[i] < 3 ? 1 : 0;
        return Vec2{configuration.unwrapped[i].x - center.x + cell * (place[i] % 3),
                    configuration.unwrapped[i].y - center.y + cell * row};
    };
    Plot plot{{"x (nm)"}, {"y (nm)"}, {}, {}, true};
    for (const Species& species : system.species) plot.curves.push_back({species.name, {}, {}});
    for (int i = 0; i < std::ssize(place); ++i) {
        if (place[i] >= 0)
            draw_disc(plot.curves[configuration.species[i]], system.species[configuration.species[i]], drawn_at(i),
                      configuration.poses[i].angle);
    }
    Curve& bonds = plot.curves.emplace_back(Curve{"bonds", {}, {}});
    for (const DiscFrame::Bond& bond : configuration.bonds) {
        if (place[bond.first] < 0 || place[bond.second] < 0) continue;
        const Vec2 from = drawn_at(bond.first);
        const Vec2 displacement =
            system.membrane.between(configuration.poses[bond.first], configuration.poses[bond.second]);
        stroke(bonds, {from, {from.x + displacement.x, from.y + displacement.y}});
    }
    const bool cut = configuration.clusters[0].members.size() > most_discs;
    return {"The largest clusters",
            fmt::format("Of that replica, to scale and side by side, with {} particles{}. Ticks mark binding sites.",
                        sizes, cut ? fmt::format(", of which {} are drawn", most_discs) : ""),
            plot};
}

std::vector<Figure> spatial_figures(std::vector<Curve> h, std::vector<Curve> g, const std::string& remark) {
    for (Curve& curve : g) {  // a ring stands at its middle
        for (std::size_t i = curve.x.size(); i-- > 0;) curve.x[i] = (curve.x[i] + (i > 0 ? curve.x[i - 1] : 0)) / 2;
    }
    return {{"Ripley's H", "√(K/π) − r, which is 0 for random points and above 0 where they cluster." + remark,
             Plot{{"Radius (nm)"}, {"H (nm)"}, std::move(h)}},
            {"Pair correlation", "The density of points at a distance from one, relative to random points.",
             Plot{{"Distance (nm)"}, {"g"}, std::move(g)}}};
}

}  // namespace vivace::receptors

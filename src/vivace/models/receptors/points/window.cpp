#include "vivace/models/receptors/points/window.hpp"

#include <algorithm>
#include <cmath>

namespace vivace::receptors {

Chords joined(Chords intervals) {
    std::sort(intervals.begin(), intervals.end());
    Chords chords;
    for (const auto& interval : intervals) {
        if (chords.empty() || interval[0] > chords.back()[1]) chords.push_back(interval);
        chords.back()[1] = std::max(chords.back()[1], interval[1]);
    }
    return chords;
}

Window::Window(const Shape& shape, double bottom, double top, int rows)
    : bottom_(bottom), row_height_((top - bottom) / rows), rows_(rows) {
    for (int row = 0; row < rows; ++row) {
        rows_[row] = shape(bottom + (row + 0.5) * row_height_);
        for (const auto& [left, right] : rows_[row]) area_ += (right - left) * row_height_;
    }
}

Window Window::rectangle(Vec2 low, Vec2 high) {
    return {[&](double /*y*/) { return Chords{{low.x, high.x}}; }, low.y, high.y, 1024};
}

bool Window::contains(Vec2 point) const {
    const double row = (point.y - bottom_) / row_height_;
    if (row < 0 || row > static_cast<double>(rows_.size())) return false;
    const auto holds_it = [&](const auto& chord) { return chord[0] <= point.x && point.x <= chord[1]; };
    return std::ranges::any_of(rows_[std::min(static_cast<std::size_t>(row), rows_.size() - 1)], holds_it);
}

double Window::shared_length(double right, std::size_t up) const {
    double length = 0;
    for (std::size_t row = 0; row + up < rows_.size(); ++row) {
        auto moved = rows_[row].begin();
        auto fixed = rows_[row + up].begin();
        while (moved != rows_[row].end() && fixed != rows_[row + up].end()) {
            const double end = (*moved)[1] + right;
            length += std::max(0.0, std::min(end, (*fixed)[1]) - std::max((*moved)[0] + right, (*fixed)[0]));
            ++(end < (*fixed)[1] ? moved : fixed);
        }
    }
    return length;
}

double Window::covariance(Vec2 shift) const {
    const double right = shift.y < 0 ? -shift.x : shift.x;
    const double rows = std::abs(shift.y) / row_height_;
    const auto whole = static_cast<std::size_t>(rows);
    return row_height_ *
           std::lerp(shared_length(right, whole), shared_length(right, whole + 1), rows - std::floor(rows));
}

std::vector<Vec2> Window::edge(int rows) const {
    std::vector<Vec2> ends;
    for (std::size_t row = 0; row < rows_.size(); row += rows_.size() / rows + 1) {
        for (const auto& chord : rows_[row]) {
            for (const double x : chord) ends.push_back({x, bottom_ + (static_cast<double>(row) + 0.5) * row_height_});
        }
    }
    return ends;
}

// A direction in the upper half plane is t = dx / (|dx| + |dy|), from -1 to 1, which needs no arc tangent.
EdgeCorrection::EdgeCorrection(const Window& window, double reach)
    : area_(window.area()), per_nm_(distances / reach), covariance_(distances + 1) {
    for (int i = 0; i <= distances; ++i) {
        auto& ring = covariance_[i];
        double sum = 0;
        double angles = 0;
        for (int j = 0; j <= directions; ++j) {
            const double t = 2.0 * j / directions - 1;
            const double norm = std::hypot(t, 1 - std::abs(t));
            const double scale = reach * i / distances / norm;
            ring[j] = window.covariance({scale * t, scale * (1 - std::abs(t))});
            if (j == directions) continue;   // which is the first direction again
            sum += ring[j] / (norm * norm);  // d(angle) = dt / norm^2
            angles += 1 / (norm * norm);
        }
        if (std::ranges::min(ring) < 0.25 * sum / angles) ring.fill(sum / angles);
    }
}

}  // namespace vivace::receptors

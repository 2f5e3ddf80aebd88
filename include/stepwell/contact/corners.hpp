// Finds where an obstacle's path has a corner or a jump. A crowded step ends there, as within one an obstacle
// follows a parabola.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <concepts>

namespace stepwell::detail::contact {

/// `path_at(t)` is the obstacle's motion at t. It is about `size` from the origin, in the precision
/// `rounding`.
template <std::invocable<double> PathAt>
class CornerSearch {
public:
    CornerSearch(PathAt path_at, double size, double rounding)
        : path_at_(path_at), size_(size), rounding_(rounding) {}

    /// The last time before the first corner between these times, or `never`.
    double first_between(double from, double to) {
        span_ = to - from;
        const Sample start = sample(from);
        double first = never;
        for (int found = 0; found < 64; ++found) {
            const double corner = any_between(start, sample(smaller(first, to)));
            if (corner == never)
                break;
            first = corner;
        }
        return first;
    }

private:
    struct Sample {
        double t = 0;
        Path path;
    };

    Sample sample(double t) { return {t, path_at_(t)}; }

    /// By how much, as a speed, the two fail to lie on one parabola, beyond what rounding explains.
    [[nodiscard]] double misfit(const Sample& a, const Sample& b) const {
        const double h = b.t - a.t;
        const Path sum{a.path.position + b.path.position, a.path.velocity + b.path.velocity,
                       a.path.acceleration + b.path.acceleration};
        const double speed = length(sum.velocity) + (span_ * length(sum.acceleration));
        const double noise = 8 * rounding_ * (size_ + length(sum.position) + (speed * std::abs(b.t))) / span_;
        return length(b.path.velocity - a.path.velocity - ((h / 2) * sum.acceleration)) +
               (length(b.path.position - a.path.position - ((h / 2) * sum.velocity)) / span_) - noise -
               (1e-6 * speed);
    }

    /// Follows the half that fits worse. A smooth path's misfit falls as h^3, and a corner's stays.
    double any_between(Sample a, Sample b) {
        for (int halvings = 0; halvings < 128; ++halvings) {
            const Sample middle = sample((a.t + b.t) / 2);
            const double left = misfit(a, middle);
            const double right = misfit(middle, b);
            if (!(left > 0 || right > 0))
                return never;
            if (middle.t == a.t || middle.t == b.t)
                break;
            (left >= right ? b : a) = middle;
        }
        return a.t;
    }

    PathAt path_at_;
    double size_;
    double rounding_;
    double span_ = 0;
};

} // namespace stepwell::detail::contact

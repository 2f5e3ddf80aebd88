#include "draw/trace.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::draw {

Trace::Trace(std::size_t capacity) : capacity_(std::max<std::size_t>(capacity, 64)) {}

Trace::Extremes Trace::extremes_of(const Numbered& only) {
    return {only, only, only, only, only, only};
}

void Trace::widen(Extremes& extremes, const Numbered& next) {
    auto& [first, last, left, right, bottom, top] = extremes;
    last = next;
    if (next.point.x < left.point.x) {
        left = next;
    }
    if (next.point.x > right.point.x) {
        right = next;
    }
    if (next.point.y < bottom.point.y) {
        bottom = next;
    }
    if (next.point.y > top.point.y) {
        top = next;
    }
}

void Trace::append(std::vector<Numbered>& to, Extremes extremes) {
    std::ranges::sort(extremes, {}, &Numbered::index);
    for (const Numbered& extreme : extremes) {
        if (to.empty() || to.back().index != extreme.index) {
            to.push_back(extreme);
        }
    }
}

void Trace::add(Point point) {
    if (!std::isfinite(point.x) || !std::isfinite(point.y)) {
        return;
    }
    const Numbered next{count_++, point};
    if (is_open_) {
        widen(open_, next);
    } else {
        open_ = extremes_of(next);
    }
    is_open_ = (count_ & (stride_ - 1)) != 0;
    if (!is_open_) {
        append(kept_, open_);
        while (kept_.size() > capacity_) {
            thin();
        }
    }
}

// Joins the stretches in pairs. The extremes of a pair are among those of its halves.
void Trace::thin() {
    stride_ *= 2;
    std::vector<Numbered> fewer;
    Extremes stretch = extremes_of(kept_.front());
    for (const Numbered& next : kept_) {
        if (next.index / stride_ == stretch.front().index / stride_) {
            widen(stretch, next);
        } else {
            append(fewer, stretch);
            stretch = extremes_of(next);
        }
    }
    append(fewer, stretch);
    kept_ = std::move(fewer);
}

std::vector<Point> Trace::points() const {
    std::vector<Numbered> tail;
    if (is_open_) {
        append(tail, open_);
    }
    std::vector<Point> all(kept_.size() + tail.size());
    const auto rest = std::ranges::transform(kept_, all.begin(), &Numbered::point).out;
    std::ranges::transform(tail, rest, &Numbered::point);
    return all;
}

} // namespace stepwell::draw

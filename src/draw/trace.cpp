#include "draw/trace.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace stepwell::draw {

Trace::Trace(std::size_t capacity, bool over_time)
    : capacity_(std::max<std::size_t>(capacity, 64)), over_time_(over_time) {}

Trace::Extremes Trace::extremes_of(const Numbered& only) {
    return {only, only, only, only, only, only};
}

void Trace::widen(Extremes& extremes, const Numbered& next) {
    auto& [first, last, left, right, bottom, top] = extremes;
    last = next;
    if (next.point.x < left.point.x)
        left = next;
    if (next.point.x > right.point.x)
        right = next;
    if (next.point.y < bottom.point.y)
        bottom = next;
    if (next.point.y > top.point.y)
        top = next;
}

void Trace::append(std::vector<Numbered>& to, Extremes extremes) {
    std::ranges::sort(extremes, {}, &Numbered::index);
    for (const Numbered& extreme : extremes)
        if (to.empty() || to.back().index != extreme.index)
            to.push_back(extreme);
}

void Trace::add(Point point) {
    if (!std::isfinite(point.x) || !std::isfinite(point.y))
        return;
    const Numbered next{count_++, point};
    if (over_time_)
        spread(next);
    if (is_open_)
        widen(open_, next);
    else
        open_ = extremes_of(next);
    is_open_ = (count_ & (stride_ - 1)) != 0;
    if (!is_open_) {
        append(kept_, open_);
        while (kept_.size() > capacity_)
            thin();
    }
}

void Trace::spread(const Numbered& next) {
    const auto keep_if_apart = [this](const Numbered& each) {
        if (spread_.empty() || std::abs(each.point.x - spread_.back().point.x) > spacing_)
            spread_.push_back(each);
    };
    keep_if_apart(next);
    if (const std::size_t most = capacity_ / 4; spread_.size() > most) {
        spacing_ = 2 * std::abs(next.point.x - spread_.front().point.x) / static_cast<double>(most);
        std::ranges::for_each(std::exchange(spread_, {}), keep_if_apart);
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
    std::vector<Numbered> extremes = kept_;
    if (is_open_)
        append(extremes, open_);
    std::vector<Numbered> merged;
    std::ranges::set_union(extremes, spread_, std::back_inserter(merged), {}, &Numbered::index,
                           &Numbered::index);
    std::vector<Point> all(merged.size());
    std::ranges::transform(merged, all.begin(), &Numbered::point);
    return all;
}

} // namespace stepwell::draw

#include "model/graph/lookup_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stepwell::model {

std::size_t LookupTable::segment(double at) const {
    // A run that ends on the last knot may sample t + h, which can round to just past it.
    const double slack = outside == Outside::error ? 4 * std::numeric_limits<double>::epsilon() *
                                                         std::max(std::abs(x.front()), std::abs(x.back()))
                                                   : 0;
    // A run in float sees the knot itself rounded.
    if (!(at >= x.front() - slack) && at != static_cast<float>(x.front()))
        return 0;
    if (at > x.back() + slack && at != static_cast<float>(x.back()))
        return x.size();
    return static_cast<std::size_t>(std::upper_bound(x.begin() + 1, x.end() - 1, at) - x.begin());
}

double LookupTable::value(double at, std::size_t segment) const {
    if (segment > 0 && segment < x.size()) {
        const double fraction = (at - x[segment - 1]) / (x[segment] - x[segment - 1]);
        return fraction == 1 ? y[segment] : y[segment - 1] + (fraction * (y[segment] - y[segment - 1]));
    }
    if (outside == Outside::error || std::isnan(at))
        return std::numeric_limits<double>::quiet_NaN();
    if (outside == Outside::zero)
        return 0;
    return segment == 0 ? y.front() : y.back();
}

double LookupTable::slope(std::size_t segment) const {
    if (segment == 0 || segment >= x.size())
        return 0;
    return (y[segment] - y[segment - 1]) / (x[segment] - x[segment - 1]);
}

} // namespace stepwell::model

#include "engine/interpreter/table_operation.hpp"

#include <limits>

namespace stepwell::engine {

double table_operation(const model::Table& table, model::Op op, double a, double b) {
    if (op == model::Op::table_segment) {
        return static_cast<double>(table.segment(a));
    }
    const double segment = op == model::Op::table_slope ? a : b;
    if (segment >= 0 && segment <= static_cast<double>(table.x.size())) {
        const auto index = static_cast<std::size_t>(segment);
        return op == model::Op::table_slope ? table.slope(index) : table.value(a, index);
    }
    return std::numeric_limits<double>::quiet_NaN();
}

} // namespace stepwell::engine

// An explicit Butcher table: its order, and the library's form of it.
#pragma once

#include <stepwell/methods/table.hpp>

#include <string>
#include <vector>

namespace stepwell::model {

inline constexpr std::size_t most_butcher_stages = detail::most_stages - 1;

struct Butcher {
    std::vector<std::vector<double>> a; ///< row i has i entries
    std::vector<double> b{};
    std::vector<double> c{};          ///< empty: the row sums
    std::vector<double> b_embedded{}; ///< empty: no error control
};

struct ButcherOrder {
    int order = 0;
    std::string first_failure; ///< "sum b_i c_i^2 is 0.25, not 1/3"
};

/// Of the step with these weights. No weights have order 0.
ButcherOrder order_of(const Butcher& butcher, const std::vector<double>& weights);

detail::Table table_of(const Butcher& butcher, int order, int embedded_order);

} // namespace stepwell::model

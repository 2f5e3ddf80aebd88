// The vector types and functions that an exported header brings along, if it uses them.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::exporter {

struct Helpers {
    std::set<std::size_t> widths;                                 ///< of vectors
    std::set<std::string_view> functions;                         ///< whole definitions
    std::vector<std::shared_ptr<const std::vector<double>>> data; ///< math::data_1 ...
    bool pi = false;
    bool tables = false;

    [[nodiscard]] std::string definitions() const;
};

} // namespace stepwell::exporter

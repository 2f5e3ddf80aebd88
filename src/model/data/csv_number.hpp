// Numbers as spreadsheets show them: 1.234,5 or 1,234.5 or 1 234,5.
#pragma once

#include <optional>
#include <string_view>

namespace stepwell::model {

/// The cell's number, if it is one with this decimal mark. Digits may be grouped in threes.
std::optional<double> cell_number(std::string_view cell, char decimal);
/// With either mark.
bool is_cell_number(std::string_view cell);
/// Empty, or NaN.
bool is_missing_sample(std::string_view cell);

/// What a set of cells shows about their decimal mark.
class DecimalEvidence {
public:
    void add(std::string_view cell);

    /// The only mark that some cell can be read with; 0 if no cell tells, or they disagree.
    [[nodiscard]] char mark() const;
    [[nodiscard]] bool disagrees() const { return point_ && comma_; }

private:
    bool point_ = false;
    bool comma_ = false;
};

} // namespace stepwell::model

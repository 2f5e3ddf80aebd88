// A table of text, for the terminal or for Markdown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace stepwell::report {

enum class Align : std::uint8_t { left, right };

struct Heading {
    std::string text;
    Align align = Align::left;
};

/// Cells are plain text: each form escapes them as it needs.
class TextTable {
public:
    struct Row {
        std::vector<std::string> cells;
        bool runs_on = false;

        [[nodiscard]] bool runs_on_from(std::size_t cell) const {
            return runs_on && cell + 1 == cells.size();
        }
    };

    explicit TextTable(std::vector<Heading> headings);

    /// Missing cells are empty.
    void add_row(std::vector<std::string> cells);
    /// A row whose last cell runs on across the remaining columns, without widening them.
    void add_remark(std::vector<std::string> cells);
    [[nodiscard]] bool empty() const { return rows_.empty(); }
    [[nodiscard]] const std::vector<Heading>& headings() const { return headings_; }
    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

    /// Aligned, each line ending in a line feed. If every heading is empty there is no heading line.
    [[nodiscard]] std::string text(int indent = 0) const;
    [[nodiscard]] std::string markdown() const;

private:
    [[nodiscard]] Row heading_row() const;

    std::vector<Heading> headings_;
    std::vector<Row> rows_;
};

} // namespace stepwell::report

// A result as a page.
#pragma once

#include "report/text/text_table.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::report {

/// Paragraphs, tables and code: for the terminal, for Markdown, and as blocks for a face that lays them out.
class Page {
public:
    struct Block {
        enum class Kind : std::uint8_t { lines, list, table, code };
        Kind kind = Kind::lines;
        std::vector<std::string> texts{}; ///< the lines, the items, or the language and the code
        TextTable table{{}};
    };

    /// A paragraph, unless empty.
    void say(std::string_view sentences);
    /// The same, broken only at its own line feeds.
    void lines(std::string_view text);
    void list(std::span<const std::string> items);
    void table(const TextTable& rows, int indent = 0);
    void code(std::string_view language, std::string_view lines);
    /// Only Markdown shows these.
    void section(std::string_view title);
    void picture(std::string_view caption, std::string_view file);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const std::string& markdown() const { return markdown_; }
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

private:
    void add(std::string_view text, std::string_view markdown);

    std::string text_;
    std::string markdown_;
    std::vector<Block> blocks_;
};

} // namespace stepwell::report

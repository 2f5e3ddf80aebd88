// A result as a page.
#pragma once

#include "report/text/text_table.hpp"

#include <span>
#include <string>
#include <string_view>

namespace stepwell::report {

/// Paragraphs, tables and code, for the terminal and for Markdown at once.
class Page {
public:
    /// A paragraph, unless empty.
    void say(std::string_view sentences);
    void list(std::span<const std::string> items);
    void table(const TextTable& rows);
    void code(std::string_view language, std::string_view lines);
    /// Only Markdown shows these.
    void section(std::string_view title);
    void picture(std::string_view caption, std::string_view file);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const std::string& markdown() const { return markdown_; }

private:
    void add(std::string_view text, std::string_view markdown);

    std::string text_;
    std::string markdown_;
};

} // namespace stepwell::report

#include "report/text/page.hpp"

#include "report/format.hpp"

#include <fmt/format.h>

namespace stepwell::report {
namespace {

std::string wrapped(std::string_view sentences, std::string_view indent) {
    constexpr std::size_t width = 100;
    std::string lines;
    std::size_t used = 0;
    while (!sentences.empty()) {
        const std::string_view word = sentences.substr(0, sentences.find(' '));
        sentences.remove_prefix(std::min(sentences.size(), word.size() + 1));
        const bool breaks = used > 0 && used + 1 + word.size() > width;
        if (used > 0)
            lines += breaks ? "\n" + std::string(indent) : " ";
        used = (breaks ? indent.size() : used + 1) + word.size();
        lines += word;
    }
    return lines + '\n';
}

} // namespace

void Page::add(std::string_view text, std::string_view markdown) {
    if (!text.empty())
        text_ += (text_.empty() ? "" : "\n") + std::string(text);
    markdown_ += (markdown_.empty() ? "" : "\n") + std::string(markdown);
}

void Page::say(std::string_view sentences) {
    if (!sentences.empty())
        add(wrapped(one_line(sentences), ""), markdown_text(sentences) + '\n');
}

void Page::list(std::span<const std::string> items) {
    std::string text;
    std::string markdown;
    for (const std::string& item : items) {
        text += wrapped(one_line(item), "  ");
        markdown += "- " + markdown_text(item) + '\n';
    }
    if (!items.empty())
        add(text, markdown);
}

void Page::table(const TextTable& rows) {
    if (!rows.empty())
        add(rows.text(), rows.markdown());
}

void Page::code(std::string_view language, std::string_view lines) {
    std::string indented = "    ";
    for (const char c : lines)
        indented += c == '\n' ? "\n    " : std::string(1, c);
    add(indented + '\n', fmt::format("```{}\n{}\n```\n", language, lines));
}

void Page::section(std::string_view title) {
    add("", fmt::format("## {}\n", title));
}

void Page::picture(std::string_view caption, std::string_view file) {
    add("", fmt::format("![{}]({})\n", caption, file));
}

} // namespace stepwell::report

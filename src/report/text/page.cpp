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
    if (sentences.empty())
        return;
    add(wrapped(one_line(sentences), ""), markdown_text(sentences) + '\n');
    blocks_.push_back({.texts = {one_line(sentences)}});
}

void Page::lines(std::string_view text) {
    if (text.ends_with('\n'))
        text.remove_suffix(1);
    if (text.empty())
        return;
    add(std::string(text) + '\n', markdown_text(text) + '\n');
    blocks_.push_back({.texts = {std::string(text)}});
}

void Page::list(std::span<const std::string> items) {
    std::string text;
    std::string markdown;
    for (const std::string& item : items) {
        text += wrapped(one_line(item), "  ");
        markdown += "- " + markdown_text(item) + '\n';
    }
    if (items.empty())
        return;
    add(text, markdown);
    blocks_.push_back({.kind = Block::Kind::list, .texts = {items.begin(), items.end()}});
}

void Page::table(const TextTable& rows, int indent) {
    if (rows.empty())
        return;
    add(rows.text(indent), rows.markdown());
    blocks_.push_back({.kind = Block::Kind::table, .table = rows});
}

void Page::code(std::string_view language, std::string_view lines) {
    std::string indented = "    ";
    for (const char c : lines)
        indented += c == '\n' ? "\n    " : std::string(1, c);
    add(indented + '\n', fmt::format("```{}\n{}\n```\n", language, lines));
    blocks_.push_back({.kind = Block::Kind::code, .texts = {std::string(language), std::string(lines)}});
}

void Page::section(std::string_view title) {
    add("", fmt::format("## {}\n", title));
}

void Page::picture(std::string_view caption, std::string_view file) {
    add("", fmt::format("![{}]({})\n", caption, file));
}

} // namespace stepwell::report

// Reads what the command printed. It keeps nlohmann_json, which is slow to compile, out of the suites.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stepwell::test {

/// A part of a document. Reading the wrong kind, or a missing key, throws.
class Json {
public:
    static Json parse(std::string_view text);

    [[nodiscard]] bool is_null() const;
    [[nodiscard]] bool contains(std::string_view key) const;
    [[nodiscard]] Json operator[](std::string_view key) const;
    [[nodiscard]] Json operator[](std::size_t index) const;
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] std::vector<Json> items() const;
    [[nodiscard]] std::vector<std::pair<std::string, Json>> members() const;
    [[nodiscard]] std::string dump() const;

private:
    using Node = std::shared_ptr<const nlohmann::ordered_json>;
    explicit Json(Node node) : node_(std::move(node)) {}

    Node node_; ///< shares the whole document
};

} // namespace stepwell::test

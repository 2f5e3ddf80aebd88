// The exported State, and how it maps onto the variables that the library's calls take.
#pragma once

#include "export/printer.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace stepwell::exporter {

/// A member of State.
struct Member {
    enum class Role : std::uint8_t { position, velocity, first_order, carried };

    Role role = Role::carried;
    std::string type;
    std::string name;
    std::string part_name; ///< in the library's variable: a velocity has its position's
    std::string comment;
    std::string start;
    std::size_t first = 0; ///< its first integrated scalar
    std::size_t width = 1;
    std::size_t count = 0; ///< its elements, if it is a std::vector
};

class Layout {
public:
    /// Everything that may ask whether a contact holds must have been printed.
    explicit Layout(Printer& printer);

    [[nodiscard]] const std::vector<Member>& members() const { return members_; }
    [[nodiscard]] bool second_order() const { return second_order_; }
    [[nodiscard]] bool mixed() const { return second_order_ && first_order_; }
    /// "y", "x, v" or "x, v, w".
    [[nodiscard]] std::string variables() const;
    /// The same with their types, as a function's parameters.
    [[nodiscard]] std::string declarations() const;

    [[nodiscard]] std::string state_struct() const;
    [[nodiscard]] std::string start_function() const;
    /// The variables' structs, with `split` and `join`.
    [[nodiscard]] std::string conversions() const;

private:
    [[nodiscard]] std::string variable_of(const Member& member) const;
    [[nodiscard]] std::string part_struct(std::string_view name, Member::Role role, bool carries) const;

    std::vector<Member> members_;
    Reads start_reads_;
    bool second_order_ = false;
    bool first_order_ = false;
};

} // namespace stepwell::exporter

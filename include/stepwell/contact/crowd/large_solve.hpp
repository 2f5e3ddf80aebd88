// The solve of a large group. Its few sweeps fall far short of a float's digits, and their time goes on
// waiting for memory, so they are made on a copy in float that is a third of the size.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <vector>

namespace stepwell::detail::contact {

class LargeSolve {
public:
    static constexpr std::size_t least_rows = 1024;

    /// As `Solver::solve` on the records' rows.
    bool run(Records<unbounded>& all, Work& work, int sweeps) {
        // Any units would do in double, but the squares of a float soon leave its range.
        double unit = 0;
        for (const std::uint32_t index : all.members) {
            unit = larger(unit, dot(all.bodies[index].result, all.bodies[index].result));
        }
        unit = unit > 0 ? std::sqrt(unit) : all.bodies[all.members[0]].radius;
        const double scale = 1 / unit;
        bodies_.resize(all.bodies.size());
        contacts_.resize(all.rows.size());
        rows_.resize(all.rows.size());
        for (std::uint32_t row = 0; row < rows_.size(); ++row) {
            const Touch& touch = all.touches[all.rows[row]];
            for (const std::uint32_t body : {touch.body, touch.other}) {
                bodies_[body].result = converted<float>(scale * all.bodies[body].result);
            }
            rows_[row] = row;
            contacts_[row] = {touch.body,
                              touch.other,
                              {static_cast<float>(touch.shares.body), static_cast<float>(touch.shares.other)},
                              static_cast<float>(touch.friction),
                              {converted<float>(touch.frame.normal)},
                              {.bias = static_cast<float>(scale * touch.row.bias),
                               .grip = touch.row.grip,
                               .tolerance = static_cast<float>(scale * touch.row.tolerance),
                               .push = converted<float>(scale * touch.row.push)}};
        }
        if (!Solver<float, Contact>{bodies_, contacts_, rows_}.solve(work, sweeps)) {
            return false;
        }
        for (std::uint32_t row = 0; row < rows_.size(); ++row) {
            const Contact& contact = contacts_[row];
            all.touches[all.rows[row]].row.push = unit * converted<double>(contact.row.push);
            for (const std::uint32_t body : {contact.body, contact.other}) {
                if (!all.is_obstacle(body)) {
                    all.bodies[body].result = unit * converted<double>(bodies_[body].result);
                }
            }
        }
        return true;
    }

private:
    struct Contact {
        std::uint32_t body = 0;
        std::uint32_t other = ground;
        Shares<float> shares;
        float friction = 0;
        struct {
            Triple<float> normal;
        } frame;
        Row<float> row;
    };

    std::vector<Body<float>> bodies_;
    std::vector<Contact> contacts_;
    std::vector<std::uint32_t> rows_;
};

} // namespace stepwell::detail::contact

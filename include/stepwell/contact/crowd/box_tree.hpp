// The broad phase: a binary tree of bounding boxes. It keeps its shape from step to step, and is built again
// when its boxes have grown too loose.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace stepwell::detail::contact {

struct Box {
    Point low;
    Point high;

    static Box around(Point centre, double reach) {
        return {centre - Point{reach, reach, reach}, centre + Point{reach, reach, reach}};
    }
    [[nodiscard]] bool meets(const Box& other) const {
        const Point a = other.low - high;
        const Point b = low - other.high;
        return larger(larger(larger(a.x, b.x), larger(a.y, b.y)), larger(a.z, b.z)) <= 0;
    }
    friend Box operator+(const Box& a, const Box& b) {
        return {{smaller(a.low.x, b.low.x), smaller(a.low.y, b.low.y), smaller(a.low.z, b.low.z)},
                {larger(a.high.x, b.high.x), larger(a.high.y, b.high.y), larger(a.high.z, b.high.z)}};
    }
};

class BoxTree {
public:
    /// `box_of(i)` is the box of item i.
    template <std::invocable<std::uint32_t> BoxOf>
    void fit(std::size_t count, BoxOf box_of) {
        if (items_.size() != count) {
            items_.resize(count);
            for (std::uint32_t i = 0; i < count; ++i)
                items_[i].index = i;
            nodes_.clear();
        }
        for (Item& item : items_)
            item.box = box_of(item.index);
        if (count != 0 && (nodes_.empty() || refit() > 1.25 * built_size_)) {
            nodes_.clear();
            nodes_.reserve(count);
            build(0, static_cast<std::uint32_t>(count));
            built_size_ = refit();
        }
    }

    /// Calls `visit(i)` for each item whose box meets this one.
    template <std::invocable<std::uint32_t> Visit>
    void find(const Box& box, Visit visit) const {
        for (std::uint32_t at = 0; at < nodes_.size();) {
            const Node& node = nodes_[at];
            if (!node.box.meets(box)) {
                at = node.next;
                continue;
            }
            for (std::uint32_t i = node.first; i < node.end; ++i)
                if (items_[i].box.meets(box))
                    visit(items_[i].index);
            ++at;
        }
    }

    /// Calls `visit(i, j)` once for each two items whose boxes meet. It is quicker than a `find` for each.
    template <std::invocable<std::uint32_t, std::uint32_t> Visit>
    void find_pairs(Visit visit) const {
        for (std::uint32_t at = 0; at < nodes_.size(); ++at)
            if (is_leaf(at))
                pairs_of_leaves(nodes_[at], nodes_[at], visit);
            else
                pairs_between(at + 1, nodes_[at + 1].next, visit);
    }

private:
    static constexpr std::uint32_t leaf_size = 8;

    struct Item {
        Box box;
        std::uint32_t index = 0;
    };
    /// Its two children follow it, and `next` follows them. Only a leaf has items.
    struct Node {
        Box box;
        std::uint32_t next = 0;
        std::uint32_t first = 0;
        std::uint32_t end = 0;
    };

    [[nodiscard]] bool is_leaf(std::size_t at) const { return nodes_[at].end != 0; }

    template <class Visit>
    void pairs_between(std::uint32_t a, std::uint32_t b, Visit& visit) const {
        if (!nodes_[a].box.meets(nodes_[b].box))
            return;
        if (nodes_[a].next - a < nodes_[b].next - b)
            std::swap(a, b);
        if (is_leaf(a)) {
            pairs_of_leaves(nodes_[a], nodes_[b], visit);
        } else {
            pairs_between(a + 1, b, visit);
            pairs_between(nodes_[a + 1].next, b, visit);
        }
    }

    /// The tests go either way at random, so they are counted, not branched on.
    template <class Visit>
    void pairs_of_leaves(const Node& a, const Node& b, Visit& visit) const {
        std::array<std::uint32_t, leaf_size + 1> close;
        std::size_t close_count = 0;
        for (std::uint32_t i = a.first; i < a.end; ++i) {
            close[close_count] = i;
            close_count += items_[i].box.meets(b.box) ? 1U : 0U;
        }
        std::array<std::array<std::uint32_t, 2>, (leaf_size * leaf_size) + 1> found;
        std::size_t count = 0;
        for (const std::uint32_t i : std::span(close).first(close_count)) {
            for (std::uint32_t j = &a == &b ? i + 1 : b.first; j < b.end; ++j) {
                found[count] = {items_[i].index, items_[j].index};
                count += items_[i].box.meets(items_[j].box) ? 1U : 0U;
            }
        }
        for (const auto& [i, j] : std::span(found).first(count))
            visit(i, j);
    }

    /// Halves the items along the axis in which their centres spread most. No two compare equal, so the tree
    /// is the same with every standard library.
    void build(std::uint32_t first, std::uint32_t end) {
        const std::size_t at = nodes_.size();
        nodes_.emplace_back();
        const auto from = items_.begin() + first;
        const auto to = items_.begin() + end;
        if (end - first <= leaf_size) {
            std::sort(from, to, [](const Item& a, const Item& b) { return a.index < b.index; });
            nodes_[at].first = first;
            nodes_[at].end = end;
        } else {
            const auto centre = [](const Item& item) { return Box::around(item.box.low + item.box.high, 0); };
            const Box all = std::accumulate(from, to, centre(*from), [&](const Box& sum, const Item& item) {
                return sum + centre(item);
            });
            const Point size = all.high - all.low;
            const auto wider = size.x >= size.y ? &Point::x : &Point::y;
            const auto axis = size.*wider >= size.z ? wider : &Point::z;
            const auto key = [&](const Item& item) {
                return std::pair(item.box.low.*axis + item.box.high.*axis, item.index);
            };
            const std::uint32_t middle = (first + end) / 2;
            std::nth_element(from, items_.begin() + middle, to,
                             [&](const Item& a, const Item& b) { return key(a) < key(b); });
            build(first, middle);
            build(middle, end);
        }
        nodes_[at].next = static_cast<std::uint32_t>(nodes_.size());
    }

    /// Gives the sum of the nodes' sides.
    double refit() {
        double total = 0;
        for (std::size_t at = nodes_.size(); at-- > 0;) {
            Node& node = nodes_[at];
            node.box =
                !is_leaf(at) ? nodes_[at + 1].box + nodes_[nodes_[at + 1].next].box : items_[node.first].box;
            for (std::uint32_t i = node.first + 1; i < node.end; ++i)
                node.box = node.box + items_[i].box;
            const Point size = node.box.high - node.box.low;
            total += size.x + size.y + size.z;
        }
        return total;
    }

    std::vector<Item> items_;
    std::vector<Node> nodes_;
    double built_size_ = 0;
};

/// Finds the pairs of balls that may meet, among the `count` bodies that follow a crowd's ground.
class BallSearch {
public:
    /// Calls `each(body)` for each of the crowd's searchers, and `meet(body, other)` once for each pair with
    /// one. The smaller ball comes first, as it has room to remember all of its contacts.
    template <class Crowd, class Each, class Meet>
    void run(Crowd& crowd, std::size_t count, Each each, Meet meet) {
        const auto box_of = [&](std::uint32_t body, double more = 0) {
            return Box::around(crowd.movers[body].free.position,
                               crowd.bodies[body].radius + crowd.movers[body].reach + more);
        };
        if (crowd.first_search()) {
            tree_.fit(count, [&](std::uint32_t ball) { return box_of(ball + 1); });
            growth_ = 0;
        } else {
            for (const std::uint32_t body : crowd.searchers())
                growth_ = larger(growth_, crowd.movers[body].reach);
        }
        const auto meet_in_order = [&](std::uint32_t a, std::uint32_t b) {
            const std::uint32_t first = smaller(a, b);
            const std::uint32_t second = larger(a, b);
            const bool in_order = crowd.bodies[first].radius <= crowd.bodies[second].radius;
            meet(in_order ? first : second, in_order ? second : first);
        };
        if (crowd.first_search() && crowd.searchers().size() == count) {
            for (std::uint32_t body = 1; body <= count; ++body)
                each(body, box_of(body));
            tree_.find_pairs([&](std::uint32_t a, std::uint32_t b) { meet_in_order(a + 1, b + 1); });
            return;
        }
        ++crowd.visit;
        for (std::size_t next = 0; next < crowd.searchers().size(); ++next) {
            const std::uint32_t body = crowd.searchers()[next];
            crowd.movers[body].visit = crowd.visit;
            each(body, box_of(body));
            tree_.find(box_of(body, growth_), [&](std::uint32_t ball) {
                if (crowd.movers[ball + 1].visit != crowd.visit)
                    meet_in_order(body, ball + 1);
            });
        }
    }

private:
    BoxTree tree_;
    double growth_ = 0; ///< no reach has grown by more since the tree was fitted
};

} // namespace stepwell::detail::contact

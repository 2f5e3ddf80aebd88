// [[contact]].
#include "model/load/loader.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

namespace stepwell::model {
namespace {

class ContactReader {
public:
    ContactReader(Loader& loader, const Fields& fields, Contact& contact)
        : loader_(loader), fields_(fields), contact_(contact) {}

    void read() {
        const Item& bodies = fields_.one_of({"body", "among"}, "a contact");
        contact_.among = bodies.key == "among";
        for (const Item& item : fields_.list(bodies.key))
            contact_.bodies.push_back(body(item));
        if (contact_.bodies.size() < (contact_.among ? 2 : 1)) {
            throw Mistake(bodies.offset, contact_.among ? "'among' needs at least two states"
                                                        : "'body' needs at least one state");
        }
        const Item& obstacle = contact_.among
                                   ? fields_.one_of({"among", "plane", "wall", "sphere", "with"}, "a contact")
                                   : fields_.one_of({"plane", "wall", "sphere", "with"}, "a contact");
        if (obstacle.key == "plane")
            read_plane(*fields_.section("plane"));
        else if (const Item* two_sided = fields_.find("two_sided"))
            throw Mistake(two_sided->key_offset, "'two_sided' is for a plane");
        else if (obstacle.key == "wall")
            read_wall(*fields_.section("wall"));
        else if (obstacle.key == "sphere")
            read_sphere(*fields_.section("sphere"));
        else
            read_pair(obstacle);
        contact_.restitution = amount(fields_["restitution"], {});
        if (loader_.value_of(contact_.restitution.node()) > 1)
            throw Mistake(fields_["restitution"].offset, "restitution must be between 0 and 1");
        if (const Item* friction = fields_.find("friction"))
            contact_.friction = amount(*friction, {});
        contact_.swept = fields_.choice("detection") == 0;
        read_guard(loader_, fields_, contact_);
    }

private:
    [[nodiscard]] const State& first_body() const { return loader_.model.states[contact_.bodies.front()]; }

    std::size_t body(const Item& item) {
        const std::vector<State>& states = loader_.model.states;
        const std::string name = typed_name(text_of(item));
        const auto found = loader_.lowering.names.find(name);
        if (found == loader_.lowering.names.end() || !found->second.velocity) {
            std::vector<std::string_view> known(states.size());
            std::ranges::transform(states, known.begin(), &State::name);
            throw Mistake(
                item.offset,
                fmt::format("{} is not a state with an acceleration{}", in_quotes(name),
                            found == loader_.lowering.names.end() ? did_you_mean(name, known) : ""));
        }
        const std::size_t index = found->second.symbol.index;
        if (!seen_.insert(index).second)
            throw Mistake(item.offset, fmt::format("{} is in this contact twice", in_quotes(name)));
        if (!contact_.bodies.empty() && (states[index].width != first_body().width ||
                                         states[index].unit.dimension != first_body().unit.dimension)) {
            throw Mistake(
                item.offset,
                fmt::format("{} must have the same number of components and the same dimension as {}",
                            in_quotes(name), in_quotes(first_body().name)));
        }
        return index;
    }

    Expression value(const Item& item, std::size_t width, const Inferred& dimension,
                     Reads allowed = reads::parameters) {
        const Use use{"'" + item.key + "'", allowed};
        Expression expression = loader_.typed(loader_.parse(item), use, width, dimension);
        if (!reads_time(expression))
            loader_.expect_finite(expression, use.what);
        return expression;
    }

    Expression point(const Item& item) {
        return value(item, first_body().width, {first_body().unit.dimension},
                     reads::parameters | reads::time);
    }

    [[nodiscard]] bool reads_time(const Expression& expression) const {
        const Graph& graph = loader_.model.graph;
        return std::ranges::any_of(reachable(graph, expression.nodes),
                                   [&](NodeId id) { return graph[id].op == Op::time; });
    }

    std::vector<NodeId> rates_of(const std::vector<NodeId>& nodes) {
        Graph& graph = loader_.model.graph;
        std::vector<NodeId> rates(nodes.size(), graph.constant(0));
        for (const Partial& partial : differentiate(graph, nodes, std::array{graph.input(Op::time)}))
            rates[partial.row] = partial.node;
        return rates;
    }

    /// Reads the point that places the obstacle, and so its path.
    void read_place(const Item& item) {
        contact_.first = point(item);
        if (reads_time(contact_.first)) {
            const std::vector<NodeId> velocity = rates_of(contact_.first.nodes);
            for (const std::vector<NodeId>& part : {contact_.first.nodes, velocity, rates_of(velocity)})
                contact_.path.insert(contact_.path.end(), part.begin(), part.end());
        }
    }

    /// With the parameters as the file has them.
    [[nodiscard]] std::vector<double> value_at(const Expression& expression, double t) const {
        const std::vector<double> parameters = parameter_values(loader_.model, {});
        return evaluate(loader_.model.graph, expression.nodes, {.time = t, .parameters = parameters});
    }

    /// Whether a wall's ends have one velocity, and no jumps that differ at any of a spread of times.
    bool moves_as_one() {
        bool same = rates_of(contact_.first.nodes) == rates_of(contact_.second.nodes);
        const std::vector<double> first = value_at(contact_.first, 0);
        const std::vector<double> second = value_at(contact_.second, 0);
        for (int power = -32; power <= 32 && same; ++power) {
            const std::vector<double> from = value_at(contact_.first, std::pow(1.7, power));
            const std::vector<double> to = value_at(contact_.second, std::pow(1.7, power));
            for (std::size_t i = 0; i < from.size(); ++i) {
                const double size =
                    std::abs(from[i]) + std::abs(to[i]) + std::abs(first[i]) + std::abs(second[i]);
                same = same && !(std::abs((to[i] - from[i]) - (second[i] - first[i])) > 1e-12 * size);
            }
        }
        return same;
    }

    Expression amount(const Item& item, const Dimension& dimension) {
        Expression expression = value(item, 1, {dimension});
        if (loader_.value_of(expression.node()) < 0)
            throw Mistake(item.offset, item.key + " can't be negative");
        return expression;
    }

    void read_plane(const Fields& plane) {
        read_place(plane["point"]);
        contact_.second = value(plane["normal"], first_body().width, loader_.lowering.inference.fresh());
        contact_.two_sided = fields_.flag("two_sided") || plane.flag("two_sided");
        if (std::ranges::all_of(contact_.second.nodes,
                                [&](NodeId id) { return loader_.value_of(id) == 0; })) {
            throw Mistake(plane["normal"].offset,
                          "the normal is zero: it must point to the plane's free side");
        }
    }

    void read_wall(const Fields& wall) {
        if (first_body().width != 2) {
            throw Mistake(wall.item().key_offset,
                          "a wall is for bodies in 2-D: use a plane with two_sided = true");
        }
        contact_.obstacle = Contact::Obstacle::wall;
        read_place(wall["from"]);
        contact_.second = point(wall["to"]);
        if ((reads_time(contact_.first) || reads_time(contact_.second)) && !moves_as_one()) {
            throw Mistake(wall["to"].offset,
                          "a wall may move, but not turn or stretch: write 'from' and 'to' as "
                          "fixed points plus one expression of t");
        }
        if (value_at(contact_.first, 0) == value_at(contact_.second, 0))
            throw Mistake(wall["to"].offset, "the wall has no length: 'from' and 'to' are the same point");
    }

    void read_sphere(const Fields& sphere) {
        contact_.obstacle = Contact::Obstacle::sphere;
        read_place(sphere["center"]);
        contact_.second = amount(sphere["radius"], first_body().unit.dimension);
    }

    /// `key` is `with` or `among`.
    void read_pair(const Item& key) {
        contact_.obstacle = Contact::Obstacle::body;
        std::vector<std::size_t> all = contact_.bodies;
        if (!contact_.among)
            all.push_back(contact_.other = body(key));
        const std::vector<State>& states = loader_.model.states;
        if (std::ranges::none_of(all, [&](std::size_t index) { return states[index].mass.has_value(); }))
            return;
        for (const std::size_t index : all) {
            if (!states[index].mass) {
                loader_.lowering.warn(key.offset,
                                      fmt::format("{} has no 'mass', so it counts as 1{}", states[index].name,
                                                  loader_.model.has_units ? " kg" : ""));
            }
        }
    }

    Loader& loader_;
    const Fields& fields_;
    Contact& contact_;
    std::unordered_set<std::size_t> seen_;
};

} // namespace

std::vector<std::pair<std::size_t, std::size_t>> Contact::pairs() const {
    std::vector<std::pair<std::size_t, std::size_t>> all;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        if (!among)
            all.emplace_back(bodies[i], other);
        for (std::size_t j = i + 1; among && j < bodies.size(); ++j)
            all.emplace_back(bodies[i], bodies[j]);
    }
    return all;
}

void load_contacts(Loader& loader) {
    const std::vector<Fields> sections = loader.file.sections("contact");
    for (std::size_t i = 0; i < sections.size(); ++i)
        ContactReader(loader, sections[i], loader.model.contacts[i]).read();
}

} // namespace stepwell::model

// [[contact]].
#include "model/load/loader.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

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
        if (contact_.body_count() < (contact_.among ? 2 : 1)) {
            throw Mistake(bodies.offset, contact_.among ? "'among' needs at least two bodies"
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
        constexpr std::size_t most_with_rows = 24;
        contact_.in_bulk = contact_.indexed && contact_.body_count() * contact_.other.count > most_with_rows;
    }

private:
    [[nodiscard]] const State& first_body() const {
        return loader_.model.states[contact_.bodies.front().state];
    }

    Bodies element(const Item& item) {
        const auto [expression, value] = loader_.check(item, {"'" + item.key + "'"});
        const Model& model = loader_.model;
        const Symbol symbol = expression.syntax.symbol;
        if (expression.syntax.kind != Syntax::Kind::velocity &&
            expression.syntax.kind != Syntax::Kind::component && symbol.kind == Symbol::Kind::state &&
            model.states[symbol.index].kind == State::Kind::second_order) {
            const State& state = model.states[symbol.index];
            const Node first = model.graph[loader_.scalar_read_by(expression.node())];
            if (first.op == Op::state)
                return {symbol.index, (first.index - state.first) / state.width};
            if (first.op == Op::element) {
                Graph& graph = loader_.model.graph;
                const NodeId place =
                    graph.divide(first.args[1], graph.constant(static_cast<double>(state.width)));
                return {symbol.index, static_cast<std::size_t>(loader_.value_of(place)), 1, place};
            }
            throw Mistake(item.offset,
                          fmt::format("{} is past an end, so it is no body", in_quotes(expression.text)));
        }
        throw Mistake(item.offset, fmt::format("{} is not an element of a state with an acceleration",
                                               in_quotes(expression.text)));
    }

    Bodies whole_state(const Item& item) {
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
        return {index, 0, states[index].domain.count()};
    }

    Bodies body(const Item& item) {
        const bool is_element = text_of(item).find('[') != std::string::npos;
        const Bodies bodies = is_element ? element(item) : whole_state(item);
        const State& state = loader_.model.states[bodies.state];
        const std::string name = is_element ? state.name_of(bodies.first) : state.name;
        const auto next = ends_.upper_bound({bodies.state, bodies.first});
        if (next != ends_.end() && next->first.first == bodies.state &&
            next->second < bodies.first + bodies.count)
            throw Mistake(item.offset, fmt::format("{} is in this contact twice", in_quotes(name)));
        ends_[{bodies.state, bodies.first + bodies.count}] = bodies.first;
        if (!contact_.bodies.empty() &&
            (state.width != first_body().width || state.unit.dimension != first_body().unit.dimension)) {
            throw Mistake(
                item.offset,
                fmt::format("{} must have the same number of components and the same dimension as {}",
                            in_quotes(name), in_quotes(first_body().name)));
        }
        contact_.indexed = contact_.indexed || !state.domain.indices.empty();
        return bodies;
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
        std::vector<Bodies> all = contact_.bodies;
        if (!contact_.among)
            all.push_back(contact_.other = body(key));
        const std::vector<State>& states = loader_.model.states;
        if (std::ranges::none_of(all,
                                 [&](const Bodies& each) { return states[each.state].mass.has_value(); }))
            return;
        for (const Bodies& each : all) {
            if (!states[each.state].mass) {
                loader_.lowering.warn(key.offset, fmt::format("{} has no 'mass', so it counts as 1{}",
                                                              states[each.state].name,
                                                              loader_.model.has_units ? " kg" : ""));
            }
        }
    }

    Loader& loader_;
    const Fields& fields_;
    Contact& contact_;
    /// The bodies so far: by their state and the element after their last, their first.
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> ends_;
};

/// How many records it takes to run: one for each body and what it may meet, or in a crowd just for each
/// body.
double pair_count(const Contact& contact) {
    const auto bodies = static_cast<double>(contact.body_count());
    if (contact.among)
        return bodies > Contact::most_paired ? bodies : bodies * (bodies - 1) / 2;
    return bodies * static_cast<double>(contact.other.count);
}

} // namespace

std::size_t Contact::body_count() const {
    return std::accumulate(bodies.begin(), bodies.end(), std::size_t{0},
                           [](std::size_t sum, const Bodies& each) { return sum + each.count; });
}

std::size_t Model::elements_in_contacts() const {
    std::vector<std::size_t> counts(states.size());
    for (const Contact& entry : contacts) {
        for (const Bodies& bodies : entry.bodies)
            counts[bodies.state] += bodies.count;
        if (entry.has_with())
            counts[entry.other.state] += entry.other.count;
    }
    std::size_t total = 0;
    for (std::size_t state = 0; state < counts.size(); ++state)
        if (const Domain& domain = states[state].domain; !domain.indices.empty())
            total += std::min(counts[state], domain.count());
    return total;
}

void place_contacts(Loader& loader) {
    const std::vector<Fields> sections = loader.file.sections("contact");
    std::size_t next = sections.size();
    for (const Fields& fields : sections) {
        const Domain domain = Scope(loader, fields.find("for")).domain;
        if (fields.find("name") != nullptr && !domain.indices.empty()) {
            Name& name = loader.lowering.names.at(typed_name(fields.text("name")));
            name.domain = domain;
            name.value = {.nodes = {loader.model.graph.input(Op::touching, next)},
                          .shape = {.condition = true}};
        }
        next += domain.count();
    }
}

void load_contacts(Loader& loader) {
    constexpr double most_pairs = 1e6;
    double pairs = 0;
    std::size_t section = 0;
    auto next = loader.model.contacts.begin();
    for (const Fields& fields : loader.file.sections("contact")) {
        const bool logs = Scope(loader, fields.find("for")).domain.count() <= most_logged_elements;
        loader.each_reaction(fields.find("for"), [&](const std::string& /*subscript*/) {
            next->section = section;
            next->log = logs || next->stop;
            ContactReader(loader, fields, *next).read();
            pairs += pair_count(*next++);
            if (pairs > most_pairs) {
                throw Mistake(fields.item().offset,
                              "with this contact there are over 1,000,000 pairs of a body and "
                              "what it may meet, which is the limit");
            }
        });
        ++section;
    }
}

} // namespace stepwell::model

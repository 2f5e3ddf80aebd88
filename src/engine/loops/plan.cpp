// Graph to kernels: fuses reductions over one loop, splits off the boundaries, and hoists what reads fewer
// axes.
#include "engine/loops/plan.hpp"

#include "engine/interpreter/block_kernels.hpp"
#include "model/error.hpp"
#include "model/graph/walk.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace stepwell::engine {
namespace {

using model::Axes;
using model::NodeId;
using model::Op;
using Source = Access::Source;

/// Where a node's values go: `place` is affine in the kept axes.
struct Destination {
    Source source = Source::scratch;
    std::size_t first = 0;
    std::size_t size = 1;
    NodeId place = 0;
};

struct Nest {
    Axes kept;
    Axes folded{};
    std::vector<NodeId> nodes{};
    std::vector<Destination> destinations{};
    bool least = false;
};

class Planner {
public:
    Planner(model::Graph& graph, std::span<const model::Batch> batches, const Additions& additions)
        : graph_(graph), additions_(additions) {
        add_reductions(model::nodes_of(batches));
        std::size_t first = 0;
        for (const model::Batch& batch : batches) {
            const std::size_t width = batch.nodes.size();
            const std::size_t size = width * count(batch.axes);
            Nest nest{.kept = batch.axes, .nodes = batch.nodes};
            const NodeId place = model::place_in(graph, batch.axes, width);
            for (std::size_t i = 0; i < width; ++i)
                nest.destinations.push_back({Source::output, first + i, size - i, place});
            add(nest);
            first += size;
        }
    }

    LoopProgram take() { return std::move(program_); }

private:
    [[nodiscard]] std::size_t count(const Axes& axes) const { return model::count_of(graph_, axes); }
    [[nodiscard]] std::size_t count(NodeId axis) const {
        return static_cast<std::size_t>(graph_[axis].value);
    }

    Destination in_scratch(std::size_t size, NodeId place) {
        return {Source::scratch, std::exchange(program_.scratch, program_.scratch + size), size, place};
    }

    /// Each after those that it reads.
    void add_reductions(std::span<const NodeId> roots) {
        std::map<NodeId, std::size_t> rounds;
        std::map<std::tuple<std::size_t, Op, std::uint32_t, NodeId>, std::vector<NodeId>> alike;
        for (const NodeId id : model::reachable(graph_, roots)) {
            const model::Node& node = graph_[id];
            std::size_t& round = rounds[id];
            for (const NodeId argument : node.arguments())
                round = std::max(round, rounds[argument]);
            if (model::reduces(node.op))
                alike[{++round, node.op, node.index, node.args[1]}].push_back(id);
        }
        for (const auto& entry : alike)
            add_reduction(entry.second);
    }

    /// The last that fills a group of lanes, as it is likeliest to be read in order; else the longest.
    [[nodiscard]] Axes::const_iterator best_for_lanes(const Axes& axes) const {
        auto best = axes.begin();
        for (auto axis = axes.begin(); axis != axes.end(); ++axis)
            best = count(*axis) >= std::min(count(*best), lane_group) ? axis : best;
        return best;
    }

    void add_reduction(const std::vector<NodeId>& arrays) {
        const model::Node first = graph_[arrays.front()];
        const model::Loop loop = graph_.loop(first.index);
        const NodeId place = first.args[1];
        Nest nest{.least = first.op == Op::least};
        for (const NodeId axis : loop.axes)
            ((graph_.traits(axis).depths & graph_.traits(place).depths) != 0 ? nest.kept : nest.folded)
                .push_back(axis);
        bool collects = !graph_.traits(place).affine;
        const std::size_t lanes = nest.kept.empty() ? 1 : count(*best_for_lanes(nest.kept));
        if (const auto better = best_for_lanes(nest.folded);
            lanes < lane_group && better != nest.folded.end() && count(*better) > 2 * lanes &&
            count(*better) <= model::scalar_limit * 4 / count(nest.kept)) {
            nest.kept.push_back(*better);
            nest.folded.erase(better);
            collects = true;
        }
        std::vector<Collection> collections;
        for (const NodeId array : arrays) {
            const Destination whole = arrays_[array] = in_scratch(loop.size, place);
            nest.nodes.push_back(graph_[array].args[0]);
            nest.destinations.push_back(
                collects ? in_scratch(count(nest.kept), model::place_in(graph_, nest.kept)) : whole);
            if (collects)
                collections.push_back({extents_of(nest.kept), nest.destinations.back().first,
                                       access(whole, nest.kept), nest.least});
        }
        add(nest);
        program_.kernels.back().collections = std::move(collections);
    }

    /// Where comparisons of this axis alone change their answer, and its two ends.
    std::vector<std::size_t> cuts_of(NodeId axis, std::span<const NodeId> order) {
        constexpr std::size_t most_pieces = 5;
        std::set<std::size_t> cuts{0, count(axis)};
        for (const NodeId id : order) {
            const model::Node node = graph_[id];
            if (model::operation(node.op).course != model::Operation::Course::compares ||
                graph_.traits(id).depths != graph_.traits(axis).depths ||
                !graph_.traits(node.args[0]).affine || !graph_.traits(node.args[1]).affine) {
                continue;
            }
            const model::Affine gap = model::affine_of(graph_, graph_.subtract(node.args[0], node.args[1]));
            const double slope = gap.slopes.at(graph_[axis].index);
            const auto holds = [&](double at) {
                return model::compute(graph_, node, gap.constant + (slope * at), 0, 0);
            };
            const double root = std::floor(-gap.constant / slope);
            for (const double at : {root, root + 1})
                if (at > 0 && at < graph_[axis].value && holds(at) != holds(at - 1))
                    cuts.insert(static_cast<std::size_t>(at));
        }
        return cuts.size() <= most_pieces + 1 ? std::vector(cuts.begin(), cuts.end())
                                              : std::vector<std::size_t>{0, count(axis)};
    }

    /// In a piece the graph folds those comparisons, which leaves the interior with plain loads.
    void add(const Nest& nest, std::size_t split_from = 0) {
        constexpr std::size_t worth_splitting = 256;
        if (split_from == nest.kept.size() || count(nest.kept) < worth_splitting)
            return add_kernel(nest);
        const NodeId axis = nest.kept[split_from];
        const std::vector<std::size_t> cuts = cuts_of(axis, model::within_loop(graph_, nest.nodes));
        for (std::size_t i = 1; i < cuts.size(); ++i) {
            Nest piece = nest;
            const NodeId own = piece.kept[split_from] =
                graph_.axis(graph_[axis].index, cuts[i] - cuts[i - 1]);
            const NodeId from = graph_.constant(static_cast<double>(cuts[i - 1]));
            const std::array value{count(own) == 1 ? from : graph_.add(from, own)};
            piece.nodes = model::substitute(graph_, nest.nodes, {axis}, value);
            for (Destination& destination : piece.destinations)
                destination.place = model::substitute(graph_, {&destination.place, 1}, {axis}, value).front();
            if (count(own) == 1)
                piece.kept.erase(piece.kept.begin() + static_cast<std::ptrdiff_t>(split_from));
            add(piece, split_from + (count(own) == 1 ? 0 : 1));
        }
    }

    [[nodiscard]] std::vector<std::size_t> extents_of(const Axes& axes) const {
        std::vector<std::size_t> extents;
        for (const NodeId axis : axes)
            extents.push_back(count(axis));
        return extents;
    }

    std::shared_ptr<const std::vector<std::uint32_t>> table_of(const model::Batch& places, std::size_t size) {
        auto& known = tables_[{places.nodes[0], size}];
        if (known)
            return known;
        if (count(places.axes) > 10 * model::scalar_limit)
            throw model::InputError(
                "an index that isn't a plain sum of other indices has more than 100,000,000 values");
        auto table = std::make_shared<std::vector<std::uint32_t>>(count(places.axes));
        model::Walk(graph_, {&places, 1})
            .each(graph_, {}, [&](std::size_t element, std::span<const double> place) {
                (*table)[element] = static_cast<std::uint32_t>(model::clamped_place(place[0], size));
                return true;
            });
        return known = table;
    }

    [[nodiscard]] bool is_ramp(NodeId id) const {
        return graph_.traits(id).affine && graph_.traits(id).whole;
    }

    Access access(const Destination& where, const Axes& axes) {
        Access made{.source = where.source, .first = where.first, .size = where.size};
        NodeId place = where.place;
        if (!is_ramp(place)) {
            const model::Batch places{{place}, model::axes_of(graph_, {&place, 1})};
            made.table = table_of(places, where.size);
            place = model::place_in(graph_, places.axes);
        }
        const model::Affine affine = model::affine_of(graph_, place);
        made.base = static_cast<std::int64_t>(affine.constant);
        for (std::size_t k = 0; k < axes.size(); ++k)
            if (graph_[axes[k]].op == Op::index)
                made.strides.at(k) = static_cast<std::int64_t>(affine.slopes.at(graph_[axes[k]].index));
        return made;
    }

    Access load_of(NodeId id, const Axes& axes) {
        if (const auto found = hoisted_.find(id); found != hoisted_.end())
            return access(found->second, axes);
        if (is_ramp(id))
            return access({.source = Source::index, .place = id}, axes);
        const model::Node node = graph_[id];
        const bool reads_array = node.op == Op::element;
        const model::Node array = reads_array ? graph_[node.args[0]] : node;
        Destination where{Source::scratch, array.index, reads_array ? node.index : 1,
                          reads_array ? node.args[1] : graph_.constant(0)};
        switch (array.op) {
        case Op::parameter: where.source = Source::parameter; break;
        case Op::held: where.source = Source::held; break;
        case Op::mode: where.source = Source::mode; break;
        case Op::touching: where.source = Source::touching; break;
        case Op::time: where.source = Source::time; break;
        case Op::state: where.source = Source::state; break;
        case Op::data: where = {Source::data, 0, where.size, where.place}; break;
        default: where.first = arrays_.at(node.args[0]).first;
        }
        if (where.source <= Source::time)
            program_.reads.at(static_cast<std::size_t>(where.source)) = true;
        Access made = access(where, axes);
        made.data = array.op == Op::data ? graph_.data(array.index) : nullptr;
        return made;
    }

    void hoist(std::span<const NodeId> nodes) {
        std::map<Axes, Nest> nests;
        for (const NodeId id : nodes) {
            const Axes axes = model::axes_of(graph_, {&id, 1});
            Nest& nest = nests.try_emplace(axes, Nest{axes}).first->second;
            nest.nodes.push_back(id);
            nest.destinations.push_back(in_scratch(count(axes), model::place_in(graph_, axes)));
        }
        for (const auto& [axes, nest] : nests) {
            add(nest);
            for (std::size_t i = 0; i < nest.nodes.size(); ++i)
                hoisted_[nest.nodes[i]] = nest.destinations[i];
        }
    }

    /// The nodes of a body. Those that it doesn't compute are its loads and constants.
    std::vector<NodeId> body_of(const Nest& nest, const Axes& axes, std::set<NodeId>& computed) {
        unsigned depths = 0;
        for (const NodeId axis : axes)
            depths |= graph_.traits(axis).depths;
        std::vector<NodeId> invariant;
        std::vector<NodeId> order = model::reachable(graph_, nest.nodes, [&](NodeId id) {
            if (graph_[id].op <= Op::mode || is_ramp(id) || hoisted_.contains(id))
                return false;
            if (graph_.traits(id).depths == depths ||
                count(model::axes_of(graph_, {&id, 1})) > model::scalar_limit)
                return computed.insert(id).second;
            invariant.push_back(id);
            return false;
        });
        hoist(invariant);
        return order;
    }

    /// A component of a vector state that is read again and again is first copied out, so that its elements
    /// are neighbours and need no gathering.
    void read_in_order(Access& load, const Kernel& kernel) {
        const std::int64_t step = load.strides[kernel.lane_axis];
        const auto is_multiple = [step](std::int64_t each) { return each % step == 0; };
        if (load.source != Source::state || load.table || step < 2 || step > 4 || !is_multiple(load.base) ||
            !std::ranges::all_of(load.strides, is_multiple) ||
            kernel.extents[kernel.lane_axis] < lane_group / 2) {
            return;
        }
        const std::size_t size = 1 + ((load.size - 1) / static_cast<std::size_t>(step));
        std::size_t reads = 1;
        for (std::size_t k = 0, rounds = 1; k < kernel.extents.size(); ++k) {
            rounds *= kernel.extents[k];
            reads = load.strides.at(k) != 0 ? rounds : reads;
        }
        const std::tuple key(load.first, size, step);
        if (!copies_.contains(key) && reads < 4 * size)
            return;
        const auto [copy, is_new] = copies_.try_emplace(key, program_.scratch);
        if (is_new) {
            program_.scratch += size;
            model::Graph body;
            const std::array value{body.input(Op::state, 0)};
            program_.kernels.push_back({.extents = {size},
                                        .loads = {{Source::state, load.first, load.size, 0, {step}}},
                                        .stores = {{Source::scratch, copy->second, size, 0, {1}}},
                                        .body = compile_program(body, value)});
        }
        load = {Source::scratch, copy->second, size, load.base / step, load.strides};
        for (std::int64_t& stride : load.strides)
            stride /= step;
    }

    void add_kernel(const Nest& nest) {
        Axes axes = nest.kept;
        if (axes.empty())
            axes.push_back(graph_.constant(1)); // one lane
        const auto lane_axis = axes.begin() + (best_for_lanes(axes) - axes.cbegin());
        std::rotate(lane_axis, lane_axis + 1, axes.end());
        Kernel kernel{.lane_axis = axes.size() - 1, .least = nest.least};
        axes.insert(axes.end(), nest.folded.begin(), nest.folded.end());
        kernel.extents = extents_of(axes);

        std::set<NodeId> computed;
        const std::vector<NodeId> order = body_of(nest, axes, computed);
        model::Graph body;
        for (std::size_t i = 0; i < graph_.table_count(); ++i)
            body.add_table(graph_.shared_table(i));
        std::vector<NodeId> outputs =
            model::rewrite(nest.nodes, graph_, order, [&](NodeId id, const model::Node& node) {
                if (node.op == Op::constant || computed.contains(id))
                    return body.make(node);
                read_in_order(kernel.loads.emplace_back(load_of(id, axes)), kernel);
                return body.input(Op::state, kernel.loads.size() - 1);
            });
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            kernel.stores.push_back(access(nest.destinations[i], axes));
            if (kernel.folds()) {
                const NodeId so_far = body.input(Op::state, kernel.loads.size() + i);
                outputs[i] = nest.least ? body.minimum(so_far, outputs[i]) : body.add(so_far, outputs[i]);
            }
        }
        if (additions_.count != 0 && kernel.stores.front().source == Source::output)
            add_to_outputs(kernel, body, outputs);
        kernel.body = compile_program(body, outputs);
        join_rows(kernel);
        program_.kernels.push_back(std::move(kernel));
    }

    void add_to_outputs(Kernel& kernel, model::Graph& body, std::vector<NodeId>& outputs) {
        const auto load = [&](const Access& place) {
            kernel.loads.push_back(place);
            return body.input(Op::state, kernel.loads.size() - 1);
        };
        program_.reads.at(static_cast<std::size_t>(Source::parameter)) = true;
        std::vector<NodeId> factors(additions_.count);
        for (std::size_t k = 0; k < factors.size(); ++k)
            factors[k] = load({.source = Source::parameter, .first = additions_.first_factor + k});
        for (std::size_t i = 0, values = outputs.size(); i < values; ++i) {
            const NodeId value = outputs[i];
            Access place = kernel.stores[i];
            outputs[i] = load(place);
            if (!additions_.carries) {
                for (const NodeId factor : factors)
                    outputs[i] = body.add(outputs[i], body.multiply(factor, value));
                continue;
            }
            place.source = Source::carry;
            NodeId carry = load(place);
            for (const NodeId factor : factors) {
                const NodeId due = body.add(body.multiply(factor, value), carry);
                const NodeId base = std::exchange(outputs[i], body.add(outputs[i], due));
                carry = body.subtract(due, body.subtract(outputs[i], base));
            }
            // The sum is written over its base, so it must wait for the carry, which reads that again.
            outputs[i] = body.select(body.apply(Op::equal, carry, carry), outputs[i], carry);
            outputs.push_back(carry);
            kernel.stores.push_back(place);
        }
    }

    /// Starting a row costs more than computing what little lies before it, if all that is read is laid out
    /// alike.
    void join_rows(Kernel& kernel) {
        if (kernel.lane_axis != 1 || kernel.folds())
            return;
        const std::int64_t pitch = kernel.stores.front().strides[0];
        const std::int64_t gap = pitch - static_cast<std::int64_t>(kernel.extents[1]);
        const auto alike = [&](const Access& load) { return load.strides[0] == pitch * load.strides[1]; };
        const auto in_order = [&](const Access& store) { return store.strides[1] == 1 && alike(store); };
        if (gap < 0 || gap > 4 || !std::ranges::all_of(kernel.stores, in_order) ||
            !std::ranges::all_of(kernel.loads, alike))
            return;
        for (Access& load : kernel.loads)
            load.strides = {load.strides[1]};
        for (Access& store : kernel.stores)
            store.strides = {1};
        Gaps& gaps = kernel.gaps;
        gaps = {kernel.extents[0] - 1, static_cast<std::size_t>(gap), static_cast<std::size_t>(pitch),
                program_.scratch};
        program_.scratch += kernel.stores.size() * gaps.count * gaps.width;
        kernel.extents = {(gaps.count * gaps.pitch) + kernel.extents[1]};
        kernel.lane_axis = 0;
    }

    model::Graph& graph_;
    Additions additions_;
    LoopProgram program_;
    std::map<NodeId, Destination> arrays_;
    std::map<NodeId, Destination> hoisted_;
    std::map<std::tuple<std::size_t, std::size_t, std::int64_t>, std::size_t> copies_; ///< to their places
    std::map<std::pair<NodeId, std::size_t>, std::shared_ptr<const std::vector<std::uint32_t>>> tables_;
};

} // namespace

std::shared_ptr<const Program> compile_loops(model::Graph& graph, std::span<const model::Batch> batches,
                                             const Additions& additions) {
    auto program = std::make_shared<Program>();
    program->loops =
        std::make_shared<const LoopProgram>(Planner(graph, model::merged(batches), additions).take());
    program->output_count = model::size_of(graph, batches);
    program->reads_time = program->loops->reads.at(static_cast<std::size_t>(Source::time));
    return program;
}

} // namespace stepwell::engine

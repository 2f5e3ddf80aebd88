// The contacts among a run's handlers, as bodies and pairs.
#pragma once

#include <stepwell/contact/handler.hpp>
#include <stepwell/contact/referee.hpp>

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace stepwell::detail::contact {

template <class Contact>
concept AgainstObstacle = requires(Contact contact) { contact.against.velocity; };
template <class Contact>
concept AgainstBody = requires(Contact contact) { contact.against.bodies; };

/// Of a contact with so many bodies, and so many others.
template <class Contact>
constexpr std::size_t pair_count(std::size_t bodies, std::size_t others) {
    return AgainstObstacle<Contact> || AgainstBody<Contact> ? bodies * others : bodies * (bodies - 1) / 2;
}

/// `unbounded` if its type doesn't tell.
template <class Contact>
constexpr std::size_t most_pairs_of() {
    if constexpr (requires { std::tuple_size<decltype(Contact::bodies)>::value; })
        return pair_count<Contact>(std::tuple_size_v<decltype(Contact::bodies)>, 1);
    else
        return unbounded;
}

/// `X` holds the positions.
template <class X, class... Contacts>
class HandlerPairs {
    static constexpr std::size_t most_pairs = (most_pairs_of<Contacts>() + ...);

public:
    using S = ScalarOf<X>;
    /// In pairs. Lists of bodies can have more than the stack should hold.
    static constexpr std::size_t capacity = ((most_pairs_of<Contacts>() != unbounded) && ...) &&
                                                    most_pairs <= larger<std::size_t>(64, sizeof...(Contacts))
                                                ? most_pairs
                                                : unbounded;

    /// `fixed` is false under error control.
    HandlerPairs(std::tuple<Contacts...> contacts, bool fixed)
        : contacts_(std::move(contacts)), fixed_(fixed) {
        entries_.resize(
            std::apply([](const auto&... each) { return (handler_count(each) + ...); }, contacts_));
        visit([&]<class Contact>(const Contact& contact, const Entry& /*entry*/) {
            guard_count_ += watches_per_pair * pair_count<Contact>(contact.bodies.size(), others_of(contact));
            crowded_ = crowded_ || is_crowd(contact) || (fixed && contact.always_crowded);
        });
    }

    /// With a crowd no pair has guards, as every step is a crowded one.
    [[nodiscard]] std::size_t guard_count() const { return crowded_ ? 0 : guard_count_; }

    /// Makes the pairs. Two contacts share a body if they select the same part of `x`. False if some value is
    /// unusable.
    bool bind(const X& x) {
        bool good = add_bodies(x);
        const std::size_t moving = bodies_.size();
        S skin = 0;
        visit([&]<class Contact>(const Contact& contact, const Entry& /*entry*/) {
            if constexpr (AgainstObstacle<Contact>)
                skin = larger(skin, skin_for(converted<S>(contact.against.detail_surface)));
        });
        visit([&](const auto& contact, Entry& entry) {
            entry.first_pair = pairs_.size();
            good = add_pairs(contact, entry, skin, moving) && good;
            entry.end_pair = pairs_.size();
        });
        rows_.resize(pairs_.size());
        if (crowded_ && amongs_.empty())
            amongs_.push_back(among_of({}, 1, 0, 0)); // any, even of no balls, makes every step a crowded one
        return good;
    }

    /// Takes over what each pair keeps from one instant to the next.
    void carry_on_from(const HandlerPairs& earlier) {
        for (std::size_t i = 0; i < smaller(pairs_.size(), earlier.pairs_.size()); ++i) {
            Pair<S>& pair = pairs_[i];
            const Pair<S>& was = earlier.pairs_[i];
            if (pair.swept && pair.surface.shape == was.surface.shape) {
                pair.hold = was.hold;
                pair.force = was.force;
                pair.noise = was.noise;
                pair.bounces = was.bounces;
                pair.strikes = was.strikes;
                pair.stopped_at = was.stopped_at;
            }
        }
        for (std::size_t i = 0; i < smaller(amongs_.size(), earlier.amongs_.size()); ++i)
            amongs_[i].touching = earlier.amongs_[i].touching;
    }

    [[nodiscard]] World<S> world(Work* work) { return {bodies_, pairs_, rows_, work, amongs_}; }
    [[nodiscard]] bool spatial() const { return spatial_; }

    /// The place among the contacts of the one that has this source of impacts.
    [[nodiscard]] std::size_t contact_of(std::size_t source) const {
        const auto has_it = [&](const Entry& entry) {
            return source < pairs_.size() ? source < entry.end_pair : source - pairs_.size() == entry.among;
        };
        return static_cast<std::size_t>(std::ranges::find_if(entries_, has_it) - entries_.begin());
    }

    void load(const X& x, Triple<S> Body<S>::* member) {
        visit_bodies([&](const auto& body, Body<S>& record) { record.*member = to_triple(body.of(x)); });
    }

    /// Puts the obstacles that move where they are at `t`, in a run that started at `from`.
    template <class Time>
    void move_obstacles(Time t, Time from) {
        visit([&]<class Contact>(Contact& contact, const Entry& entry) {
            if constexpr (AgainstObstacle<Contact>) {
                Body<S>& carrier = bodies_[pairs_[entry.first_pair].other];
                carrier.velocity = to_triple(contact.against.velocity);
                carrier.position = static_cast<S>(t - from) * carrier.velocity;
                if constexpr (has_track<Contact>) {
                    const auto [displacement, velocity, acceleration] = contact.track(t);
                    carrier.position = carrier.position + to_triple(displacement);
                    carrier.velocity = carrier.velocity + to_triple(velocity);
                    carrier.acceleration = to_triple(acceleration);
                }
            }
        });
    }

    /// True if that changed `x`.
    bool store(X& x, Triple<S> Body<S>::* member) {
        bool changed = false;
        visit_bodies(
            [&](const auto& body, Body<S>& record) { changed |= assign(body.of(x), record.*member); });
        return changed;
    }

    void allow_for_noise(X& atol, S span) {
        visit_bodies([&](const auto& body, const Body<S>& record) {
            assign(body.of(atol), with_force_noise(to_triple(body.of(atol)), record, span));
        });
    }

    /// `fail` takes the place of a contact whose guard is NaN.
    template <class Time, class Y, class Fail>
    void enable(Time t, const Y& y, const Fail& fail) {
        std::size_t place = 0;
        visit([&](auto& contact, const Entry& entry) {
            const bool enabled =
                detail::holds(detail::call_with_parts(contact.guard, t, y), [&] { fail(place); });
            for (Pair<S>& pair : pairs_of(entry))
                pair.enabled = enabled;
            if (entry.among != none)
                amongs_[entry.among].enabled = enabled;
            ++place;
        });
    }

    /// Several contacts may share a flag.
    void set_flags(X& x) {
        const auto set = [&]<class Flag>(const Flag& flag, bool holds) {
            if constexpr (std::is_member_object_pointer_v<Flag>)
                x.*flag = holds;
            else
                flag(x, holds);
        };
        visit_flags([&](const auto& flag, const Entry& /*entry*/) { set(flag, false); });
        visit_flags([&](const auto& flag, const Entry& entry) {
            if ((entry.among != none && amongs_[entry.among].touching) ||
                std::ranges::any_of(pairs_of(entry),
                                    [](const Pair<S>& pair) { return pair.hold.touching(); })) {
                set(flag, true);
            }
        });
    }

private:
    /// Where a contact's records are.
    struct Entry {
        std::size_t first_use = 0; ///< in `uses_`
        std::size_t first_pair = 0;
        std::size_t end_pair = 0;
        std::size_t among = none;
    };

    template <class Contact>
    static constexpr bool has_track = !std::is_null_pointer_v<decltype(Contact::track)>;

    template <class Contact>
    static std::size_t others_of([[maybe_unused]] const Contact& contact) {
        if constexpr (AgainstBody<Contact>)
            return contact.against.bodies.size();
        else
            return 1;
    }

    std::span<Pair<S>> pairs_of(const Entry& entry) {
        return std::span{pairs_}.subspan(entry.first_pair, entry.end_pair - entry.first_pair);
    }

    /// Only a pair can remember which side of each other two points on a line are.
    template <class Contact>
    [[nodiscard]] bool is_crowd([[maybe_unused]] const Contact& contact) const {
        if constexpr (std::same_as<decltype(Contact::against), Material>) {
            return fixed_ && contact.bodies.size() > most_guarded_bodies &&
                   contact.against.detection == Detection::swept &&
                   std::ranges::all_of(contact.bodies,
                                       [](const auto& body) { return body.options.radius > 0; });
        } else {
            return false;
        }
    }

    bool add_bodies(const X& x) {
        // The record of a part of `x`, or the next if it has none yet.
        std::conditional_t<capacity == unbounded, std::unordered_map<const void*, std::size_t>,
                           std::array<const void*, Records<capacity>::most_bodies>>
            parts{};
        const auto record_of = [&](const void* part) {
            if constexpr (capacity == unbounded) {
                return parts.try_emplace(part, bodies_.size()).first->second;
            } else {
                parts[bodies_.size()] = part;
                return static_cast<std::size_t>(std::ranges::find(parts, part) - parts.begin());
            }
        };
        bodies_.resize(1);
        bool good = true;
        visit([&](const auto& contact, Entry& entry) {
            entry.first_use = uses_.size();
            good = good && !contact.bodies.empty();
            for_bodies_of(contact, [&](const auto& body) {
                uses_.push_back(static_cast<std::uint32_t>(record_of(&body.of(x))));
                if (uses_[uses_.size() - 1] == bodies_.size())
                    bodies_.push_back({});
                Body<S>& record = bodies_[uses_[uses_.size() - 1]];
                record.weight = static_cast<S>(1 / body.options.mass);
                record.radius = static_cast<S>(body.options.radius);
                good = good && usable(body.options);
            });
        });
        return good;
    }

    /// `moving` counts the bodies that carry no obstacle.
    template <class Contact>
    bool add_pairs(const Contact& contact, Entry& entry, S skin, std::size_t moving) {
        using V = std::remove_cvref_t<decltype(contact.bodies[0].of(std::declval<X&>()))>;
        static_assert(Vector<V> && std::same_as<ScalarOf<V>, S>,
                      "stepwell: a body is one, two or three of the positions' numbers");
        spatial_ = spatial_ || width_of<V> == 3;
        const auto bodies = std::span{uses_}.subspan(entry.first_use, contact.bodies.size());
        if constexpr (AgainstObstacle<Contact>) {
            static_assert(std::same_as<decltype(contact.against), Obstacle<V>>,
                          "stepwell: an obstacle must be made from the body's own vector type");
            return add_obstacle(contact.against, has_track<Contact>, bodies, skin);
        } else if constexpr (AgainstBody<Contact>) {
            static_assert(std::same_as<decltype(contact.against.bodies[0].of(std::declval<X&>())), V&>,
                          "stepwell: the two bodies must have one type");
            const auto others = std::span{uses_}.subspan(entry.first_use + bodies.size(), others_of(contact));
            bool good = true;
            for (const std::uint32_t body : bodies)
                good = add_against(body, others, contact.against.material, width_of<V> == 1) && good;
            return good;
        } else if (is_crowd(contact)) {
            entry.among = amongs_.size();
            amongs_.push_back(
                among_of(bodies, moving, contact.against.restitution, contact.against.friction));
            return usable(contact.against) &&
                   std::cmp_equal(std::ranges::count(amongs_.back().members, 1), bodies.size());
        } else {
            return add_every_two(bodies, contact.against, width_of<V> == 1);
        }
    }

    template <Vector V>
    bool add_obstacle(const Obstacle<V>& obstacle, bool tracked, std::span<const std::uint32_t> bodies,
                      S skin) {
        std::uint32_t carrier = ground;
        if (tracked || !(to_triple(obstacle.velocity) == Triple<S>{})) {
            carrier = static_cast<std::uint32_t>(bodies_.size());
            bodies_.push_back({});
        }
        bool good = detail::all_finite(obstacle.velocity);
        for (const std::uint32_t body : bodies) {
            good = add_pair(body, carrier, converted<S>(obstacle.detail_surface), obstacle.material, skin) &&
                   good;
        }
        return good;
    }

    bool add_every_two(std::span<const std::uint32_t> bodies, const Material& material, bool on_a_line) {
        bool good = true;
        for (std::size_t i = 0; i < bodies.size(); ++i)
            good = add_against(bodies[i], bodies.subspan(i + 1), material, on_a_line) && good;
        return good;
    }

    bool add_against(std::uint32_t body, std::span<const std::uint32_t> others, const Material& material,
                     bool on_a_line) {
        bool good = true;
        for (const std::uint32_t other : others)
            good =
                add_pair(body, other, sphere_surface<S>({}, bodies_[other].radius, on_a_line), material, 0) &&
                good;
        return good;
    }

    bool add_pair(std::uint32_t body, std::uint32_t other, const Surface<S>& surface,
                  const Material& material, S skin) {
        Pair<S> pair{.body = body,
                     .other = other,
                     .shares = shares_of<S>(static_cast<double>(bodies_[body].weight),
                                            static_cast<double>(bodies_[other].weight)),
                     .surface = grown(surface, bodies_[body].radius, skin)};
        set_material(pair, material);
        pairs_.push_back(pair);
        return body != other && usable(material) && usable(surface, bodies_[body].radius);
    }

    template <class Visit>
    void visit(const Visit& visitor) {
        std::size_t index = 0;
        const auto visit_each = [&](auto& handler) {
            for (std::size_t k = 0; k < handler_count(handler); ++k)
                visitor(handler_at(handler, k), entries_[index++]);
        };
        std::apply([&](auto&... handler) { (visit_each(handler), ...); }, contacts_);
    }

    template <class Contact, class Visit>
    static void for_bodies_of(const Contact& contact, const Visit& visitor) {
        for (const auto& body : contact.bodies)
            visitor(body);
        if constexpr (AgainstBody<Contact>)
            std::ranges::for_each(contact.against.bodies, visitor);
    }

    template <class Visit>
    void visit_bodies(const Visit& visitor) {
        std::size_t use = 0;
        visit([&](const auto& contact, const Entry& /*entry*/) {
            for_bodies_of(contact, [&](const auto& body) { visitor(body, bodies_[uses_[use++]]); });
        });
    }

    template <class Visit>
    void visit_flags(const Visit& visitor) {
        visit([&](auto& contact, [[maybe_unused]] const Entry& entry) {
            if constexpr (!std::is_null_pointer_v<decltype(contact.flag)>)
                visitor(contact.flag, entry);
        });
    }

    std::tuple<Contacts...> contacts_;
    List<Entry, capacity == unbounded ? unbounded : sizeof...(Contacts)> entries_;
    List<std::uint32_t, 2 * capacity> uses_; ///< the record of each body that each contact names
    List<Body<S>, Records<capacity>::most_bodies> bodies_;
    List<Pair<S>, capacity> pairs_;
    List<std::uint32_t, capacity> rows_;
    std::vector<Among> amongs_;
    std::size_t guard_count_ = 0;
    bool fixed_;
    bool crowded_ = false;
    bool spatial_ = false;
};

/// The contacts among `handlers`.
template <class X, class... Handlers>
auto make_handler_pairs(bool fixed, const Handlers&... handlers) {
    const auto if_contact = []<class H>([[maybe_unused]] const H& handler) {
        if constexpr (is_contact<H>)
            return std::tuple<H>{handler};
        else
            return std::tuple<>{};
    };
    return [&]<class... Contacts>(std::tuple<Contacts...> contacts) {
        return HandlerPairs<X, Contacts...>{std::move(contacts), fixed};
    }(std::tuple_cat(if_contact(handlers)...));
}

} // namespace stepwell::detail::contact

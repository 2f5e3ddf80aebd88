// One fixed step of any number of bodies, with bounded work. Bodies are linked to what lies within their
// reach, and each group of linked bodies is solved by itself: impact by impact while that is practical, and
// then all at once. If a body strays beyond its reach and so could have met something else, its group is
// solved again.
#pragma once

#include <stepwell/contact/crowd/all_at_once.hpp>
#include <stepwell/contact/crowd/missing_work.hpp>
#include <stepwell/contact/crowd/one_by_one.hpp>

#include <algorithm>
#include <concepts>

namespace stepwell::detail::contact {

template <std::size_t Capacity>
class CrowdStep : public Records<Capacity> {
    using Base = Records<Capacity>;

public:
    using Base::bodies;
    using Base::links;
    using Base::movers;

    /// Body 0 is the ground. What is known of bodies that were there before is kept.
    void resize(std::size_t count) {
        bodies.resize(count);
        movers.resize(count);
        this->memories.resize(count);
    }

    /// `path` is the body's in this step if it meets nothing. An obstacle has no `weight`.
    void set_body(std::uint32_t index, const Path& path, double weight, double radius) {
        bodies[index].weight = weight;
        bodies[index].radius = radius;
        movers[index].free = path;
    }

    /// An obstacle's shape, for links to name by its place. Its clearance is theirs to add.
    void add_surface(Surface<double> surface) {
        surface.clearance = 0;
        surface.skin = -1; // so that the ends of a wall are round
        this->surfaces.push_back(surface);
    }

    /// The bodies whose links are wanted. It grows as they wake others.
    [[nodiscard]] const auto& searchers() const { return searchers_; }

    /// Whether nothing has been searched for yet in this step.
    [[nodiscard]] bool first_search() const { return round_ == 0; }

    /// Offers a contact that one of `searchers` has.
    void propose(const Offer& offer) {
        const double reach = movers[offer.body].reach + movers[offer.other].reach;
        const Frame<double> frame = start_frame(offer);
        if (frame.gap > reach || (round_ > 0 && is_linked(offer)))
            return;
        if (links.size() >= most_links()) {
            overfull_ = true;
            return;
        }
        const auto index = static_cast<std::uint32_t>(links.size());
        Link& link = links.emplace_back();
        static_cast<Offer&>(link) = offer;
        link.frame = frame;
        link.next = {std::exchange(movers[link.body].first_link, index),
                     this->is_obstacle(link.other) ? none
                                                   : std::exchange(movers[link.other].first_link, index)};
        const bool woken = movers[link.body].asleep || movers[link.other].asleep;
        wake(link.body);
        wake(link.other);
        const bool met =
            round_ == 0 || woken || link.frame.gap <= movers[link.body].strayed + movers[link.other].strayed;
        movers[link.body].pending = movers[link.body].pending || met;
    }

    /// Leaves each linked body at the step's end, and the `hits` in order of time. `search()` proposes the
    /// contacts of the `searchers`, each once. No body goes further than `limit`. False if there are too many
    /// links.
    template <std::invocable Search>
    bool run(Search search, double limit = never) {
        bool good = solve_groups(search, never);
        for (std::uint32_t body = 0; good && limit != never && body < movers.size(); ++body) {
            if (!this->is_obstacle(body) && movers[body].strayed > limit) {
                good = solve_groups(search, limit);
                if (movers[body].group == 0)
                    solve_group(body, true);
            }
        }
        return good;
    }

    /// Leaves to the method a body that met nothing, if there is room for it at the method's `end`.
    void release(std::uint32_t index, Point end) {
        Mover& mover = movers[index];
        if (mover.group == 0 || mover.deflected)
            return;
        const double shift = length(end - bodies[index].position);
        bool clear = mover.strayed + shift <= mover.reach;
        this->for_links(index, [&](std::uint32_t /*index*/, const Link& link) {
            clear =
                clear && this->frame_of(link, this->relative_at(link, this->step).position).gap > 2 * shift;
        });
        mover.group = clear ? 0 : mover.group;
    }

    void wake_all() {
        for (Mover& mover : movers)
            mover.calm_steps = std::exchange(mover.asleep, false) ? 0 : mover.calm_steps;
    }

    /// Whether some group of the last step was solved all at once.
    [[nodiscard]] bool simplified() const { return simplified_; }

private:
    static constexpr int most_rounds = 12;

    template <class Search>
    bool solve_groups(Search& search, double limit) {
        begin(limit);
        for (round_ = 0; !searchers_.empty(); ++round_) {
            const std::size_t known = links.size();
            search();
            if (overfull_)
                return false;
            for (const std::uint32_t body : searchers_)
                movers[body].searching = false;
            searchers_.clear();
            const bool last = round_ + 1 == most_rounds || limit != never;
            for (std::size_t index = known; index < links.size(); ++index)
                if (movers[links[index].body].pending)
                    solve_group(links[index].body, last);
        }
        finish();
        return true;
    }

    [[nodiscard]] std::size_t most_links() const {
        return Capacity == unbounded ? (std::size_t{1} << 18) + (128 * bodies.size()) : Capacity;
    }

    [[nodiscard]] Frame<double> start_frame(const Offer& link) const {
        return this->frame_of(link, movers[link.body].free.position - movers[link.other].free.position);
    }

    void begin(double limit) {
        links.clear();
        this->hits.clear();
        this->legs.clear();
        searchers_.clear();
        this->group = this->visit = 0;
        simplified_ = overfull_ = false;
        for (std::uint32_t index = 0; index < movers.size(); ++index) {
            Mover& mover = movers[index];
            mover.first_link = none;
            mover.group = mover.visit = 0;
            mover.searching = mover.pending = mover.deflected = false;
            mover.pull = length(mover.free.acceleration);
            mover.reach = mover.strayed = mover.free.travel(this->step);
            if (this->is_obstacle(index)) {
                this->place(index, mover.free, 0);
                continue;
            }
            mover.reach = smaller((1.125 * mover.reach) + (bodies[index].radius / 16), limit);
            if (!mover.asleep)
                search_from(index);
        }
    }

    void search_from(std::uint32_t body) {
        movers[body].searching = true;
        movers[body].touching = false;
        searchers_.push_back(body);
    }

    void wake(std::uint32_t body) {
        if (std::exchange(movers[body].asleep, false))
            search_from(body);
    }

    bool is_linked(const Offer& wanted) {
        bool found = false;
        this->for_links(wanted.body, [&](std::uint32_t /*index*/, const Link& link) {
            found = found ||
                    (link.body == wanted.body && link.other == wanted.other && link.source == wanted.source);
        });
        return found;
    }

    /// Puts the body back at the step's start, as a member of the group.
    void enrol(std::uint32_t body) {
        Mover& mover = movers[body];
        if (mover.group == this->group)
            return;
        this->place(body, mover.free, 0);
        if (!this->is_obstacle(body)) {
            mover.group = this->group;
            mover.strayed = 0;
            mover.support = none;
            mover.pending = mover.deflected = false;
            this->members.push_back(body);
        }
    }

    /// True if two of its bodies pressed on each other in the last step.
    bool gather_group(std::uint32_t first) {
        ++this->group;
        this->members.clear();
        this->member_links.clear();
        enrol(first);
        bool piled = false;
        for (std::size_t next = 0; next < this->members.size(); ++next) {
            const std::uint32_t body = this->members[next];
            this->for_links(body, [&](std::uint32_t index, Link& link) {
                enrol(link.body == body ? link.other : link.body);
                if (link.body == body) {
                    this->member_links.push_back(index);
                    if (round_ > 0)
                        link.frame = start_frame(link);
                    link.touching = false;
                    link.due = never;
                    piled = piled || (!this->is_obstacle(link.other) && this->recall(link) != nullptr);
                }
            });
        }
        return piled;
    }

    void solve_group(std::uint32_t first, bool last) {
        const bool piled = gather_group(first);
        const double reached = piled || last ? 0 : one_by_one_.run(*this);
        if (reached < this->step) {
            all_at_once_.run(*this, reached, last);
            simplified_ = true;
        }
        bool calm = true;
        std::uint8_t calm_steps = 254; // the least, so that the group sleeps as one
        for (const std::uint32_t body : this->members) {
            Mover& mover = movers[body];
            if (reached == this->step) {
                this->move_to(body, reached);
                mover.memories = 0;
            }
            if (mover.support != none)
                links[mover.support].touching = true;
            if (mover.strayed > mover.reach && !last) {
                mover.reach = 1.5 * mover.strayed;
                search_from(body);
            }
            calm = calm && is_calm(body, reached == this->step ? 0 : 1e-3);
            calm_steps = smaller(calm_steps, mover.calm_steps);
        }
        for (const std::uint32_t body : this->members)
            movers[body].calm_steps = calm ? calm_steps + 1 : 0;
    }

    /// Whether contacts have cancelled all but this `part` of what the forces would do in a step.
    [[nodiscard]] bool is_calm(std::uint32_t body, double part) const {
        const Mover& mover = movers[body];
        const double slow = mover.pull * this->step * part;
        return length(bodies[body].velocity) <= slow &&
               length(bodies[body].position - mover.free.position) <= slow * this->step;
    }

    void finish() {
        for (const Link& link : links) {
            movers[link.body].touching = movers[link.body].touching || link.touching;
            movers[link.other].touching = movers[link.other].touching || link.touching;
        }
        auto& all = this->hits;
        erase_from(all, [&](const Hit& hit) { return hit.group != movers[links[hit.link].body].group; });
        std::sort(all.begin(), all.end(), [](const Hit& a, const Hit& b) {
            return a.time != b.time ? a.time < b.time : a.order < b.order;
        });
    }

    List<std::uint32_t, Base::most_bodies> searchers_;
    OneByOne<Capacity> one_by_one_;
    AllAtOnce<Capacity> all_at_once_;
    int round_ = 0;
    bool simplified_ = false;
    bool overfull_ = false;
};

} // namespace stepwell::detail::contact

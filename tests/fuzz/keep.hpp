#ifndef KEEPSAKE_TESTS_FUZZ_KEEP_HPP
#define KEEPSAKE_TESTS_FUZZ_KEEP_HPP

// Every kind of owner, observer and alias in one type. The fields' names differ in one letter, so that a mutation can
// give one field another's data.

#include "support.hpp"

namespace fuzz {

struct Guard {
    SAVEGAME(rank) std::int32_t rank = 0;
    SAVEGAME(ward, keepsake::observes) Guard* ward = nullptr;
    SAVEGAME(pay) std::vector<std::int32_t> pay{1, 2};

    [[nodiscard]] keepsake::result<void> keepsake_check() const {
        if (ward != nullptr && ward->rank == 13) return keepsake::error(keepsake::errc::invalid_value, "unlucky");
        return {};
    }
};

struct Post {
    SAVEGAME(a, keepsake::owns) Guard* a = nullptr;
    SAVEGAME(b, keepsake::observes) std::set<const Guard*> b;
    SAVEGAME(c) std::shared_ptr<Guard> c;

    Post() = default;
    Post(Post&& other) noexcept { *this = std::move(other); }
    Post& operator=(Post&& other) noexcept {
        std::swap(a, other.a);
        b.swap(other.b);
        c.swap(other.c);
        return *this;
    }
    ~Post() { delete a; }
};

struct Keep {
    SAVEGAME(a) std::shared_ptr<std::int32_t> a;
    SAVEGAME(b, keepsake::observes) std::map<Guard*, std::shared_ptr<Guard>> b;
    SAVEGAME(c, keepsake::observes) std::unordered_map<const std::int32_t*, Post> c;
    SAVEGAME(d) std::vector<Post> d;
    SAVEGAME(e) std::optional<Post> e;
    SAVEGAME(f, keepsake::observes) std::variant<std::int32_t*, std::unique_ptr<Guard>> f;
    SAVEGAME(g) std::shared_ptr<Guard> g;
    SAVEGAME(h) std::weak_ptr<Guard> h;
    SAVEGAME(i, keepsake::observes) std::vector<Guard*> i;
    SAVEGAME(j) std::list<Guard> j;
    SAVEGAME(extra) keepsake::unknown_fields extra;

    void fill() {
        j.resize(2);
        d.resize(2);
        d[0].a = new Guard{1, &j.back()};
        e.emplace().a = new Guard{2, d[0].a};
        h = g = d[1].c = std::make_shared<Guard>(Guard{3, e->a});
        b = {{d[0].a, std::make_shared<Guard>(Guard{4, &j.front()})}, {&j.front(), g}};
        Post& post = c[&g->pay[1]];
        post.a = new Guard{5, g.get()};
        post.b = d[1].b = {post.a, e->a};
        a = {g, &g->rank};
        i = {post.a, f.emplace<1>(std::make_unique<Guard>()).get(), &j.back()};
    }

    /// Not for the target of a load, which cannot know that this pointer is an observer.
    static bytes seed() {
        Keep keep;
        keep.fill();
        keep.d[0].c = {std::shared_ptr<Guard>(), keep.i[0]};
        return keepsake::save(keep).value();
    }
};

} // namespace fuzz

#endif

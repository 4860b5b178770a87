// EnTT entities with Box2D bodies and glm colours, saved in mid-flight and restored into a new registry.

#include <keepsake/ext/box2d.hpp>
#include <keepsake/ext/entt.hpp>
#include <keepsake/ext/glm.hpp>

#include <box2d/box2d.h>

#include <cstdio>
#include <string>

using keepsake::guid;

namespace {

struct Ball {
    KEEPSAKE_TYPE("Ball");
    SAVEGAME(radius) float radius = 0.5F;
    SAVEGAME(motion) keepsake::box2d_motion motion;
    b2Body* body = nullptr;
};

struct Look {
    KEEPSAKE_TYPE("Look");
    SAVEGAME(colour) glm::vec3 colour{1};
    SAVEGAME(pose) glm::mat4 pose{1};
    SAVEGAME(tilt) glm::quat tilt{1, 0, 0, 0};
};

struct Chase {
    KEEPSAKE_TYPE("Chase");
    SAVEGAME(prey) keepsake::actor_ref<> prey;
    entt::entity target = entt::null;
};

struct Burning {
    KEEPSAKE_TYPE("Burning");
};

class Level : public keepsake::entt_level<Ball, Look, Chase, Burning> {
public:
    /// As authored: one burning ball.
    explicit Level(entt::registry& entities) : entt_level(entities) {
        registry.emplace<Burning>(add_ball("target", {0, 10}, {3, 6}, false));
    }

    entt::entity add_ball(const char* name, b2Vec2 position, b2Vec2 velocity, bool spawned) {
        const entt::entity entity = registry.create();
        registry.emplace<keepsake::entt_identity>(entity, guid::from_name(name), spawned);
        registry.emplace<Ball>(entity).motion = {.position = position, .velocity = velocity, .spin = 2};
        return entity;
    }

    void link(entt::entity entity) {
        if (auto* chase = registry.try_get<Chase>(entity))
            chase->target = find(chase->prey.id()).value_or(entt::entity(entt::null));
    }

    void step(int frames) {
        for (auto [entity, ball] : registry.view<Ball>().each()) {
            if (ball.body == nullptr) make_body(ball);
        }
        for (; frames != 0; --frames) {
            for (auto [entity, ball, chase] : registry.view<Ball, Chase>().each()) {
                ball.body->ApplyForceToCenter(
                    0.2F * (registry.get<Ball>(chase.target).body->GetPosition() - ball.body->GetPosition()), true);
            }
            physics_.Step(1 / 60.F, 8, 3);
        }
        for (auto [entity, ball] : registry.view<Ball>().each()) ball.motion = keepsake::box2d_motion::of(*ball.body);
    }

    entt::entity named(const char* name) { return find(guid::from_name(name)).value_or(entt::entity(entt::null)); }

private:
    void make_body(Ball& ball) {
        b2BodyDef body;
        body.type = b2_dynamicBody;
        b2CircleShape circle;
        circle.m_radius = ball.radius;
        ball.body = physics_.CreateBody(&body);
        ball.body->CreateFixture(&circle, 1);
        ball.motion.apply_to(*ball.body);
    }

    b2World physics_{{0, -10}};
};

/// Systems often depend on the order of a view, so a restore keeps it.
bool keeps_the_order_of_entities() {
    const auto ids_in = [](entt::registry& entities) {
        std::vector<guid> ids;
        for (const auto [entity, identity] : entities.view<keepsake::entt_identity>().each())
            ids.push_back(identity.id);
        return ids;
    };
    entt::registry before;
    entt::registry after;
    for (const char* name : {"a", "b", "c"})
        before.emplace<keepsake::entt_identity>(before.create(), guid::from_name(name), true);
    keepsake::saved_world<> world;
    world.enter("Arena")->capture(keepsake::entt_level<Look>(before)).value();
    world.enter("Arena")->restore(keepsake::entt_level<Look>(after)).value();
    return ids_in(before) == ids_in(after);
}

} // namespace

int main() {
    entt::registry first;
    Level original(first);
    keepsake::saved_world<> world;
    auto arena = world.enter("Arena").value();
    arena.restore(original).value();

    const entt::entity hunter = original.add_ball("hunter", {-20, 12}, {1, 4}, true);
    first.emplace<Chase>(hunter, keepsake::actor_ref(guid::from_name("target")), original.named("target"));
    const Look look{{1, 0.5F, 0}, glm::mat4(2), {0, 1, 0, 0}};
    first.emplace<Look>(hunter, look);
    first.remove<Burning>(original.named("target"));
    first.emplace<Burning>(hunter);
    original.step(45);
    arena.capture(original).value();
    const keepsake::bytes file = keepsake::save(world).value();
    std::printf("Saved %zu bytes after 45 frames\n", file.size());

    entt::registry second;
    Level restored(second);
    auto loaded = keepsake::load<keepsake::saved_world<>>(file).value();
    const keepsake::restore_report report = loaded.enter("Arena")->restore(restored).value();
    std::printf("Restored %zu entities into a new registry, %zu of them spawned\n", report.restored, report.spawned);
    if (!report.problems.empty()) return 1;

    original.step(45);
    restored.step(45);
    const Look& again = second.get<Look>(restored.named("hunter"));
    bool same = again.colour == look.colour && again.pose == look.pose && again.tilt == look.tilt &&
                second.all_of<Burning>(restored.named("hunter")) && !second.all_of<Burning>(restored.named("target"));
    for (const char* name : {"target", "hunter"}) {
        const b2Vec2 a = first.get<Ball>(original.named(name)).motion.position;
        const b2Vec2 b = second.get<Ball>(restored.named(name)).motion.position;
        std::printf("  45 frames on, the %s is at (%.4f, %.4f); without the save it is at (%.4f, %.4f)\n", name, b.x,
                    b.y, a.x, a.y);
        same = same && a == b;
    }
    return same && keeps_the_order_of_entities() ? 0 : 1;
}

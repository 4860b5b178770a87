// A game in Irrlicht, on its null driver. Each run continues from the last one's slot, plays a day, and saves.
// Usage: irrlicht_scene FOLDER

#include <keepsake/ext/irrlicht.hpp>

#include <cstdio>

namespace {

using irr::core::vector3df;
using irr::scene::ISceneNode;
using keepsake::irrlicht_ref;

struct Blueprint : irr::IReferenceCounted {
    SAVEGAME(title) irr::core::stringw title;
    SAVEGAME(tint) irr::video::SColor tint{0U};
};

struct Player {
    SAVEGAME(name) irr::core::stringc name;
    SAVEGAME(day) int day = 0;
    SAVEGAME(trail) irr::core::array<vector3df> trail;
    SAVEGAME(blueprints) irr::core::array<irrlicht_ref<Blueprint>> blueprints;
    SAVEGAME(favourite) irrlicht_ref<Blueprint> favourite;
};

enum Id : irr::s32 { cart = 1, lamp, barrel, first_crate = 1000 };

/// The level as its designer made it.
void build_yard(irr::scene::ISceneManager& scene) {
    scene.addCubeSceneNode(4, nullptr, cart)->setName("cart");
    scene.addLightSceneNode(nullptr, {0, 9, 0}, {1, 1, 1}, 50, lamp)->setName("lamp");
    scene.addSphereSceneNode(1, 8, nullptr, barrel)->setName("barrel");
    scene.addCameraSceneNode(); // no id, so it is not saved
}

void play_a_day(irr::scene::ISceneManager& scene, Player& player) {
    if (player.day == 0) {
        player.name = "Ada";
        player.favourite = irrlicht_ref<Blueprint>::adopt(new Blueprint);
        player.favourite->title = L"Caf\u00E9";
        player.blueprints.push_back(player.favourite);
        scene.getSceneNodeFromId(barrel)->remove();
    }
    ISceneNode* wagon = scene.getSceneNodeFromId(cart);
    wagon->setPosition(wagon->getPosition() + vector3df(10, 0, 0));
    scene.addCubeSceneNode(1, wagon, first_crate + player.day, {0, static_cast<float>(player.day + 1), 0});
    auto* light = static_cast<irr::scene::ILightSceneNode*>(scene.getSceneNodeFromId(lamp));
    light->setRadius(light->getRadius() - 5);
    player.trail.push_back(wagon->getPosition());
    ++player.day;
    scene.drawAll();
}

void describe(irr::scene::ISceneManager& scene, const Player& player) {
    const ISceneNode* top = scene.getSceneNodeFromId(first_crate + player.day - 1);
    std::printf(
        "Continuing %s, day %d: %u crates on the cart, the top one at x=%.0f y=%.0f, lamp radius %.0f, %s, %u steps, "
        "%d references to the blueprint\n",
        player.name.c_str(), player.day, scene.getSceneNodeFromId(cart)->getChildren().size(),
        double{top->getAbsolutePosition().X}, double{top->getAbsolutePosition().Y},
        double{static_cast<irr::scene::ILightSceneNode*>(scene.getSceneNodeFromId(lamp))->getRadius()},
        scene.getSceneNodeFromId(barrel) != nullptr ? "a barrel" : "no barrel", player.trail.size(),
        player.favourite->getReferenceCount());
}

keepsake::result<void> run(irr::IrrlichtDevice& device, const std::string& folder) {
    irr::scene::ISceneManager& scene = *device.getSceneManager();
    keepsake::irrlicht_storage store(*device.getFileSystem(), folder + "/");
    keepsake::slot_manager<> saves(store);
    keepsake::irrlicht_world world;
    Player player;
    const auto loaded = saves.load_into({"yard"}, world);
    if (!loaded && loaded.error().code() != keepsake::errc::not_found) return loaded.error();
    if (auto got = loaded ? world.get_global("player", player) : keepsake::result<void>(); !got) return got;

    build_yard(scene);
    keepsake::irrlicht_level level(device, *scene.getRootSceneNode(), first_crate);
    auto yard = world.enter("Yard").value();
    const auto restored = yard.restore(level);
    if (!restored) return restored.error();
    if (restored->failed()) return restored->problems.front();
    scene.drawAll();
    if (loaded) describe(scene, player);

    play_a_day(scene, player);
    if (const auto captured = yard.capture(level); !captured) return captured.error();
    if (auto set = world.set_global("player", player); !set) return set;
    const auto saved = saves.save({.id = {"yard"}}, world);
    return saved ? keepsake::result<void>() : saved.error();
}

} // namespace

int main(int argc, char** argv) {
    irr::SIrrlichtCreationParameters parameters;
    parameters.DriverType = irr::video::EDT_NULL;
    parameters.LoggingLevel = irr::ELL_NONE;
    const auto device = irrlicht_ref<irr::IrrlichtDevice>::adopt(irr::createDeviceEx(parameters));
    if (!device) return 1;
    const keepsake::result<void> played = run(*device, argc > 1 ? argv[1] : ".");
    if (!played) std::fprintf(stderr, "%s\n", played.error().message().c_str());
    return played ? 0 : 1;
}

#include <keepsake/ext/irrlicht.hpp>

#include "support/testing.hpp"

#include <filesystem>

namespace test::irrlicht_test {
namespace {

using irr::scene::ISceneNode;

struct Irrlicht : testing::Test {
    static irr::IrrlichtDevice* start() {
        irr::SIrrlichtCreationParameters parameters;
        parameters.DriverType = irr::video::EDT_NULL;
        parameters.LoggingLevel = irr::ELL_NONE;
        return irr::createDeviceEx(parameters);
    }

    keepsake::irrlicht_ref<irr::IrrlichtDevice> device = keepsake::irrlicht_ref<irr::IrrlichtDevice>::adopt(start());
    irr::scene::ISceneManager& scene = *device->getSceneManager();
    keepsake::irrlicht_level level{*device, *scene.getRootSceneNode(), 100};

    /// Node 2 hangs from 1, and 4 from 3.
    void build() {
        scene.clear();
        scene.addEmptySceneNode(scene.addEmptySceneNode(nullptr, 1), 2);
        scene.addEmptySceneNode(scene.addEmptySceneNode(nullptr, 3), 4);
    }
    ISceneNode* node(int id) { return scene.getSceneNodeFromId(id); }
};

TEST_F(Irrlicht, NodesComeBackUnderTheirNewParents) {
    build();
    keepsake::irrlicht_world world;
    auto map = world.enter("Level").value();
    ASSERT_TRUE(succeeds(map.restore(level)));
    node(2)->setParent(scene.getRootSceneNode());
    node(1)->setParent(node(2));
    node(4)->setParent(scene.addBillboardSceneNode(node(1), {2, 3}, {}, 100));
    node(3)->remove();
    ASSERT_TRUE(succeeds(map.capture(level)));

    build();
    ASSERT_EQ(world.enter("Level").value().restore(level).value().text(), "");
    EXPECT_EQ(node(3), nullptr);
    ASSERT_NE(node(4), nullptr);
    EXPECT_EQ(node(4)->getParent(), node(100));
    EXPECT_EQ(node(100)->getParent(), node(1));
    EXPECT_EQ(node(1)->getParent(), node(2));
    EXPECT_EQ(static_cast<irr::scene::IBillboardSceneNode*>(node(100))->getSize().Height, 3);
}

TEST_F(Irrlicht, AnAttributeEvolvesAndAFailedLoadLeavesTheNode) {
    build();
    keepsake::irrlicht_attributes attributes(
        *device, [](keepsake::type_description& said) { said.fields.at(0).was = {"Label"}; });
    keepsake::value older = keepsake::value::record();
    older.set("Label", "gate");
    older.set("Visible", 7);
    EXPECT_TRUE(fails(keepsake::load_into(keepsake::encode(older).value(), attributes.of(*node(1), "empty").view()),
                      errc::out_of_range, "Visible"));
    EXPECT_STREQ(node(1)->getName(), "");
    older.take("Visible");
    ASSERT_TRUE(
        succeeds(keepsake::load_into(keepsake::encode(older).value(), attributes.of(*node(1), "empty").view())));
    EXPECT_STREQ(node(1)->getName(), "gate");
}

TEST_F(Irrlicht, ItsValuesAreStoredAsTheStandardOnesAndItsArrayTakesASave) {
    const std::tuple standard(std::wstring(L"a\0\u00E9", 3), std::vector<std::string>{"x", ""},
                              std::vector<keepsake::vec3>{{1, 2, 3}}, std::array<float, 16>{4});
    using Own = std::tuple<irr::core::stringw, irr::core::array<irr::core::stringc>,
                           irr::core::array<irr::core::vector3df>, irr::core::matrix4>;
    irr::core::array<irr::u8> file;
    ASSERT_TRUE(succeeds(keepsake::save_to(file, reload<Own>(standard))));
    const keepsake::byte_view view = std::as_bytes(std::span(file.const_pointer(), file.size()));
    EXPECT_EQ(payload_of({view.begin(), view.end()}), payload_of(saved(standard)));
}

TEST_F(Irrlicht, ItsFileSystemListsAndRemovesSlotsAndSaysWhenItCannotWrite) {
    const std::filesystem::path folder = std::filesystem::temp_directory_path() / keepsake::guid::random().text();
    keepsake::irrlicht_storage store(*device->getFileSystem(), folder.string() + "/");
    keepsake::slot_manager<> saves(store);
    EXPECT_TRUE(fails(saves.save({.id = {"a"}}, 1), errc::io_error, "cannot write"));
    std::filesystem::create_directory(folder);
    for (const char* name : {"a", "b"}) ASSERT_TRUE(succeeds(saves.save({.id = {name}}, 2)));
    ASSERT_TRUE(succeeds(saves.remove({"a"})));
    EXPECT_EQ(saves.list().value().size(), 1U);
    EXPECT_EQ(saves.load<int>({"b"}).value().data, 2);
    std::filesystem::remove_all(folder);
}

} // namespace
} // namespace test::irrlicht_test

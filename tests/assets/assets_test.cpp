#include "support/testing.hpp"

namespace test::assets_test {
namespace {

using keepsake::asset_handle;
using keepsake::asset_ref;
using keepsake::result;

struct Mesh {
    std::string name;
};
struct Sound;
struct Monster {
    int legs = 4;
};

class Loader : public keepsake::asset_loader {
public:
    lines calls;
    std::vector<std::pair<std::string, completion>> queue;

    [[nodiscard]] bool exists(const std::string& path) const override { return path != "gone"; }

    result<keepsake::any_asset> load(const std::string& path) override {
        calls.push_back("load " + path);
        if (!exists(path)) return keepsake::error(errc::not_found, "no such file");
        if (path != "wolf") return keepsake::any_asset(std::make_shared<Mesh>(Mesh{path}));
        using Class = keepsake::asset_class<Monster>;
        return keepsake::any_asset(std::make_shared<Class>(Class{[] { return std::make_unique<Monster>(); }}));
    }

    void load_async(const std::string& path, completion done) override { queue.emplace_back(path, std::move(done)); }
    void cancel(const std::string& path) override { calls.push_back("cancel " + path); }

    /// Answers every request, even the cancelled ones.
    void finish() {
        for (const auto& [path, done] : std::exchange(queue, {})) done(load(path));
    }
};

class Assets : public testing::Test {
protected:
    auto keep() {
        return [this](const result<asset_handle<Mesh>>& mesh) { got.push_back(mesh); };
    }

    Loader loader;
    std::optional<keepsake::asset_manager> assets{std::in_place, loader};
    std::vector<result<asset_handle<Mesh>>> got;
    const asset_ref<Mesh> rock{"rock"};
};

TEST_F(Assets, StayResidentWhileAHandleExists) {
    auto handle = assets->resolve(rock).value();
    EXPECT_EQ(assets->resolve(rock).value(), handle);
    EXPECT_FALSE(assets->resolve_async(rock, keep()).pending());
    EXPECT_EQ(got.at(0).value(), handle);
    EXPECT_EQ(assets->resident(), lines{"rock"});
    EXPECT_EQ(loader.calls, lines{"load rock"});
    handle.reset();
    got.clear();
    EXPECT_EQ(assets->resident(), lines{});
}

TEST_F(Assets, ManyRequestsShareOneLoadAndEachCanBeCancelled) {
    const auto first = assets->resolve_async(rock, keep());
    auto second = assets->resolve_async(rock, keep());
    assets->resolve_async(rock, keep()).detach();
    second.cancel();
    EXPECT_TRUE(first.pending());
    loader.finish();
    EXPECT_FALSE(first.pending());
    ASSERT_EQ(got.size(), 2U);
    EXPECT_EQ(*got[0], *got[1]);
    EXPECT_EQ(loader.calls, lines{"load rock"});
}

TEST_F(Assets, TheLastCancellationCancelsTheLoadAndALateAnswerIsIgnored) {
    static_cast<void>(assets->resolve_async(rock, keep()));
    EXPECT_EQ(loader.calls, lines{"cancel rock"});
    const auto outlives = assets->resolve_async(rock, keep());
    assets.reset();
    loader.finish();
    EXPECT_FALSE(outlives.pending());
    EXPECT_TRUE(got.empty());
}

TEST_F(Assets, ABlockingResolveCompletesPendingRequestsOnce) {
    const auto request = assets->resolve_async(rock, keep());
    const auto handle = assets->resolve(rock).value();
    loader.finish();
    ASSERT_EQ(got.size(), 1U);
    EXPECT_EQ(*got[0], handle);
    EXPECT_EQ(assets->resolve(rock).value(), handle);
}

TEST_F(Assets, ACallbackCanCancelAnotherRequestOrDestroyTheManager) {
    keepsake::asset_request second;
    const auto first = assets->resolve_async(rock, [&](const auto&) { second.cancel(), assets.reset(); });
    second = assets->resolve_async(rock, keep());
    loader.finish();
    EXPECT_FALSE(assets.has_value());
    EXPECT_TRUE(got.empty());
}

TEST_F(Assets, NullMissingAndMistypedAssetsAreErrors) {
    EXPECT_TRUE(fails(assets->resolve(asset_ref<Mesh>()), errc::null_reference));
    EXPECT_TRUE(fails(assets->resolve(asset_ref<Mesh>("gone")), errc::not_found, "gone: no such file"));
    EXPECT_TRUE(fails(assets->resolve(asset_ref<Monster>("rock")), errc::wrong_type, "Mesh"));
    assets->resolve_async(asset_ref<Mesh>(), keep()).detach();
    EXPECT_TRUE(fails(got.at(0), errc::null_reference));
}

TEST_F(Assets, RedirectsChainButCannotCircle) {
    ASSERT_TRUE(assets->redirect("gone", "stone"));
    ASSERT_TRUE(assets->redirect("stone", "rock"));
    EXPECT_EQ(assets->resolve(asset_ref<Mesh>("gone")).value()->name, "rock");
    EXPECT_TRUE(fails(assets->redirect("rock", "gone"), errc::invalid_value, "circle"));
    EXPECT_TRUE(fails(assets->redirect("gone", "pebble"), errc::duplicate_id));
}

TEST_F(Assets, AClassSpawnsOnceItHasLoaded) {
    keepsake::spawned<Monster> wolf;
    const auto request =
        assets->spawn_async(keepsake::class_ref<Monster>("wolf"), [&](auto made) { wolf = std::move(*made); });
    EXPECT_EQ(wolf.object, nullptr);
    loader.finish();
    EXPECT_EQ(wolf.object->legs, 4);
    EXPECT_EQ(assets->resident(), lines{"wolf"});
}

struct Row {
    SAVEGAME(mesh) asset_ref<Mesh> mesh;
    SAVEGAME(cry) std::shared_ptr<asset_ref<Sound>> cry;
    SAVEGAME(spawns) keepsake::class_ref<Monster> spawns;
};

TEST_F(Assets, ASaveListsWhatItRefersToWithoutLoadingAnything) {
    keepsake::data_table<Row> table;
    ASSERT_TRUE(
        table.add("a", {rock, std::make_shared<asset_ref<Sound>>("gone"), keepsake::class_ref<Monster>("wolf")}));
    ASSERT_TRUE(table.add("b", {rock, {}, {}}));
    EXPECT_TRUE(fails(table.add("b", {}), errc::duplicate_id));
    EXPECT_EQ(reload<keepsake::data_table<Row>>(table).find("b")->mesh, rock);
    EXPECT_EQ(table.find("c"), nullptr);

    const auto uses = keepsake::list_assets(saved(table)).value();
    lines listed;
    for (const keepsake::asset_use& use : uses)
        listed.push_back(use.field + (use.is_class ? " class " : " asset ") + use.path);
    EXPECT_EQ(listed, (lines{"rows[0].second.mesh asset rock", "rows[0].second.spawns class wolf",
                             "rows[1].second.spawns class ", "(objects)[0] asset gone"}));
    const std::vector<keepsake::error> problems = assets->audit(uses);
    ASSERT_EQ(problems.size(), 2U);
    EXPECT_EQ(problems[0].message(), "rows[1].second.spawns: the asset reference is null");
    EXPECT_EQ(problems[1].code(), errc::not_found);
    EXPECT_EQ(loader.calls, lines{});
}

TEST_F(Assets, AStringBecomesAReferenceButAnAssetIsNotAClass) {
    EXPECT_EQ(reload<asset_ref<Mesh>>(std::string("rock")), rock);
    EXPECT_EQ(reload<std::string>(rock), "rock");
    EXPECT_TRUE(fails(keepsake::load<keepsake::class_ref<Monster>>(saved(rock)), errc::incompatible, "asset_ref"));
    EXPECT_TRUE(fails(keepsake::load<keepsake::class_ref<Monster>>(saved(std::optional(rock))), errc::incompatible,
                      "asset_ref"));
}

} // namespace
} // namespace test::assets_test

#ifndef KEEPSAKE_EXT_IRRLICHT_SCENE_HPP
#define KEEPSAKE_EXT_IRRLICHT_SCENE_HPP

#include <keepsake/ext/irrlicht/attributes.hpp>

namespace keepsake {

/// Where a node hangs in the graph: its parent's id, or 0 for the level's root. Its attributes say where it is from
/// there.
struct irrlicht_place {
    KEEPSAKE_SAVEGAME(parent) irr::s32 parent = 0;
};

using irrlicht_world = saved_world<irr::s32, irrlicht_place>;

/// The bridge for the scene nodes below `root` whose id is above 0. A node is made again by its type's name, so one of
/// your own needs a scene node factory, and a saved node's parent has to be the root or another saved node.
class irrlicht_level {
public:
    using node = irr::scene::ISceneNode;

    /// Nodes with an id from `first_spawned` on are spawned, and the others placed.
    irrlicht_level(irr::IrrlichtDevice& device, node& root, irr::s32 first_spawned,
                   irrlicht_attributes::amendment amend = {})
        : scene_(device.getSceneManager()), root_(&root), first_spawned_(first_spawned),
          attributes_(device, std::move(amend)) {}

    /// They are held until the next call, since destroying a node destroys its children.
    const std::vector<irrlicht_ref<node>>& actors() {
        nodes_.clear();
        by_id_.clear();
        for (std::vector<node*> left{root_}; !left.empty();) {
            const node* parent = left.back();
            left.pop_back();
            for (node* child : parent->getChildren()) {
                if (child->getID() > 0) add(child);
                left.push_back(child);
            }
        }
        return nodes_;
    }

    actor_info<irr::s32, irrlicht_place> info(node* actor) const {
        const node* parent = actor->getParent();
        const bool spawned = actor->getID() >= first_spawned_;
        // A placed node under one that is not saved stays there.
        const bool hangs = parent == root_ || (parent != nullptr && parent->getID() > 0);
        return {.id = actor->getID(),
                .class_name = class_of(*actor),
                .transform =
                    hangs ? std::optional(irrlicht_place{parent == root_ ? 0 : parent->getID()}) : std::nullopt,
                .spawned = spawned,
                .label = actor->getName()};
    }

    irrlicht_attributes::state state(node* actor) { return attributes_.of(*actor, class_of(*actor)); }

    node* spawn(const saved_actor<irr::s32, irrlicht_place>& record) {
        node* made = scene_->addSceneNode(std::string(record.class_name()).c_str(), root_);
        if (made == nullptr) return nullptr;
        made->setID(record.id());
        add(made);
        return made;
    }

    void move(node* actor, const irrlicht_place& place) const {
        const auto found = by_id_.find(place.parent);
        node* parent = found != by_id_.end() ? found->second : root_;
        for (const node* above = parent; above != nullptr; above = above->getParent()) {
            if (above == actor) parent->setParent(root_); // it is out of the way until its own move
            if (above == actor) break;
        }
        if (actor->getParent() != parent) actor->setParent(parent);
    }

    static void destroy(node* actor) { actor->remove(); }
    static void restored(node* actor) { actor->updateAbsolutePosition(); }

private:
    void add(node* actor) {
        nodes_.emplace_back(actor);
        by_id_.emplace(actor->getID(), actor);
    }

    [[nodiscard]] std::string class_of(const node& actor) const {
        const char* name = scene_->getSceneNodeTypeName(actor.getType());
        return name != nullptr ? name : "";
    }

    irr::scene::ISceneManager* scene_;
    node* root_;
    irr::s32 first_spawned_;
    irrlicht_attributes attributes_;
    std::vector<irrlicht_ref<node>> nodes_;
    std::unordered_map<irr::s32, node*> by_id_;
};

} // namespace keepsake

#endif

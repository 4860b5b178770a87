#include "harness.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace bench {

void serialize(auto& archive, Id& id) { archive(id.high, id.low); }
void serialize(auto& archive, Vec3& v) { archive(v.x, v.y, v.z); }
void serialize(auto& archive, Quat& q) { archive(q.x, q.y, q.z, q.w); }
void serialize(auto& archive, Transform& t) { archive(t.position, t.rotation, t.scale); }
void serialize(auto& archive, Item& item) { archive(item.id, item.count, item.wear); }
void serialize(auto& archive, Particle& p) { archive(p.x, p.y, p.z, p.color, p.age, p.type); }
void serialize(auto& archive, Node& node) { archive(node.id, node.weight, node.name, node.earlier); }
void serialize(auto& archive, Graph& graph) { archive(graph.nodes); }
void serialize(auto& archive, Actor& a) {
    archive(a.id, a.name, a.transform, a.health, a.stamina, a.alive, a.faction, a.items, a.target);
}

void serialize(auto& archive, Player& player) {
#define CEREAL_FIELD(type, name) player.name,
    archive(BENCH_PLAYER_SCALARS(CEREAL_FIELD) player.name, player.region);
}

namespace {

class Cereal {
public:
    template <class T>
    std::size_t save(const T& data) {
        stream_.seekp(0);
        cereal::BinaryOutputArchive archive(stream_);
        archive(data);
        return static_cast<std::size_t>(stream_.tellp());
    }

    template <class T>
    T load(std::type_identity<T> /*type*/) {
        stream_.seekg(0);
        cereal::BinaryInputArchive archive(stream_);
        T data;
        archive(data);
        return data;
    }

private:
    std::stringstream stream_;
};

} // namespace

void add_cereal(const Data& data) {
    add_contender<Cereal>("cereal", data);
    add_workload<Cereal>("graph", "cereal", data.graph);
    add_workload<Cereal>("flags", "cereal", data.flags);
    for (const char* group : {"graph bytes", "graph save", "graph load", "flags bytes", "flags save", "flags load"})
        compare(group, std::string(group) + "/cereal");
}

} // namespace bench

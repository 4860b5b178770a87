#ifndef KEEPSAKE_TESTS_BENCHMARKS_SHAPES_HPP
#define KEEPSAKE_TESTS_BENCHMARKS_SHAPES_HPP

#include "workloads.hpp"

#include <memory>
#include <unordered_map>

// Graphs and hash maps, which only Keepsake and cereal can save as they are.
namespace bench {

struct Node {
    SAVEGAME(id) std::uint32_t id = 0;
    SAVEGAME(weight) float weight = 0;
    SAVEGAME(name) std::string name;
    SAVEGAME(earlier) std::weak_ptr<Node> earlier;

    [[nodiscard]] const Node* target() const { return earlier.lock().get(); }
};

struct RawNode {
    SAVEGAME(id) std::uint32_t id = 0;
    SAVEGAME(weight) float weight = 0;
    SAVEGAME(name) std::string name;
    SAVEGAME(earlier, keepsake::observes) RawNode* earlier = nullptr;

    [[nodiscard]] const RawNode* target() const { return earlier; }
};

/// A node's id is its position.
template <class Pointer>
bool same_nodes(const std::vector<Pointer>& a, const std::vector<Pointer>& b) {
    return std::ranges::equal(a, b, [&](const Pointer& x, const Pointer& y) {
        const auto* expected = y->target() != nullptr ? &*a[y->target()->id] : nullptr;
        return x->id == y->id && x->weight == y->weight && x->name == y->name && x->target() == expected;
    });
}

struct Graph {
    SAVEGAME(nodes) std::vector<std::shared_ptr<Node>> nodes;

    bool operator==(const Graph& other) const { return same_nodes(nodes, other.nodes); }
};

struct RawGraph {
    SAVEGAME(nodes, keepsake::owns) std::vector<RawNode*> nodes;

    RawGraph() = default;
    RawGraph(RawGraph&& other) noexcept { nodes.swap(other.nodes); }
    RawGraph& operator=(RawGraph&& other) noexcept {
        nodes.swap(other.nodes);
        return *this;
    }
    ~RawGraph() {
        for (const RawNode* node : nodes) delete node;
    }

    bool operator==(const RawGraph& other) const { return same_nodes(nodes, other.nodes); }
};

using Flags = std::unordered_map<std::string, int>;

/// `make` gives a new node.
template <class AnyGraph, class Make>
AnyGraph make_graph(std::size_t count, const Make& make) {
    Dice dice;
    AnyGraph graph;
    for (std::size_t i = 0; i < count; ++i) {
        auto& node = *graph.nodes.emplace_back(make());
        node.id = static_cast<std::uint32_t>(i);
        node.weight = dice.real();
        node.name = "node " + std::to_string(dice.below(1000000));
        if (i != 0) node.earlier = graph.nodes[dice.below(i)];
    }
    return graph;
}

inline Flags make_flags(std::size_t count) {
    Dice dice;
    Flags flags;
    while (flags.size() < count)
        flags.emplace("quest.main.flag_" + std::to_string(dice.below(100 * count)), dice.below(100));
    return flags;
}

} // namespace bench

#endif

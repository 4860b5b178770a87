#ifndef KEEPSAKE_OBJECTS_OBJECT_READER_HPP
#define KEEPSAKE_OBJECTS_OBJECT_READER_HPP

#include <keepsake/engine/planned_reader.hpp>
#include <keepsake/engine/section_writer.hpp>
#include <keepsake/objects/object_type.hpp>

namespace keepsake::detail {

KEEPSAKE_DETAIL_LAZY object_key key_of(const object_type& type, const void* object) noexcept {
    return {object, type.id->hash};
}

KEEPSAKE_DETAIL_LAZY object_source stored_as(const object_type& type, const void* object,
                                             std::shared_ptr<const void> holder) noexcept {
    return {type.root.schema->bytes, type.writing, object, type.size, std::move(holder)};
}

/// Ties a stored object to a shared C++ object. It owns that only while a migration's result waits to be read.
template <class = void>
struct live_shared final : live_object {
    live_shared(const object_type& of, const std::shared_ptr<void>& shared, bool owns)
        : type(of), object(shared), pinned(owns ? shared : nullptr) {}

    bool describe(object_key& key, object_source& source) const override {
        const std::shared_ptr<void> shared = object.lock();
        if (!shared) return false;
        key = key_of(type, shared.get());
        source = stored_as(type, shared.get(), shared);
        return true;
    }

    [[nodiscard]] pinned_object pin() const override { return {&type, pinned}; }

    const object_type& type;
    std::weak_ptr<void> object;
    std::shared_ptr<void> pinned;
};

/// Empties every saved pointer that an object holds, so that cycles among the objects of a failed load come apart.
KEEPSAKE_DETAIL_LAZY void clear_pointers(staging& stack, const schema_node& type, const read_ops& ops, void* object) {
    const auto replace = [&](const lifetime& blank, commit_function commit, void* target) {
        const staging::scope temporary(stack);
        if (blank.construct != nullptr && commit != nullptr) commit(target, blank.make(stack).source);
    };
    if (!type.dynamic) return;
    if (ops.is_product()) {
        for (std::size_t i = 0; i < type.children.size(); ++i) {
            const property_ops* property = ops.children[i].property;
            if (property == nullptr)
                clear_pointers(stack, *type.children[i], ops.child(i), ops.as<product_ops>().part(object, i));
            else if (type.children[i]->dynamic) replace(property->blank, property->set, object);
        }
    } else if (ops.of == form::array) {
        for (std::size_t i = 0; i < type.length; ++i)
            clear_pointers(stack, type.child(), ops.child(), ops.as<array_ops>().element(object, i));
    } else if (ops.of == form::collection) {
        ops.as<collection_ops>().start(object, 0);
    } else if (ops.of == form::optional) {
        ops.as<optional_ops>().reset(object);
    } else {
        replace(ops.life, ops.move_over, object);
    }
}

/// One stored object, during one load.
struct object_slot {
    enum class stage : std::uint8_t { unseen, made, reading, read, lost };

    object_ref source;
    stage state = stage::unseen;
    const object_type* type = nullptr;
    void* object = nullptr;
    /// Empty if a `unique_ptr` has the object.
    std::shared_ptr<void> owner{};
    /// Set once the object's fields may hold pointers.
    const plan* job = nullptr;
    /// The levels that its longest chain of owned objects takes.
    int height = 0;
    bool is_script_object = false;
    /// Where a weak pointer first led to it.
    std::string weak_path{};
    /// Why a script object came back null.
    std::string null_reason{};
};

/// Fills the slot of an object that a migration step passed on as it is. False for any other.
KEEPSAKE_DETAIL_LAZY bool restore_pinned(object_slot& slot) {
    const std::shared_ptr<live_object>& live = slot.source.stored().live;
    pinned_object pinned = live ? live->pin() : pinned_object();
    if (!pinned.owner) return false;
    slot.state = object_slot::stage::read;
    slot.type = pinned.type;
    slot.is_script_object = pinned.type == nullptr;
    slot.object = pinned.owner.get();
    slot.owner = std::move(pinned.owner);
    return true;
}

template <class = void>
class object_reader final : public object_resolver {
public:
    static object_reader& of(planned_reader& in) {
        if (!in.objects) in.objects = std::make_unique<object_reader>();
        return static_cast<object_reader&>(*in.objects);
    }

    object_reader() = default;
    object_reader(const object_reader&) = delete;
    object_reader& operator=(const object_reader&) = delete;

    ~object_reader() override {
        if (committed_) return;
        staging stack;
        for (const object_slot& slot : slots_) {
            if (slot.owner && slot.job != nullptr)
                swallow([&] { clear_pointers(stack, *slot.job->own, *slot.job->ops, slot.object); });
        }
        slots_.clear();
        for (auto undo = on_failure.rbegin(); undo != on_failure.rend(); ++undo) swallow(*undo);
    }

    std::vector<std::function<void()>> on_commit;
    std::vector<std::function<void()>> on_failure;

    object_slot& slot(const object_ref& source) {
        object_slot*& found = by_source_[&source.stored()];
        if (found == nullptr) found = &slots_.emplace_back(object_slot{source});
        return *found;
    }

    /// Runs `read()` over the object's bytes the first time that an owner reaches it, and checks the chain's depth.
    template <class Read>
    outcome visit(planned_reader& in, object_slot& slot, int depth, const Read& read) {
        if (slot.state == object_slot::stage::unseen || slot.state == object_slot::stage::made) {
            const tables context = slot.source.context();
            const walker::detour inside(in, object_payload(slot.source, context));
            const int outer_lowest = std::exchange(lowest_, depth);
            slot.state = object_slot::stage::reading;
            const outcome result = read();
            slot.height = depth - std::exchange(lowest_, outer_lowest);
            slot.state = result == outcome::ok ? object_slot::stage::read : object_slot::stage::lost;
            if (result != outcome::ok) return result;
            if (!in.at_end()) return outcome::failed;
            slot.source.stored().read = true;
        }
        if (slot.state == object_slot::stage::lost) return outcome::missing;
        // A chain is as deep to destroy however it was reached.
        lowest_ = (std::min)(lowest_, depth - slot.height);
        return planned_reader::done(in.has_depth(depth, slot.height));
    }

    /// Reads `stored` into the slot's object.
    static outcome read_fields(planned_reader& in, object_slot& slot, const schema_node& stored, int depth) {
        plan& job = in.cache.find(stored, slot.type->root, {});
        slot.job = &job;
        return in.read(job, slot.object, depth, false);
    }

    void conclude(planned_reader& in) override {
        for (const object_slot& slot : slots_) {
            if (slot.state == object_slot::stage::made)
                in.report.add(change::dropped, "no saved pointer owns the object, so the weak pointer is expired",
                              slot.weak_path);
        }
    }

    void commit() override {
        for (const object_slot& slot : slots_) {

            if (slot.owner && slot.job != nullptr && !slot.is_script_object)
                slot.source.stored().live = std::make_shared<live_shared<>>(*slot.type, slot.owner, false);
        }
        committed_ = true;
        for (const std::function<void()>& apply : on_commit) apply();
    }

private:
    /// Clean-up runs user code, possibly while another exception is on its way out.
    template <class Work>
    static void swallow(const Work& work) noexcept {
#if KEEPSAKE_HAS_EXCEPTIONS
        try {
            work();
        } catch (...) { // NOLINT(bugprone-empty-catch): the load's own failure is the one to report
        }
#else
        work();
#endif
    }

    std::deque<object_slot> slots_;
    std::unordered_map<const stored_object*, object_slot*> by_source_;
    int lowest_ = 0;
    bool committed_ = false;
};

/// Reads a pointer's number. `slot` is null for a null pointer.
KEEPSAKE_DETAIL_LAZY bool read_object_slot(planned_reader& in, const plan& job, int depth, object_slot*& slot) {
    std::size_t number = 0;
    slot = nullptr;
    if (!in.has_depth(depth)) return false;
    if (job.stored->of != kind::pointer) return in.read_index(number, 1, "null pointer");
    if (!in.read_pointer(number)) return false;
    if (number != 0) slot = &object_reader<>::of(in).slot(in.context().object(number - 1));
    return true;
}

} // namespace keepsake::detail

#endif

#ifndef KEEPSAKE_ENGINE_DISCARDING_HPP
#define KEEPSAKE_ENGINE_DISCARDING_HPP

#include <keepsake/engine/visiting.hpp>

namespace keepsake::detail {

/// Frees what an object's raw pointers own, and leaves them null, so that it can be destroyed whether or not its
/// destructor would have freed them. A container of such pointers is left empty.
template <class = void>
class discarding {
public:
    enum class extent : std::uint8_t {
        observers,
        raw,
        everything, // smart pointers too, so that cycles come apart
    };

    static void run(const visit_part& whole, const load_options& options, extent how = extent::raw) {
        // No destructor may follow an observer to what has gone before it.
        discarding(options, extent::observers).visit(whole);
        if (how != extent::observers) discarding(options, how).visit(whole);
    }

private:
    discarding(const load_options& options, extent how) noexcept : options_(options), how_(how) {}

    /// Returns whether it holds pointers that are now null, and not inside a struct.
    bool visit(const visit_part& whole) const { // NOLINT(modernize-use-nodiscard)
        const visit_ops& type = whole.type;
        if (type.of == form::pointer) return visit_pointer(whole);
        if (type.of <= form::string || has_nothing(type, is_pointer)) return false;
        bool nulls = false;
        each_part(whole, false, [&](const visit_part& part) { nulls = visit(part) || nulls; });
        if (nulls && type.clear != nullptr) {
            if (how_ == extent::observers) discarding(options_, extent::raw).visit(whole); // a map's other halves
            else type.clear(whole.object, options_.user);
        }
        if (how_ == extent::everything) clear_hidden(whole);
        return nulls && type.of != form::record;
    }

    [[nodiscard]] bool visit_pointer(const visit_part& pointer) const {
        const bool raw = pointer.type.release != nullptr;
        const visit_target owned = owned_by(pointer, options_);
        if (owned.type != nullptr) visit({*owned.type, owned.object, raw_role::none});
        if (how_ == extent::observers ? held_as(pointer) != ownership::observer : !raw && how_ != extent::everything)
            return false;
        if (raw && pointer.role == raw_role::owns) pointer.type.release(pointer.object);
        pointer.type.clear(pointer.object, options_.user);
        return true;
    }

    /// Pointers behind a setter or in a saved form.
    void clear_hidden(const visit_part& whole) const {
        const visit_ops& type = whole.type;
        if (type.of == form::converted && type.clear != nullptr && may_contain(type, is_pointer))
            type.clear(whole.object, options_.user);
        for (std::size_t i = 0; type.of == form::record && i != type.count; ++i) {
            const visit_field& field = type.children[i];
            if (field.clear != nullptr && (is_pointer(*field.type) || may_contain(*field.type, is_pointer)))
                field.clear(whole.object, options_.user);
        }
    }

    const load_options& options_;
    extent how_;
};

} // namespace keepsake::detail

#endif

#ifndef KEEPSAKE_BINARY_MAKE_OPS_HPP
#define KEEPSAKE_BINARY_MAKE_OPS_HPP

#include <keepsake/binary/compiled_reader.hpp>
#include <keepsake/binary/compiled_writer.hpp>
#include <keepsake/binary/staged_reader.hpp>
#include <keepsake/binary/type_ops.hpp>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

// Fills in `type_ops` for a C++ type.
namespace keepsake::detail {

template <class T>
KEEPSAKE_DETAIL_LOCAL const type_ops& get_ops();

/// Defined with the migrations, which only types that declare one compile.
template <class T>
struct KEEPSAKE_DETAIL_LOCAL migration_table;

template <class T, class Field>
void set_default(void* owner, staging* staged) {
    using type = typename Field::type;
    T& object = *static_cast<T*>(owner);
    if constexpr (!default_fits<Field>()) {
        static_cast<void>(object), static_cast<void>(staged); // diagnosed with the struct
    } else if constexpr (std::is_array_v<type>) {
        if (staged != nullptr) {
            staged->defer([](void* target, void*) { set_default<T, Field>(target, nullptr); }, owner, nullptr);
        } else if constexpr (Field::direct) {
            fill_default<Field>(Field::ref(object));
        } else {
            boxed<type> filled{};
            fill_default<Field>(filled.item);
            Field::write(object, std::move(filled.item));
        }
    } else if constexpr (Field::direct) {
        if (staged == nullptr) Field::ref(object) = make_default<Field>();
        else stage_made<type>(*staged, &move_over<type>, address_of(Field::ref(object)), &make_default<Field>);
    } else {
        if (staged == nullptr) Field::write(object, make_default<Field>());
        else stage_made<type>(*staged, &commit_setter<T, Field>, owner, &make_default<Field>);
    }
}

template <class T, class Field>
constexpr decltype(setter_ops::stage) argument_stager() {
    if constexpr (restored_directly<typename Field::type>) {
        return nullptr;
    } else {
        return [](staging& stack, const void* owner, bool live, bool exact) -> void* {
            const auto make = [&] { return setter_argument<Field>(*static_cast<const T*>(owner), live, exact); };
            return address_of(stage_made<boxed<typename Field::type>>(stack, nullptr, nullptr, make).item);
        };
    }
}

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr setter_ops setter_of{
    argument_stager<T, Field>(),
    [](void* owner, const void* item) {
        return fits_field<Field>(*static_cast<T*>(owner), *static_cast<const typename Field::type*>(item));
    },
    &commit_setter<T, Field>};

template <class T, class Field>
KEEPSAKE_DETAIL_LOCAL inline constexpr field_ops field_ops_of = [] {
    field_ops ops{&get_ops<typename Field::type>, nullptr, nullptr, std::is_void_v<typename Field::virtual_base>};
    if constexpr (!Field::direct) ops.setter = &setter_of<T, Field>;
    if constexpr (has_default<Field>) ops.set_default = &set_default<T, Field>;
    return ops;
}();

template <class Field>
concept plain_field = Field::direct && !has_default<Field> && std::is_void_v<typename Field::virtual_base>;

template <class T, class List>
struct KEEPSAKE_DETAIL_LOCAL child_table;

template <class T, class... Children>
struct KEEPSAKE_DETAIL_LOCAL child_table<T, type_list<Children...>> {
    static constexpr field_ops value[] = {{&get_ops<Children>, nullptr, nullptr, true}..., {}};
};

template <class T, class Fields = fields_of<T>, class Keepers = typename product_traits<T>::keepers>
struct KEEPSAKE_DETAIL_LOCAL field_table;

template <class T, class... Fields, class... Keepers>
struct KEEPSAKE_DETAIL_LOCAL field_table<T, type_list<Fields...>, type_list<Keepers...>> {
    template <class Field>
    static void* address([[maybe_unused]] const T& object) {
        if constexpr (Field::direct) return address_of(Field::ref(object));
        else return nullptr;
    }

    static void* part(void* owner, std::size_t index) {
        [[maybe_unused]] const T& object = *static_cast<T*>(owner);
        if constexpr ((Fields::direct && ...)) {
            void* const all[] = {address_of(Fields::ref(object))..., address_of(Keepers::ref(object))..., nullptr};
            return all[index];
        } else {
            void* const all[] = {address<Fields>(object)..., address<Keepers>(object)..., nullptr};
            return all[index];
        }
    }

    struct special {
        static constexpr field_ops value[] = {field_ops_of<T, Fields>..., {}};
    };

    static constexpr const field_ops* children() {
        if constexpr ((plain_field<Fields> && ...)) return child_table<void, children_of<T>>::value;
        else return special::value;
    }
};

template <class Class>
concept has_migration = decltype(type_spec_of<Class>())::options_type::count(option_kind::migration) != 0;

template <class T, class Classes = typename record<T>::classes>
struct KEEPSAKE_DETAIL_LOCAL class_table;

template <class T, class... Classes>
struct KEEPSAKE_DETAIL_LOCAL class_table<T, type_list<Classes...>> {
    template <class Class, class... Fields>
    static constexpr class_ops describe_class(type_list<Fields...> /*fields*/) {
        class_ops ops;
        if constexpr (has_migration<Class>) ops.steps = migration_table<Class>::steps;
        const bool declared[] = {std::is_base_of_v<typename Fields::owner, Class>..., false};
        for (std::size_t i = 0; i != sizeof...(Fields); ++i) {
            if (!declared[i]) continue;
            if (ops.end_field == 0) ops.first_field = i;
            ops.end_field = i + 1;
        }
        return ops;
    }

    struct table {
        class_ops items[sizeof...(Classes)];
    };

    static constexpr table value = [] {
        table all{};
        std::size_t count = 0;
        ((type_spec_of<Classes>().name != nullptr ? all.items[count++] = describe_class<Classes>(fields_of<T>{}),
          0                                       : 0),
         ...);
        return all;
    }();

    static constexpr custom_read migrate() {
        if constexpr ((has_migration<Classes> || ...)) return migration_table<T>::read;
        else return nullptr;
    }
};

template <class... Classes>
constexpr bool any_type_spec(type_list<Classes...> /*classes*/) {
    return (has_type_spec<Classes> || ...);
}

template <class T>
constexpr void add_collection_ops(type_ops& ops) {
    using items = collection<T>;
    ops.cost = element_cost<T>;
    ops.start = [](void* object, std::size_t count) { items::start(*static_cast<T*>(object), count); };
    if constexpr (carries_settings<T>) {
        ops.cannot_take = [](const void* object, std::size_t count) {
            return items::cannot_take(*static_cast<const T*>(object), count);
        };
    }
    ops.finish = [](void* object) { items::finish(*static_cast<T*>(object)); };
    if constexpr (items::emplaces()) {
        ops.part = [](void* object, std::size_t) -> void* {
            return address_of(adapter_of<T>::emplace_back(*static_cast<T*>(object)));
        };
        ops.pop = [](void* object) { adapter_of<T>::pop_back(*static_cast<T*>(object)); };
    } else {
        ops.insert = [](void* object, void* item) {
            return items::insert(*static_cast<T*>(object), std::move(*static_cast<child_of<T>*>(item)));
        };
    }
}

template <class T, std::size_t... I>
void* choose_alternative(T& variant, std::size_t index, std::index_sequence<I...> /*alternatives*/) {
    void* chosen = nullptr;
    static_cast<void>(((index == I && (chosen = address_of(emplace_alternative<T, I>(variant))) != nullptr) || ...));
    return chosen;
}

template <class T>
constexpr void add_part_ops([[maybe_unused]] type_ops& ops) {
    constexpr form of = form_of<T>;
    if constexpr (of == form::string) {
        ops.cost = sizeof(typename adapter_of<T>::char_type);
    } else if constexpr (of == form::collection) {
        add_collection_ops<T>(ops);
    } else if constexpr (of == form::array) {
        ops.part = [](void* object, std::size_t i) -> void* {
            return array_traits<T>::data(*static_cast<T*>(object)) + i;
        };
    } else if constexpr (of == form::optional) {
        ops.part = [](void* object, std::size_t) -> void* {
            return address_of(adapter_of<T>::emplace(*static_cast<T*>(object)));
        };
        ops.start = [](void* object, std::size_t) { adapter_of<T>::reset(*static_cast<T*>(object)); };
    } else if constexpr (of == form::variant) {
        ops.part = [](void* object, std::size_t i) {
            return choose_alternative(*static_cast<T*>(object), i, std::make_index_sequence<children_of<T>::size>{});
        };
    } else if constexpr (of == form::bitset) {
        ops.part = [](void* object, std::size_t i) -> void* { return &static_cast<T*>(object)->set(i); };
        ops.start = [](void* object, std::size_t) { static_cast<T*>(object)->reset(); };
    } else if constexpr (of == form::converted) {
        ops.marked = has_mark<T>;
        ops.restore = [](staging& stack, void* saved, commit_function commit, void* target) -> result<void> {
            auto made = restored<T>::make(std::move(*static_cast<saved_type<T>*>(saved)));
            if (!made) return made.error();
            stage_made<typename restored<T>::held>(stack, commit != nullptr ? commit : &restored<T>::commit, target,
                                                   [&] { return std::move(*made); });
            return {};
        };
    } else if constexpr (of == form::dynamic) {
        ops.custom = &dynamic_codec<T>::read;
    } else if constexpr (of == form::pointer) {
        pointer_traits<T>::add_ops(ops);
    }
}

template <class T>
constexpr type_ops make_ops() {
    constexpr form of = form_of<T>;
    type_ops ops{.of = of, .size = sizeof(T), .align = alignof(T), .read = &read_erased<T>};
    if constexpr (layout_of<T>.fixed) ops.copy = &commit_fixed<T>;
    if constexpr (layout_of<T>.flat)
        ops.in_order = [](const void* object) { return in_order(*static_cast<const T*>(object)); };
    if constexpr (!std::is_array_v<T> && std::is_destructible_v<T>) {
        if constexpr (can_construct<T>) ops.construct = &construct_like<T>;
        if constexpr (!std::is_trivially_destructible_v<T>) ops.destroy = &destroy<T>;
    }
    if constexpr (product<T>) {
        ops.children = field_table<T>::children();
        ops.part = &field_table<T>::part;
        if constexpr (of == form::record) {
            if constexpr (any_type_spec(typename record<T>::classes{})) {
                ops.classes = class_table<T>::value.items;
                ops.custom = class_table<T>::migrate();
            }
        }
    } else {
        if constexpr (of != form::array && std::is_move_assignable_v<T>) ops.move_over = &move_over<T>;
        if constexpr (!scalar<T>) ops.children = child_table<void, children_of<T>>::value;
        add_part_ops<T>(ops);
    }
    return ops;
}

template <class T>
const type_ops& get_ops() {
    diagnose<T>(); // a struct before its fields, so that the message can name the field
    if constexpr (form_of<T> == form::invalid) {
        return get_ops<bool>();
    } else {
        static constexpr type_ops ops = make_ops<T>();
        return ops;
    }
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr root_type root_type_of{&static_schema_of<T>, &get_ops<T>};

} // namespace keepsake::detail

#endif

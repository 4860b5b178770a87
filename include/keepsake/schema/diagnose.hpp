#ifndef KEEPSAKE_SCHEMA_DIAGNOSE_HPP
#define KEEPSAKE_SCHEMA_DIAGNOSE_HPP

#include <keepsake/reflect/defaults.hpp>
#include <keepsake/reflect/form.hpp>
#include <keepsake/schema/omissions.hpp>
#include <keepsake/schema/shape.hpp>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

// Every mistake that would lose data, as one compile-time message each. They are in classes, which a compiler
// instantiates once, and outside constant evaluation, where a failure would set off further errors.
namespace keepsake::detail {

template <class T>
inline constexpr bool is_view = false;
template <class Char, class Traits>
inline constexpr bool is_view<std::basic_string_view<Char, Traits>> = true;
template <class Element, std::size_t N>
inline constexpr bool is_view<std::span<Element, N>> = true;

template <class T>
struct diagnose_invalid {
    static constexpr bool unreachable = std::is_same_v<T, unreachable_field>;
    static constexpr bool constant = std::is_const_v<T> || std::is_volatile_v<T>;
    static constexpr bool pointer = !constant && (std::is_pointer_v<T> || std::is_reference_v<T>);
    static constexpr bool long_double = std::is_same_v<T, long double>;
    static constexpr bool enumeration = !constant && std::is_enum_v<T>;
    static constexpr bool keeper = std::is_same_v<T, unknown_fields>;
    static constexpr bool aggregate = !constant && std::is_class_v<T> && std::is_aggregate_v<T> && !unreachable;

    static_assert(!unreachable, "keepsake: a tag must name a non-static data member that is not a reference; "
                                "check the spelling in SAVEGAME(name)");
    static_assert(!constant, "keepsake: a const or volatile field cannot be loaded; remove the qualifier or the tag");
    static_assert(!pointer, "keepsake: a raw pointer cannot be saved; use a smart pointer, or save an id");
    static_assert(!is_view<T>, "keepsake: a view does not own its data; use std::string or std::vector");
    static_assert(!long_double, "keepsake: long double differs between platforms; use double");
    static_assert(!enumeration, "keepsake: this enum has no stored names; list them with KEEPSAKE_ENUM or "
                                "KEEPSAKE_FLAGS, or store its number with KEEPSAKE_ENUM_BY_VALUE");
    static_assert(!keeper, "keepsake: unknown_fields works only as a saved member of a struct");
    static_assert(!aggregate || KEEPSAKE_HAS_PFR,
                  "keepsake: this struct has no tags, and Boost.PFR was not found; tag its fields with SAVEGAME, "
                  "or put Boost 1.81 or later on the include path");
    static_assert(
        !aggregate || !KEEPSAKE_HAS_PFR,
        "keepsake: Boost.PFR cannot read a struct with a base, a C array, a bit-field, a packed field, a union, a "
        "reference, its own tuple_size or so many fields; tag its fields with SAVEGAME, and list a base in "
        "KEEPSAKE_BASES");
    static_assert(unreachable || constant || pointer || is_view<T> || long_double || enumeration || keeper || aggregate,
                  "keepsake: this type cannot be saved; tag its fields with SAVEGAME, or specialize keepsake::adapter "
                  "(for a smart pointer, include <keepsake/keepsake.hpp>; for an actor's base, give it save_state)");
};

/// Collects the names in one scope, and notices one that is there twice.
template <std::size_t Capacity>
struct name_set {
    std::string_view names[Capacity + 1]{};
    std::size_t count = 0;
    bool clash = false;

    constexpr void add(std::string_view name) {
        if (name.empty()) clash = true;
        for (std::size_t i = 0; i < count; ++i) {
            if (names[i].size() == name.size() && names[i] == name) clash = true;
        }
        names[count++] = name;
    }
};

template <class Option>
inline constexpr std::size_t names_in = 0;
template <option_kind Kind, std::size_t N>
inline constexpr std::size_t names_in<names_option<Kind, N>> = N;

template <class... Options>
constexpr std::size_t name_count(option_list<Options...>* /*list*/) {
    return (names_in<Options> + ... + 0);
}

template <class... Fields, class... Classes>
constexpr bool field_names_clash(type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    name_set<((1 + name_count(static_cast<typename Fields::options*>(nullptr))) + ... + 0) +
             (name_count(static_cast<typename decltype(type_spec_of<Classes>())::options_type*>(nullptr)) + ...)>
        seen;
    (seen.add(Fields::source::get().name), ...);
    if constexpr ((renamed<Fields> || ...) || (has_type_spec<Classes> || ...)) {
        const auto add = [&](const char* name) { seen.add(name); };
        (each_name<option_kind::former>(Fields::source::get().options, add), ...);
        (each_name<option_kind::retired>(type_spec_of<Classes>().options, add), ...);
    }
    return seen.clash;
}

template <class... Classes>
constexpr bool class_names_clash(type_list<Classes...> /*classes*/) {
    name_set<((1 + name_count(static_cast<typename decltype(type_spec_of<Classes>())::options_type*>(nullptr))) + ...)>
        seen;
    const auto add = [&](const char* name) {
        if (name != nullptr) seen.add(name);
    };
    ((add(type_spec_of<Classes>().name), each_name<option_kind::former>(type_spec_of<Classes>().options, add)), ...);
    return seen.clash;
}

template <class Options>
inline constexpr bool field_options_fit =
    Options::count(option_kind::former) + (Options::count(option_kind::fallback) != 0 ? 1 : 0) == Options::size;

template <class Field>
inline constexpr bool default_usable = true;
template <has_default Field>
inline constexpr bool default_usable<Field> = default_fits<Field>();

template <class T>
struct diagnose_class {
    using listed = typename decltype(type_spec_of<T>())::options_type;
    static_assert(listed::count(option_kind::none) + listed::count(option_kind::fallback) == 0 &&
                      listed::count(option_kind::version) <= 1 && listed::count(option_kind::oldest) <= 1,
                  "keepsake: a type takes was, retired, migrate_from, and one version and oldest_version");
    static_assert(type_spec_of<T>().name != nullptr || listed::count(option_kind::retired) == listed::size,
                  "keepsake: a versioned or renamed type needs a stored name; give it one with keepsake::type");
    static_assert(version_of<T>().consistent,
                  "keepsake: versions start at 1, and each migrate_from needs its own version, from oldest_version "
                  "up to one below version");
    static_assert(front_end_of<T> != front_end::none || std::is_empty_v<T> || saved_as_a_whole<T>(),
                  "keepsake: a listed base has no saved fields; tag them with SAVEGAME or give it an adapter, or list "
                  "it as keepsake::unsaved<Base>");
};

/// The first type in a field, or in its containers, that cannot be saved; or an empty list.
template <class T>
auto find_invalid();
template <class... Children>
concat<decltype(find_invalid<Children>())...> invalid_among(type_list<Children...>);

template <class T>
auto find_invalid() {
    constexpr form of = form_of<T>;
    if constexpr (of == form::invalid) return type_list<T>{};
    else if constexpr (user_adapted<T> || of == form::record || of == form::pointer || of == form::converted)
        return type_list<>{};
    else return decltype(invalid_among(children_of<T>{})){};
}

template <std::size_t N>
struct field_name {
    char text[N]{};
};

/// Puts the field's name in the compiler's account of how it came to the message.
template <class Struct, field_name Name, class Invalid>
struct cannot_save_the_field : diagnose_invalid<Invalid> {};

template <class Field>
constexpr auto name_of() {
    field_name<std::string_view(Field::source::get().name).size() + 1> name;
    for (std::size_t i = 0; i + 1 < sizeof name.text; ++i) name.text[i] = Field::source::get().name[i];
    return name;
}

template <class Struct, class Field, class Invalid = decltype(find_invalid<typename Field::type>())>
struct diagnose_field {};
template <class Struct, class Field, class Invalid, class... More>
struct diagnose_field<Struct, Field, type_list<Invalid, More...>>
    : cannot_save_the_field<Struct, name_of<Field>(), Invalid> {};

template <class T, class Fields = fields_of<T>, class Classes = typename record<T>::classes>
struct diagnose_record;

template <class T, class... Fields, class... Classes>
struct diagnose_record<T, type_list<Fields...>, type_list<Classes...>> : diagnose_class<Classes>... {
    using each_field = std::index_sequence<sizeof(diagnose_field<T, Fields>)...>;
    using listed_classes = decltype(accounted_for<T>(type_list<Fields...>{}, type_list<Classes...>{}));
    static constexpr bool bases_listed = front_end_of<T> == front_end::adapter || !omits_tagged_base<T, listed_classes>;
    static constexpr bool names_differ = !field_names_clash(type_list<Fields...>{}, type_list<Classes...>{});

    static void look_further() {
        if constexpr (bases_listed && names_differ) warn_about_record<T, listed_classes>(type_list<Classes...>{});
    }

    static_assert(bases_listed,
                  "keepsake: a base class has tagged fields that would not be saved; list it in KEEPSAKE_BASES");
    static_assert(names_differ,
                  "keepsake: a name is empty or used twice among this type's current, former and retired fields, "
                  "bases included; give the new field a name that was never used");
    static_assert(!class_names_clash(type_list<Classes...>{}),
                  "keepsake: a stored type name is empty or used twice in this class and its bases; give each its own");
    static_assert((field_options_fit<typename Fields::options> && ...),
                  "keepsake: a field takes was and one default_value; put other options in KEEPSAKE_TYPE");
    static_assert((default_usable<Fields> && ...),
                  "keepsake: a default_value does not fit its field; give a value of the field's type");
    static_assert(record<T>::keepers::size <= 1,
                  "keepsake: a struct and its bases can save only one unknown_fields member; remove the others");
};

template <class E>
constexpr bool enumerator_names_clash() {
    const auto& spec = enum_spec_of<E>;
    for (const enumerator<E>& item : spec.items) {
        for (std::size_t i = 0; i < max_former_enumerators && item.former[i] != nullptr; ++i) {
            const std::string_view former = item.former[i];
            int uses = 0;
            for (const enumerator<E>& other : spec.items) {
                uses += former == std::string_view(other.name, other.name_size);
                for (std::size_t k = 0; k < max_former_enumerators && other.former[k] != nullptr; ++k)
                    uses += former == other.former[k];
            }
            if (uses != 1) return true;
        }
    }
    return false;
}

template <class E>
struct diagnose_enum {
    static_assert(!enumerator_names_clash<E>(),
                  "keepsake: a former enumerator name is empty or in use; give the new enumerator another name");
    static_assert(enum_spec_of<E>.style != enum_style::flags ||
                      enum_facts_of<E>.named_bits == enum_facts_of<E>.used_bits,
                  "keepsake: flags are stored bit by bit; give each bit of a combined flag a name of its own");
};

/// Whether a save could not tell two alternatives apart.
constexpr bool look_alike(const shape& a, const shape& b, int depth = 8) {
    if (a.of != b.of || a.child_count != b.child_count || a.attributes_size != b.attributes_size) return false;
    for (std::size_t i = 0; i < a.attributes_size; ++i) {
        if (a.attributes[i] != b.attributes[i]) return false;
    }
    for (std::size_t i = 0; depth > 0 && i < a.child_count; ++i) {
        if (!look_alike(a.children[i](), b.children[i](), depth - 1)) return false;
    }
    return true;
}

template <class... Alternatives>
constexpr bool alternatives_clash() {
    const shape* const shapes[] = {&get_shape<Alternatives>()...};
    const char* const names[] = {stored_name_of<Alternatives>()...};
    for (std::size_t i = 0; i < sizeof...(Alternatives); ++i) {
        for (std::size_t k = 0; k < i; ++k) {
            const bool named = shapes[i]->of == kind::record && shapes[k]->of == kind::record;
            if (named && (names[i] == nullptr || names[k] == nullptr)) continue;
            if (named ? std::string_view(names[i]) == names[k] : look_alike(*shapes[i], *shapes[k])) return true;
        }
    }
    return false;
}

template <class Alternatives>
struct diagnose_variant;

template <class... Alternatives>
struct diagnose_variant<type_list<Alternatives...>> {
    static_assert(((get_shape<Alternatives>().of != kind::record || stored_name_of<Alternatives>() != nullptr) && ...),
                  "keepsake: a struct in a variant is matched by its stored name; give it one with KEEPSAKE_TYPE");
    static_assert(!alternatives_clash<Alternatives...>(),
                  "keepsake: two alternatives of this variant are stored alike; wrap each in a struct with its own "
                  "KEEPSAKE_TYPE name");
};

template <class T>
constexpr bool holds_pointer_inline();

template <class... Children>
constexpr bool any_holds_pointer(type_list<Children...> /*children*/) {
    return (holds_pointer_inline<Children>() || ...);
}

template <class T>
constexpr bool holds_pointer_inline() {
    if constexpr (form_of<T> == form::pointer) return true;
    else if constexpr (form_of<T> == form::collection || form_of<T> == form::record) return false;
    else return any_holds_pointer(children_of<T>{});
}

template <class T>
struct diagnose_collection {
    static constexpr bool pointer_keyed() {
        if constexpr (collection<T>::is_map) return holds_pointer_inline<typename adapter_of<T>::key_type>();
        else return collection<T>::keyed && holds_pointer_inline<typename collection<T>::element>();
    }
    static_assert(!pointer_keyed(),
                  "keepsake: a container keyed by pointers is ordered by addresses; key it by an id, or use a vector");
};

template <class T>
void diagnose_once() {
    constexpr form of = form_of<T>;
    if constexpr (of == form::invalid) static_cast<void>(sizeof(diagnose_invalid<T>));
    else if constexpr (of == form::record) static_cast<void>(&diagnose_record<T>::look_further);
    else if constexpr (of == form::enumeration) static_cast<void>(sizeof(diagnose_enum<T>));
    else if constexpr (of == form::variant) static_cast<void>(sizeof(diagnose_variant<children_of<T>>));
    else if constexpr (of == form::collection) static_cast<void>(sizeof(diagnose_collection<T>));
    if constexpr (!user_adapted<T> && requires { typename std_adapter<T>::functors; })
        static_cast<void>([] { warn_about_functors(typename std_adapter<T>::functors{}); });
}

/// Called by the writer and the reader for every type that they meet. It is a step removed from the assertions,
/// because Clang adds an error for each further use of a function whose instantiation failed.
template <class T>
inline void diagnose() noexcept {
    static_cast<void>(&diagnose_once<T>);
}

} // namespace keepsake::detail

#endif

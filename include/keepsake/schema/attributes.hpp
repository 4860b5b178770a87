#ifndef KEEPSAKE_SCHEMA_ATTRIBUTES_HPP
#define KEEPSAKE_SCHEMA_ATTRIBUTES_HPP

#include <keepsake/reflect/form.hpp>
#include <keepsake/schema/kind.hpp>
#include <keepsake/schema/sink.hpp>

#include <cstddef>
#include <string_view>

// The attribute bytes of one C++ type's schema node: its names, versions, length or unit.
namespace keepsake::detail {

constexpr void write_names(sink& out, const char* const* names, std::size_t count) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < count; ++i) size += sink::text_size(names[i]);
    out.begin(attribute::names, size);
    for (std::size_t i = 0; i < count; ++i) out.text(names[i]);
}

/// Calls `visit(name)` for each name in the options of the given kind.
template <option_kind Kind, class Options, class Visit>
constexpr void each_name(const Options& list, Visit visit) {
    list.each([&]<class Option>([[maybe_unused]] const Option& option) {
        if constexpr (option_kind_of<Option> == Kind) {
            for (const char* name : option.names) visit(name);
        }
    });
}

template <class T>
constexpr const char* stored_name_of() {
    if constexpr (form_of<T> == form::converted) return stored_name_of<saved_type<T>>();
    else if constexpr (form_of<T> == form::record) return type_spec_of<T>().name;
    else return nullptr;
}

/// A struct's former stored names, as an option for a field that is called after it.
template <class T>
constexpr auto former_names_of() {
    constexpr std::size_t count = [] {
        std::size_t names = 0;
        each_name<option_kind::former>(type_spec_of<T>().options, [&](const char* /*name*/) { ++names; });
        return names;
    }();
    if constexpr (count == 0) {
        return options();
    } else {
        names_option<option_kind::former, count> all{};
        std::size_t next = 0;
        each_name<option_kind::former>(type_spec_of<T>().options, [&](const char* name) { all.names[next++] = name; });
        return options(all);
    }
}

template <class Field>
constexpr void write_former_names(sink& out, std::size_t member) {
    each_name<option_kind::former>(Field::source::get().options, [&](const char* name) { out.former(member, name); });
}

template <class Class>
constexpr void write_class([[maybe_unused]] sink& out, [[maybe_unused]] bool is_base) {
    [[maybe_unused]] const auto spec = type_spec_of<Class>();
    if constexpr (type_spec_of<Class>().name != nullptr) {
        const version_facts facts = version_of<Class>();
        out.stored_class(is_base, spec.name, {facts.version, facts.needs, facts.oldest}, [&](sink& body) {
            each_name<option_kind::former>(spec.options, [&](const char* name) { body.text(name); });
        });
    }
}

template <class Field>
concept renamed = Field::options::count(option_kind::former) != 0;

template <class T, class... Fields, class... Classes>
constexpr void write_record(sink& out, type_list<Fields...> /*fields*/, type_list<Classes...> /*classes*/) {
    const char* const names[] = {Fields::source::get().name..., ""};
    write_names(out, names, sizeof...(Fields));
    if constexpr ((renamed<Fields> || ...)) {
        std::size_t member = 0;
        (write_former_names<Fields>(out, member++), ...);
    }
    if constexpr ((has_type_spec<Classes> || ...)) {
        (write_class<Classes>(out, !std::is_same_v<Classes, T>), ...);
        const auto retire = [&](const char* name) { out.retired(name); };
        (each_name<option_kind::retired>(type_spec_of<Classes>().options, retire), ...);
    }
    if constexpr (keeps_unknown<T>) out.begin(attribute::open, 0);
}

template <class E>
constexpr void write_enum(sink& out) {
    // Flags are stored bit by bit, so names for no bit or for several are left out.
    const auto each = [](auto visit) {
        for (std::size_t i = 0; i != enum_spec_of<E>.size; ++i) {
            const enumerator<E>& item = enum_spec_of<E>.items[i];
            if (enum_spec_of<E>.style == enum_style::named || single_bit(enum_bits(item.value))) visit(item);
        }
    };
    out.nest(attribute::names,
             [&](sink& body) { each([&](const enumerator<E>& item) { body.text({item.name, item.name_size}); }); });
    out.nest(attribute::values,
             [&](sink& body) { each([&](const enumerator<E>& item) { body.varint(enum_bits(item.value)); }); });
    std::size_t member = 0;
    each([&](const enumerator<E>& item) {
        for (std::size_t i = 0; i < max_former_enumerators && item.former[i] != nullptr; ++i) {
            out.former(member, item.former[i]);
        }
        ++member;
    });
}

template <class T>
concept has_mark = requires { adapter_of<T>::marked_as; };

template <class T>
constexpr void write_attributes([[maybe_unused]] sink& out) {
    constexpr form of = form_of<T>;
    if constexpr (of == form::record) {
        write_record<T>(out, fields_of<T>{}, typename record<T>::classes{});
    } else if constexpr (of == form::enumeration) {
        write_enum<T>(out);
    } else if constexpr (of == form::array) {
        out.number(attribute::length, array_traits<T>::size);
    } else if constexpr (of == form::bitset) {
        out.number(attribute::length, bitset_traits<T>::size);
    } else if constexpr (of == form::time) {
        out.unit(static_cast<std::uint64_t>(T::period::num), static_cast<std::uint64_t>(T::period::den),
                 static_cast<std::uint64_t>(clock_of<T>()));
    } else if constexpr (of == form::pointer) {
        out.number(attribute::ownership, static_cast<std::uint64_t>(pointer_traits<T>::holds));
    } else if constexpr (has_mark<T>) {
        out.number(attribute::mark, static_cast<std::uint64_t>(adapter_of<T>::marked_as));
    }
}

template <class T>
KEEPSAKE_DETAIL_LOCAL inline constexpr auto attributes_of =
    materialize<measure(&write_attributes<T>)>(&write_attributes<T>);

} // namespace keepsake::detail

#endif

#ifndef KEEPSAKE_REFLECT_HOOKS_HPP
#define KEEPSAKE_REFLECT_HOOKS_HPP

// Finds and calls `keepsake_check` and `keepsake_loaded`.

#include <keepsake/reflect/form.hpp>

namespace keepsake::detail {

enum class hook : std::uint8_t { check, notify };

template <class T>
using friend_of =
    access<std::conditional_t<has_tags<T>, index<0>, std::conditional_t<has_type_tag<T>, type_key, bases_key>>>;

/// The adapter's function, or else the member, or else null.
template <class T, hook Which>
constexpr auto find_hook() {
    if constexpr (Which == hook::check) {
        if constexpr (requires { &adapter<T>::keepsake_check; }) return &adapter<T>::keepsake_check;
        else return friend_of<T>::template check_hook<T>();
    } else {
        if constexpr (requires { &adapter<T>::keepsake_loaded; }) return &adapter<T>::keepsake_loaded;
        else return friend_of<T>::template loaded_hook<T>();
    }
}

template <class T>
concept frees_itself =
    requires { requires adapter<T>::keepsake_frees_itself; } || friend_of<T>::template frees_hook<T>();

template <class T, hook Which>
using hook_type = decltype(find_hook<T, Which>());

/// Converts to any reference, so that a hook can be called whatever it takes.
struct any_user {
    template <class User>
    operator User&() const;
};

/// Whether it has a hook that `find_hook` cannot take the address of. One of several bases' is that base's to find.
template <class T>
concept has_overloaded_hook =
    (std::is_null_pointer_v<hook_type<T, hook::check>> && (requires(T& object) { object.keepsake_check(); } || requires(T& object) { object.keepsake_check(any_user()); })) ||
    (std::is_null_pointer_v<hook_type<T, hook::notify>> && (requires(T& object) { object.keepsake_loaded(); } || requires(T& object) { object.keepsake_loaded(any_user()); }));

template <class T>
auto classes_identity() {
    if constexpr (form_of<T> == form::record) return typename record<T>::classes{};
    else return type_list<T>{};
}

/// The type itself, then its saved bases.
template <class T>
using classes_of = decltype(classes_identity<T>());

/// Whether a hook that `T` has is not just that of a saved base.
template <class T, class Function>
inline constexpr bool is_own_hook = !std::is_null_pointer_v<Function>;
template <class T, class Member, class Class>
inline constexpr bool is_own_hook<T, Member Class::*> = std::is_same_v<T, Class> || !contains<Class, classes_of<T>>;

template <hook Which, class... Classes>
concat<list_if<is_own_hook<Classes, hook_type<Classes, Which>>, Classes>...> with_hook(type_list<Classes...>);
template <class Class, class... All>
inline constexpr bool hidden_by = ((std::is_base_of_v<Class, All> && !std::is_same_v<Class, All>) || ...);
template <class... Classes>
concat<list_if<!hidden_by<Classes, Classes...>, Classes>...> most_derived(type_list<Classes...>);

/// The classes whose hook runs for a `T`. As for any member function, a class's own stands for its bases'.
template <class T, hook Which>
using hooked_classes = decltype(most_derived(decltype(with_hook<Which>(classes_of<T>{})){}));

template <class T, hook Which>
concept hook_takes_user = !std::is_invocable_v<hook_type<T, Which>, T&>;

template <class T, hook Which>
constexpr bool hook_fits() {
    using function = hook_type<T, Which>;
    using answer = std::conditional_t<Which == hook::check, result<void>, void>;
    if constexpr (!hook_takes_user<T, Which>) return std::is_same_v<std::invoke_result_t<function, T&>, answer>;
    else return requires { requires std::is_same_v<std::invoke_result_t<function, T&, user_of<function>&>, answer>; };
}

/// Unless it is to `run`, it only says whether `user` will do.
template <class T, hook Which>
result<void> call_hook([[maybe_unused]] T& object, [[maybe_unused]] const user_data& user, [[maybe_unused]] bool run) {
    static_assert(hook_fits<T, Which>(),
                  "keepsake: the hooks are `keepsake::result<void> keepsake_check() const` and `void "
                  "keepsake_loaded()`; either may take the options' `user` as a reference");
    [[maybe_unused]] const auto call = [&](auto&... given) -> result<void> {
        if constexpr (Which == hook::check) return call_on(find_hook<T, Which>(), object, given...);
        else if (run) call_on(find_hook<T, Which>(), object, given...);
        return {};
    };
    if constexpr (!hook_fits<T, Which>()) return {};
    else if constexpr (hook_takes_user<T, Which>) return with_user<user_of<hook_type<T, Which>>>(user, call);
    else return call();
}

template <hook Which, class T, class... Classes>
result<void> call_hooks([[maybe_unused]] T& object, [[maybe_unused]] const user_data& user, [[maybe_unused]] bool run,
                        type_list<Classes...> /*classes*/) {
    result<void> outcome;
    [[maybe_unused]] const auto call = [&]<class Class>(Class*) {
        if constexpr (std::is_same_v<Class, T>) outcome = call_hook<T, Which>(object, user, run);
        else outcome = call_hook<Class, Which>(as_base<Class>(object), user, run);
        return outcome.has_value();
    };
    static_cast<void>((call(static_cast<Classes*>(nullptr)) && ...));
    return outcome;
}

template <class T>
result<void> run_hook(void* address, hook which, const user_data& user) {
    T& object = *static_cast<T*>(address);
    const result<void> notified =
        call_hooks<hook::notify>(object, user, which == hook::notify, hooked_classes<T, hook::notify>{});
    return notified && which == hook::check
               ? call_hooks<hook::check>(object, user, true, hooked_classes<T, hook::check>{})
               : notified;
}

template <class... Classes>
constexpr bool any_notice_takes_user(type_list<Classes...> /*classes*/) {
    return (hook_takes_user<Classes, hook::notify> || ...);
}

} // namespace keepsake::detail

#endif

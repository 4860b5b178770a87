#ifndef KEEPSAKE_ASSETS_ASSET_MANAGER_HPP
#define KEEPSAKE_ASSETS_ASSET_MANAGER_HPP

#include <keepsake/assets/asset_list.hpp>
#include <keepsake/assets/asset_loader.hpp>
#include <keepsake/assets/asset_ref.hpp>
#include <keepsake/base/redirects.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace keepsake {

/// Keeps an asset resident.
template <class T>
using asset_handle = std::shared_ptr<T>;

/// An object made from a class asset, and the handle that keeps the class resident.
template <class Base>
struct spawned {
    asset_handle<asset_class<Base>> source;
    std::unique_ptr<Base> object;
};

namespace detail {

struct asset_waiter {
    asset_loader::completion done;
    /// Tells the manager that this waiter has gone.
    std::function<void()> withdraw;
};

} // namespace detail

/// An asynchronous request. Destroying it cancels it, so that a callback never outlives what it captured.
class [[nodiscard]] asset_request {
public:
    asset_request() = default;
    asset_request(asset_request&&) noexcept = default;
    asset_request& operator=(asset_request&& other) noexcept {
        if (this != &other) cancel(), waiter_ = std::move(other.waiter_);
        return *this;
    }
    ~asset_request() { cancel(); }

    [[nodiscard]] bool pending() const noexcept {
        const auto waiter = waiter_.lock();
        return waiter && waiter->done;
    }

    /// The callback will not run. The load itself is cancelled if nobody else waits for it.
    void cancel() noexcept {
        if (const auto waiter = std::exchange(waiter_, {}).lock(); waiter && std::exchange(waiter->done, nullptr))
            waiter->withdraw();
    }

    /// Lets the request finish without this object.
    void detach() noexcept { waiter_.reset(); }

private:
    friend class asset_manager;
    std::weak_ptr<detail::asset_waiter> waiter_;
};

/// Resolves references through the engine's loader, which must outlive it. An asset stays resident while a handle to it
/// exists. Use it from one thread. Destroying it cancels what is pending.
class asset_manager {
public:
    explicit asset_manager(asset_loader& loader) : state_(std::make_shared<state>(loader)) {}
    asset_manager(const asset_manager&) = delete;
    asset_manager& operator=(const asset_manager&) = delete;
    ~asset_manager() {
        for (const auto& [path, load] : std::exchange(state_->pending, {})) {
            for (const auto& waiter : *load) waiter->done = nullptr;
            state_->loader.cancel(path);
        }
    }

    /// For a moved asset. Redirects chain; one that would close a circle is an error.
    result<void> redirect(std::string from, std::string to) { return redirects_.add(std::move(from), std::move(to)); }

    /// Blocks unless the asset is resident. Pending requests for it complete too.
    template <class T>
    result<asset_handle<T>> resolve(const asset_ref<T>& ref) {
        if (!ref) return null_reference();
        const std::string path(redirects_.follow(ref.path()));
        if (std::optional<any_asset> known = find(path)) return typed<T>(path, *known);
        const std::shared_ptr<state> shared = state_;
        if (const auto load = shared->pending.find(path); load != shared->pending.end()) {
            load->second =
                std::make_shared<waiters>(std::move(*load->second)); // whatever the cancelled load says is ignored
            shared->loader.cancel(path);
        }
        const result<any_asset> loaded = shared->loader.load(path);
        shared->complete(path, loaded);
        return typed<T>(path, loaded);
    }

    /// Calls `done` with the asset or the error: at once if the asset is resident or the reference null. Requests for
    /// one asset share one load.
    template <class T>
    asset_request resolve_async(const asset_ref<T>& ref,
                                std::type_identity_t<std::function<void(result<asset_handle<T>>)>> done) {
        if (!ref) {
            done(null_reference());
            return asset_request();
        }
        const std::string path(redirects_.follow(ref.path()));
        return request(
            path, [path, done = std::move(done)](const result<any_asset>& loaded) { done(typed<T>(path, loaded)); });
    }

    /// Makes an object of the class once that has loaded.
    template <class Base>
    asset_request spawn_async(const class_ref<Base>& ref,
                              std::type_identity_t<std::function<void(result<spawned<Base>>)>> done) {
        return resolve_async(
            ref, [path = ref.path(), done = std::move(done)](const result<asset_handle<asset_class<Base>>>& loaded) {
                if (!loaded) return done(loaded.error());
                spawned<Base> made{*loaded, (*loaded)->create ? (*loaded)->create() : nullptr};
                if (!made.object) return done(error(errc::invalid_value, "the class made no object", path));
                done(std::move(made));
            });
    }

    /// The paths of the assets that some handle keeps, sorted.
    [[nodiscard]] std::vector<std::string> resident() const {
        std::vector<std::string> paths;
        for (const auto& [path, entry] : state_->resident) {
            if (!entry.object.expired()) paths.push_back(path);
        }
        return paths;
    }

    /// An error, with the field's path, for each reference that is null or leads nowhere. It loads nothing.
    [[nodiscard]] std::vector<error> audit(std::span<const asset_use> uses) const {
        std::vector<error> problems;
        for (const asset_use& use : uses) {
            const std::string path(redirects_.follow(use.path));
            if (use.path.empty()) problems.push_back(null_reference().within(use.field));
            else if (!state_->loader.exists(path))
                problems.emplace_back(errc::not_found, detail::join({"there is no asset \"", path, "\""}), use.field);
        }
        return problems;
    }

private:
    using waiters = std::vector<std::shared_ptr<detail::asset_waiter>>;

    struct resident_asset {
        std::weak_ptr<void> object;
        const detail::type_id* type;
    };

    /// Shared, because a callback may destroy the manager and a loader may answer after it is gone.
    struct state {
        explicit state(asset_loader& given) noexcept : loader(given) {}

        asset_loader& loader;
        std::map<std::string, resident_asset, std::less<>> resident;
        std::map<std::string, std::shared_ptr<waiters>, std::less<>> pending;

        void complete(const std::string& path, const result<any_asset>& loaded) {
            if (loaded) resident.insert_or_assign(path, resident_asset{loaded->object_, loaded->type_});
            const auto load = pending.extract(path);
            if (load.empty()) return;
            for (const auto& waiter : *load.mapped()) {
                if (const asset_loader::completion done = std::exchange(waiter->done, nullptr)) done(loaded);
            }
        }

        void drop_if_unwanted(const std::string& path) {
            const auto load = pending.find(path);
            if (load == pending.end() || std::any_of(load->second->begin(), load->second->end(),
                                                     [](const auto& waiter) { return waiter->done != nullptr; }))
                return;
            pending.erase(load);
            loader.cancel(path);
        }
    };

    static error null_reference() { return {errc::null_reference, "the asset reference is null"}; }

    template <class T>
    static result<asset_handle<T>> typed(const std::string& path, const result<any_asset>& loaded) {
        const detail::type_id& wanted = detail::type_id_of<std::remove_const_t<T>>;
        if (!loaded) return loaded.error().within(path);
        if (!loaded->object_) return error(errc::not_found, "the loader gave no asset", path);
        if (*loaded->type_ == wanted) return std::static_pointer_cast<T>(loaded->object_);
        return error(errc::wrong_type,
                     detail::join({"the asset is a ", loaded->type_->name(), ", not a ", wanted.name()}), path);
    }

    [[nodiscard]] std::optional<any_asset> find(const std::string& path) const {
        const auto entry = state_->resident.find(path);
        std::shared_ptr<void> object = entry != state_->resident.end() ? entry->second.object.lock() : nullptr;
        return object ? std::optional(any_asset(std::move(object), entry->second.type)) : std::nullopt;
    }

    asset_request request(const std::string& path, asset_loader::completion done) {
        if (std::optional<any_asset> known = find(path)) {
            done(*known);
            return asset_request();
        }
        const std::weak_ptr<state> weak = state_;
        std::shared_ptr<waiters>& load = state_->pending[path];
        const bool first = !load;
        if (first) load = std::make_shared<waiters>();
        asset_request ticket;
        ticket.waiter_ = load->emplace_back(
            std::make_shared<detail::asset_waiter>(detail::asset_waiter{std::move(done), [weak, path] {
                                                                            if (const auto shared = weak.lock())
                                                                                shared->drop_if_unwanted(path);
                                                                        }}));
        if (!first) return ticket;
        state_->loader.load_async(path, [weak, path, mine = std::weak_ptr(load)](const result<any_asset>& loaded) {
            if (const auto shared = weak.lock(); shared && !mine.expired()) shared->complete(std::string(path), loaded);
        });
        return ticket;
    }

    std::shared_ptr<state> state_;
    detail::redirect_table redirects_;
};

} // namespace keepsake

#endif

#ifndef KEEPSAKE_EXT_IRRLICHT_STORAGE_HPP
#define KEEPSAKE_EXT_IRRLICHT_STORAGE_HPP

#include <keepsake/ext/irrlicht/types.hpp>

namespace keepsake {

/// Slots through Irrlicht's file system, which can neither rename, remove nor sync a file. So a slot's older files are
/// what survives a crash, and a removed blob stays as an empty file. Use it from one thread only.
class irrlicht_storage final : public unlisted_storage {
public:
    /// `prefix` goes before each name, such as `saves/`. That folder has to exist.
    irrlicht_storage(irr::io::IFileSystem& files, std::string prefix) : files_(&files), prefix_(std::move(prefix)) {}

    result<bool> contains(const std::string& name) override {
        const auto file = open_file(name);
        if (!file && file.error().code() != errc::not_found) return file.error();
        return file.has_value();
    }

    result<std::shared_ptr<const bytes>> read_blob(const std::string& name) override {
        const auto file = open_file(name);
        if (!file) return file.error();
        if (static_cast<std::uint64_t>((*file)->getSize()) > largest_blob()) return failure("read", name);
        bytes data(static_cast<std::size_t>((*file)->getSize()));
        if ((*file)->read(data.data(), static_cast<irr::u32>(data.size())) != (*file)->getSize())
            return failure("read", name);
        return std::make_shared<const bytes>(std::move(data));
    }

    /// Irrlicht does not say whether closing a file failed, so this reads it back.
    result<void> put_blob(const std::string& name, bytes data) override {
        {
            const auto file = irrlicht_ref<irr::io::IWriteFile>::adopt(files_->createAndWriteFile(path_of(name)));
            if (!file || (!data.empty() && file->write(data.data(), static_cast<irr::u32>(data.size())) !=
                                               static_cast<irr::s32>(data.size())))
                return failure("write", name);
        }
        const auto back = read_blob(name);
        return (back ? **back == data : data.empty()) ? result<void>() : failure("write", name);
    }

    result<void> remove(const std::string& name) override {
        return files_->existFile(path_of(name)) ? put_blob(name, {}) : result<void>();
    }

    [[nodiscard]] std::uint64_t largest_blob() const override { return INT32_MAX; }

private:
    [[nodiscard]] irr::io::path path_of(const std::string& name) const { return (prefix_ + name).c_str(); }

    [[nodiscard]] error failure(std::string_view doing, const std::string& name) const {
        return {errc::io_error, detail::join({"cannot ", doing, " \"", prefix_, name, "\""})};
    }

    result<irrlicht_ref<irr::io::IReadFile>> open_file(const std::string& name) {
        auto file = irrlicht_ref<irr::io::IReadFile>::adopt(files_->createAndOpenFile(path_of(name)));
        if (!file && files_->existFile(path_of(name))) return failure("open", name);
        if (!file || file->getSize() == 0) return error(errc::not_found, "there is no such blob", name);
        return file;
    }

    irrlicht_ref<irr::io::IFileSystem> files_;
    std::string prefix_;
};

} // namespace keepsake

#endif

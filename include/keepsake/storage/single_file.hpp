#ifndef KEEPSAKE_STORAGE_SINGLE_FILE_HPP
#define KEEPSAKE_STORAGE_SINGLE_FILE_HPP

#include <keepsake/storage/posix_files.hpp>
#include <keepsake/storage/windows_files.hpp>

namespace keepsake::detail {

/// One file, by a name of the game's choosing.
class single_file {
public:
    explicit single_file(const std::string& path)
        : name_(path.substr(path.find_last_of(native_files::separators) + 1)),
          files_(path.substr(0, path.size() - name_.size())),
          valid_(!name_.empty() && path.find('\0') == std::string::npos) {}

    result<bytes> read() {
        const auto file = valid_ ? files_.open(name_) : no_name();
        if (!file) return file.error();
        if ((*file)->size() > bytes().max_size()) return error(errc::limit_exceeded, "the file is too large to load");
        bytes data(to_size((*file)->size()));
        if (const result<void> done = (*file)->read(0, data); !done) return done.error();
        return data;
    }

    result<void> replace(byte_view data) {
        if (!valid_) return no_name();
        // The name itself may be as long as the system allows.
        replacing_writer out(files_, name_, join({"keepsake.", decimal(std::random_device()()), ".tmp"}), true);
        result<void> step = files_.make_folder();
        if (step) step = out.start();
        if (step) step = out.append(data);
        return step ? out.finish() : step;
    }

private:
    static error no_name() {
        return {errc::invalid_value, "the path does not end in a file's name, or has a null character"};
    }

    std::string name_;
    native_files files_;
    bool valid_;
};

} // namespace keepsake::detail

#endif

// Saves in each of two libraries and loads in the other, first with both loaded and then as a hot reload does.

#include <dlfcn.h>

#include <cstddef>

namespace {

std::byte file[4096];

std::size_t save_in(void* library) {
    return reinterpret_cast<std::size_t (*)(std::byte*)>(dlsym(library, "save_game"))(file);
}

bool load_in(void* library, std::size_t size) {
    return reinterpret_cast<bool (*)(const std::byte*, std::size_t)>(dlsym(library, "load_game"))(file, size);
}

} // namespace

int main(int count, char** paths) {
    void* first = count == 3 ? dlopen(paths[1], RTLD_NOW) : nullptr;
    if (first == nullptr) return 2;
    const std::size_t size = save_in(first);
    dlclose(first);
    void* second = dlopen(paths[2], RTLD_NOW);
    if (second == nullptr || !load_in(second, size)) return 1;
    first = dlopen(paths[1], RTLD_NOW);
    return load_in(first, save_in(second)) && load_in(second, save_in(first)) ? 0 : 1;
}

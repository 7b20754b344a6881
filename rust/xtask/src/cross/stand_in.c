// Stands in for an engine that is not at hand. It loads the library as Godot does, and calls its
// entry point, which looks up the engine's functions and runs none but those below.
//
// Usage: stand_in LIBRARY MINOR_VERSION [SYMBOL...]
// Every SYMBOL must be known to the loader. The library's answer is printed.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN(path) LoadLibraryA(path)
#define FIND(library, name) (void *)GetProcAddress(library, name)
#define EVERYWHERE NULL
#else
#include <dlfcn.h>
#define OPEN(path) dlopen(path, RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#define EVERYWHERE RTLD_DEFAULT
#endif

typedef struct {
    uint32_t major, minor, patch;
    const char *text;
} Version;

typedef struct {
    int level;
    void *userdata, *initialize, *deinitialize;
} Initialization;

typedef uint8_t (*Entry)(void *(*look_up)(const char *), void *library, Initialization *result);

static uint32_t minor;

// WebAssembly traps on a call with another signature, so each has the engine's.
static void get_version(Version *version) { *version = (Version){4, minor, 0, "stand-in"}; }
static void new_name(void **name, const char *text, int64_t length) { *name = NULL; }
static void destroy(void *value) {}
static void *by_type(int type) { return destroy; }
static void *constructor(int type, int index) { return destroy; }
static void *operator(int which, int left, int right) { return destroy; }
static void *utility(void *name, int64_t hash) { return destroy; }
static void *method(int type, void *name, int64_t hash) { return destroy; }

static void *look_up(const char *name) {
    static const struct {
        const char *name;
        void *function;
    } known[] = {
        {"get_godot_version", get_version},
        {"string_name_new_with_utf8_chars_and_len", new_name},
        {"get_variant_from_type_constructor", by_type},
        {"get_variant_to_type_constructor", by_type},
        {"variant_get_ptr_destructor", by_type},
        {"variant_get_ptr_constructor", constructor},
        {"variant_get_ptr_operator_evaluator", operator},
        {"variant_get_ptr_utility_function", utility},
        {"variant_get_ptr_builtin_method", method},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strcmp(name, known[i].name) == 0) {
            return known[i].function;
        }
    }
    return abort;
}

int main(int count, char **arguments) {
    minor = atoi(arguments[2]);
    void *library = OPEN(arguments[1]);
    Entry entry = library ? FIND(library, "smooth_library_init") : NULL;
    if (!entry) {
        puts("not loaded");
        return 0;
    }
    int missing = 0;
    for (int i = 3; i < count; i++) {
        if (!FIND(library, arguments[i]) && !FIND(EVERYWHERE, arguments[i])) {
            missing += printf("%s is missing\n", arguments[i]);
        }
    }
    if (!missing) {
        Initialization result = {0};
        int is_ready = entry(look_up, library, &result) && result.initialize && result.deinitialize;
        puts(is_ready ? "ready" : "refused");
    }
    return 0;
}

// The calls that the example leaves out, and how each fails. Usage: calls GALLERY [MODEL]

#define _POSIX_C_SOURCE 200809L

#include <assert.h>
#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ridgepair.h"

// valgrind runs the networks a thousand times slower, so the print is a small one.
enum { SIDE = 128 };

// Curved ridges, with a minutia at each of a few positions.
static RpImage create_small_print(void) {
    static const double positions[][2] = {{30, 32}, {92, 26}, {64, 58}, {28, 92}, {98, 74}, {70, 102}};
    static uint8_t pixels[SIDE * SIDE];
    for (int index = 0; index < SIDE * SIDE; index++) {
        double x = index % SIDE, y = index / SIDE, phase = 0.68 * hypot(x - 64, y - 190);
        for (int i = 0; i < 6; i++)
            phase += (i % 2 ? 1 : -1) * atan2(y - positions[i][1], x - positions[i][0]);
        pixels[index] = (uint8_t)(128 + 100 * cos(phase));
    }
    return (RpImage){.data = pixels, .size = sizeof pixels, .width = SIDE, .height = SIDE};
}

static RpTemplate *copy_through_bytes(const RpTemplate *original) {
    size_t size;
    assert(rp_template_to_bytes(original, NULL, 0, &size) == RP_STATUS_OK);
    uint8_t *bytes = malloc(size);
    assert(rp_template_to_bytes(original, bytes, size, &size) == RP_STATUS_OK);
    RpTemplate *copy;
    assert(rp_template_from_bytes(bytes, size / 2, &copy) == RP_STATUS_BAD_INPUT);
    assert(rp_template_from_bytes(bytes, size, &copy) == RP_STATUS_OK);
    free(bytes);
    return copy;
}

static size_t count_searched(const RpEngine *engine, const RpGallery *gallery, const RpTemplate *probe) {
    RpCandidates *candidates;
    assert(rp_search(engine, gallery, probe, 10, &candidates) == RP_STATUS_OK);
    size_t count = candidates->searched;
    rp_candidates_free(candidates);
    return count;
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

// The child searches with the parent's objects on 3 threads of its own. The alarm ends a hang.
static void check_search_after_fork(const RpEngine *engine, const RpGallery *gallery, const RpTemplate *probe) {
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        assert(count_searched(engine, gallery, probe) == 2);
        if (fork() == 0) {
            alarm(120);
            rp_set_thread_count(3);
            _exit(count_searched(engine, gallery, probe) == 2 && count_threads() == 1 + 3 ? 0 : 1);
        }
    }
    int status;
    assert(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0);
    if (child == 0) _exit(0);
}

int main(int argc, char **argv) {
    assert(argc == 2 || argc == 3);
    RpEngine *engine;
    assert(rp_engine_new("no-such-model", &engine) == RP_STATUS_BAD_INPUT);
    assert(strstr(rp_last_error(), "no-such-model"));
    assert(rp_engine_new(NULL, NULL) == RP_STATUS_BAD_ARGUMENT);
    assert(rp_engine_new(argv[2], &engine) == RP_STATUS_OK);

    static const uint8_t black[64 * 64];
    RpImage blank = {.data = black, .size = sizeof black, .width = 64, .height = 64, .id = "blank"};
    RpImage latent = create_small_print(), mate = latent;
    mate.id = "mate";
    mate.subject = "Ann";
    RpTemplate *probe, *reference;
    assert(rp_create_probe(engine, &blank, &probe) == RP_STATUS_NO_RIDGES);
    assert(rp_create_probe(engine, &(RpImage){0}, &probe) == RP_STATUS_BAD_ARGUMENT);
    assert(rp_create_probe(NULL, &latent, &probe) == RP_STATUS_BAD_ARGUMENT);
    assert(rp_create_probe(engine, &latent, &probe) == RP_STATUS_OK);
    assert(rp_create_reference(engine, &mate, &reference) == RP_STATUS_OK);
    int32_t quality;
    assert(rp_probe_quality(engine, probe, &quality) == RP_STATUS_OK);
    assert(quality >= (argv[2] ? 0 : 51) && quality <= 100);

    RpGallery *gallery;
    assert(rp_gallery_load(engine, argv[1], &gallery) == RP_STATUS_GALLERY);
    assert(rp_enroll(engine, argv[1], (RpImage[]){blank, mate}, 2) == RP_STATUS_NO_RIDGES);
    assert(rp_gallery_load(engine, argv[1], &gallery) == RP_STATUS_OK);

    RpTemplate *copy = copy_through_bytes(reference);
    RpCandidates *searched, *compared;
    assert(rp_search(engine, gallery, probe, 10, &searched) == RP_STATUS_OK);
    assert(rp_compare(engine, copy, probe, &compared) == RP_STATUS_BAD_INPUT);
    assert(rp_compare(engine, probe, copy, &compared) == RP_STATUS_OK);
    const RpCandidate *found = searched->items, *pair = compared->items;
    assert(searched->count == 1 && (searched->hit || argv[2]) && searched->not_searched == 0);
    assert(!strcmp(found->id, "mate") && !strcmp(found->subject, "Ann") && !found->finger);
    assert(found->score == pair->score && found->region[2] > 0 && found->correspondence_count > 0);
    assert(found->correspondence_count == pair->correspondence_count);
    size_t bytes = found->correspondence_count * sizeof *found->correspondences;
    assert(!memcmp(found->correspondences, pair->correspondences, bytes));

    mate.id = "enrolled after loading";
    assert(rp_enroll(engine, argv[1], &mate, 1) == RP_STATUS_OK);
    assert(count_searched(engine, gallery, probe) == 2);
    // valgrind would report the parent's thread pool, which a child abandons, as a leak.
    if (!argv[2]) check_search_after_fork(engine, gallery, probe);

    rp_candidates_free(searched);
    rp_candidates_free(compared);
    rp_template_free(probe);
    rp_template_free(reference);
    rp_template_free(copy);
    rp_template_free(NULL);
    rp_gallery_free(gallery);
    rp_engine_free(engine);
    return 0;
}

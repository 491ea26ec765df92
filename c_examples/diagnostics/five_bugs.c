/* Five counting mistakes, and what tenure says about each.
 *
 *   TENURE_TRACK=1 five_bugs            all of them
 *   TENURE_TRACK=1 five_bugs 4          only the fourth
 *   five_bugs 4 cycle.dot               and its ownership graph
 *
 * Without TENURE_TRACK each report still names the class, but not the guilty function. */
#include <stdio.h>
#include <stdlib.h>
#include <tenure.h>

/* Every class here has one member that may own another object. */
struct thing {
    tn_ref member;
};

static tn_ref *member_of(tn_ref thing) { return &((struct thing *)tn_object_data(thing))->member; }

static void release_member(void *data) { tn_release(((struct thing *)data)->member); }

static void list_member(void *data, tn_visitor visit, void *context) {
    visit(context, ((struct thing *)data)->member);
}

static tn_class define(const char *name) {
    tn_class defined = tn_class_create(name, 0, release_member);
    tn_class_set_lister(defined, list_member);
    return defined;
}

static tn_class player, sword, bullet, texture, menu, button, enemy;
static tn_ref create(tn_class cls) { return tn_object_alloc(cls, sizeof(struct thing)); }

static const char *graph_path;

/* ---- 1. A forgotten retain on a member ---- */

static void equip(tn_ref hero) {
    *member_of(hero) = tn_autorelease(create(sword)); /* BUG: stored, and not retained */
}

static bool forgotten_retain(void) {
    tn_ref hero = create(player);
    equip(hero);
    tn_pool_drain(); /* the frame ends */
    tn_release(hero);
    return tn_last_error() == TN_ERROR_STALE;
}

/* ---- 2. An extra release ---- */

static void on_hit(tn_ref bullets) {
    tn_release(tn_array_get(bullets, 0)); /* BUG: that reference is the array's */
    tn_array_remove_at(bullets, 0);
}

static bool extra_release(void) {
    tn_ref bullets = tn_array_create(), shot = create(bullet);
    tn_array_append(bullets, shot);
    tn_release(shot);
    on_hit(bullets);
    tn_release(bullets);
    return tn_last_error() == TN_ERROR_OVER_RELEASE;
}

/* ---- 3. A leak ---- */

static void draw_minimap(tn_ref image) {
    tn_retain(image); /* BUG: never released */
    puts("drawing the minimap");
}

static bool leak(void) {
    tn_ref before_level = tn_live_mark(), image = create(texture);
    size_t leaks = 0;
    draw_minimap(image);
    tn_release(image);

    tn_report_leaks(before_level, NULL, NULL, &leaks);
    tn_release(before_level);
    return leaks == 1;
}

/* ---- 4. A cycle ---- */

static void add_button(tn_ref parent) {
    tn_ref child = create(button);
    *member_of(child) = tn_retain(parent); /* BUG: a child's link to its parent should be weak */
    tn_array_append(*member_of(parent), child);
    tn_release(child);
}

static void save_graph(void *context, const char *text) {
    FILE *file = fopen(graph_path, "w");
    (void)context;
    if (file && fprintf(file, "%s\n", text) > 0 && fclose(file) == 0) return;
    perror(graph_path);
    exit(1);
}

static bool cycle(void) {
    tn_ref before_menu = tn_live_mark(), hero = create(player), pause = create(menu);
    size_t cycles = 0;
    *member_of(hero) = create(sword);
    *member_of(pause) = tn_array_create();
    add_button(pause);
    tn_release(pause);

    tn_report_cycles(before_menu, NULL, NULL, &cycles);
    if (graph_path) tn_report_graph(before_menu, save_graph, NULL);
    tn_release(hero);
    tn_release(before_menu);
    return cycles == 1;
}

/* ---- 5. A timer on a dead target ---- */

static void patrol(void *context, double delta) {
    (void)context, (void)delta;
    abort(); /* it would use freed memory, so it is never called */
}

static void despawn(tn_ref guard) {
    tn_release(guard); /* BUG: its timer is still scheduled */
    puts("the guard is gone");
}

static bool dead_target(void) {
    tn_ref scheduler = tn_scheduler_create(), guard = create(enemy);
    tn_scheduler_timer_spec spec = {.size = sizeof spec,
                                    .flags = TN_SCHEDULE_REPORT_ORPHANS,
                                    .owner = guard,
                                    .target = tn_object_data(guard),
                                    .callback = patrol};
    tn_scheduler_add_timer(scheduler, &spec);
    despawn(guard);
    tn_scheduler_advance(scheduler, 1.0 / 60);
    tn_release(scheduler);
    return tn_last_error() == TN_ERROR_STALE;
}

int main(int argc, char **argv) {
    bool (*const bugs[])(void) = {forgotten_retain, extra_release, leak, cycle, dead_target};
    const int only = argc > 1 ? atoi(argv[1]) : 0;
    if (argc > 1 && (only < 1 || only > 5)) {
        fputs("usage: five_bugs [BUG from 1 to 5] [GRAPH.dot]\n", stderr);
        return 2;
    }
    graph_path = argc > 2 ? argv[2] : NULL;
    player = define("Player"), sword = define("Sword"), bullet = define("Bullet");
    texture = define("Texture"), menu = define("Menu"), button = define("Button");
    enemy = define("Enemy");

    for (int bug = 1; bug <= 5; bug++) {
        tn_clear_error();
        if ((only == 0 || only == bug) && !bugs[bug - 1]()) return 1; /* it went unnoticed */
    }
    return 0;
}

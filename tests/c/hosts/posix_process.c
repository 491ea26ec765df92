/* The edges of a process: before and after main, a fork, and the default error handler. */
#define _POSIX_C_SOURCE 200809L
#include "../check.h"

#include <sys/wait.h>
#include <unistd.h>

static tn_ref made_before_main;

static void say(void *data) { fputs(data, stderr); }

static tn_ref speaker(const char *last_words) {
    return tn_object_wrap(tn_class_create("Speaker", 0, say), (void *)last_words);
}

__attribute__((constructor)) static void before_main(void) {
    made_before_main = tn_timers_create(0);
}

/* Runs `child` in a forked process that then exits normally, and returns its stderr. */
static const char *stderr_of(void (*child)(void)) {
    static char output[8192];
    FILE *capture = tmpfile();
    CHECK(capture != NULL);
    fflush(NULL);
    pid_t process = fork();
    if (process == 0) {
        dup2(fileno(capture), STDERR_FILENO);
        tn_set_error_handler(NULL, NULL);
        child();
        exit(0);
    }
    int status = -1;
    CHECK(waitpid(process, &status, 0) == process && status == 0);
    rewind(capture);
    output[fread(output, 1, sizeof output - 1, capture)] = '\0';
    fclose(capture);
    return output;
}

static void after_main(void) {
    tn_pool pool = tn_pool_push();
    tn_autorelease(speaker("released after main"));
    CHECK(tn_pool_pop(pool) == TN_OK && tn_timers_shrink(made_before_main) == TN_OK);
}

static void exit_with_a_full_pool(void) {
    tn_autorelease(speaker("drained at exit"));
    atexit(after_main);
}

static void calls_work_after_main_and_no_pool_drains_at_exit(void) {
    CHECK(strcmp(stderr_of(exit_with_a_full_pool), "released after main") == 0);
}

static void repeat_one_error_then_make_another(void) {
    for (tn_ref forged = 1; forged <= 1000; forged++) tn_release(forged);
    tn_retain(1);
}

static void the_default_handler_limits_repeats_but_not_news(void) {
    const char *output = stderr_of(repeat_one_error_then_make_another);
    int lines = 0;
    for (const char *at = output; *at; at++) lines += *at == '\n';
    CHECK(lines == 9 &&
          strstr(output, "tenure: tn_release: handle 0x1 was never issued") == output);
    CHECK(strstr(output, "(seen 1000 times)\ntenure: tn_retain: ") != NULL);
}

int main(void) {
    RUN(calls_work_after_main_and_no_pool_drains_at_exit);
    RUN(the_default_handler_limits_repeats_but_not_news);
    CHECK(tn_release(made_before_main) == TN_OK);
    return 0;
}

#include "../check.h"

static int one = 1, two = 2;
static tn_class animal, dog;
static tn_selector speak, fetch;

/* Returns the number that is its context, and adds it to its argument. */
static int64_t answer(void *context, tn_ref object, void *data, void *argument) {
    CHECK(data == tn_object_data(object));
    if (argument) *(int *)argument += *(int *)context;
    return *(int *)context;
}

static int64_t sent(tn_ref object, tn_selector selector) {
    int64_t result = -1;
    tn_send(object, selector, NULL, &result);
    return result;
}

static void equal_names_give_equal_selectors(void) {
    char name[] = "speak";
    CHECK(tn_selector_named(name) == speak && speak != fetch);
    name[0] = 'S';
    tn_selector other = tn_selector_named(name);
    name[0] = '\0';
    CHECK(other != speak && strcmp(tn_selector_name(other), "Speak") == 0);
    for (int number = 0; number < 2000; number++) {
        snprintf(name, sizeof name, "%d", number % 1000);
        CHECK(tn_selector_named(name) == other + 1 + (tn_selector)(number % 1000));
    }
}

static void a_replaced_method_reaches_subclasses(void) {
    tn_ref rex = tn_object_alloc(dog, 8);
    void *context = NULL;
    CHECK(sent(rex, speak) == 1);
    CHECK(tn_class_set_method(animal, speak, answer, &two) == TN_OK && sent(rex, speak) == 2);
    CHECK(tn_class_method(dog, speak, &context) == answer && context == &two);
    CHECK(tn_class_set_method(animal, speak, answer, &one) == TN_OK && sent(rex, speak) == 1);
    tn_release(rex);
}

static void a_missing_method_names_the_class_and_the_selector(void) {
    tn_ref cat = tn_object_alloc(animal, 8), rex = tn_object_alloc(dog, 8);
    CHECK(!tn_object_responds_to(cat, fetch) && tn_class_method(animal, fetch, NULL) == NULL);
    CHECK(sent(cat, fetch) == -1 && strstr(reported.message, "Animal") != NULL);
    CHECK_ERROR(TN_ERROR_NO_METHOD, "'fetch'");
    CHECK(tn_object_responds_to(rex, fetch));
    CHECK(tn_send_super(rex, dog, fetch, NULL, NULL) == TN_ERROR_NO_METHOD);
    CHECK(strstr(reported.message, "Dog") != NULL);
    CHECK_ERROR(TN_ERROR_NO_METHOD, "'fetch'");
    CHECK(tn_send_super(cat, dog, speak, NULL, NULL) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "a kind of Dog");
    tn_release(cat);
    tn_release(rex);
}

static int64_t release_itself(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)data, (void)argument;
    CHECK(tn_release(object) == TN_OK);
    return tn_is_alive(object);
}

static void a_send_retains_nothing(void) {
    tn_selector leave = tn_selector_named("leave");
    tn_class_set_method(animal, leave, release_itself, NULL);
    CHECK(sent(tn_object_alloc(dog, 8), leave) == 0);
    CHECK(sent(TN_NULL, speak) == 0 && !tn_object_responds_to(TN_NULL, speak));
}

/* Replaces `fetch`, and makes so many classes that both methods' tables have to move. */
static int64_t teach(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)object, (void)data, (void)argument;
    for (int made = 0; made < 100; made++) tn_class_create("Puppy", dog, NULL);
    return tn_class_set_method(dog, fetch, answer, &two) == TN_OK;
}

static void a_pass_sees_a_method_that_its_test_replaced(void) {
    tn_selector learn = tn_selector_named("learn");
    tn_ref pack = tn_array_create(), rex = tn_object_alloc(dog, 8);
    int total = 0;
    tn_class_set_method(dog, learn, teach, NULL);
    for (int count = 0; count < 3; count++) tn_array_append(pack, rex);
    CHECK(tn_array_send_if(pack, learn, fetch, &total) == TN_OK && total == 6);
    tn_release(rex);
    tn_release(pack);
}

static void bad_arguments_are_refused(void) {
    tn_ref array = tn_array_create();
    CHECK(tn_selector_named(NULL) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`name`");
    CHECK(tn_selector_name(UINT32_MAX) == NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "not a selector");
    CHECK(tn_class_set_method(dog, speak, NULL, NULL) != TN_OK);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`method`");
    CHECK(tn_class_set_method(0, speak, answer, NULL) != TN_OK);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "not a class");
    CHECK(tn_class_set_method(tn_object_class(array), speak, answer, NULL) != TN_OK);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "the library's own");
    CHECK(sent(array, speak) == -1);
    CHECK_ERROR(TN_ERROR_NO_METHOD, "tn_array");
    tn_release(array);
    CHECK(sent(array, speak) == -1);
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
}

int main(void) {
    speak = tn_selector_named("speak");
    fetch = tn_selector_named("fetch");
    animal = tn_class_create("Animal", 0, NULL);
    dog = tn_class_create("Dog", animal, NULL);
    tn_class_set_method(animal, speak, answer, &one);
    tn_class_set_method(dog, fetch, answer, &one);

    RUN(equal_names_give_equal_selectors);
    RUN(a_replaced_method_reaches_subclasses);
    RUN(a_missing_method_names_the_class_and_the_selector);
    RUN(a_send_retains_nothing);
    RUN(a_pass_sees_a_method_that_its_test_replaced);
    RUN(bad_arguments_are_refused);
}

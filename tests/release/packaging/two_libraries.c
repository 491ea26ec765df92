#include <tenure.h>

bool other_survives_a_panic(void);

int main(void) {
    tn_ref thing = tn_object_alloc(tn_class_create("Thing", 0, NULL), 8);
    return other_survives_a_panic() && tn_is_alive(thing) && tn_release(thing) == TN_OK ? 0 : 1;
}

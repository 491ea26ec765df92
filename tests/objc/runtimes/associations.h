/* What Apple's runtime.h declares for associated objects, for type-checking only. */
#include <objc/objc.h>
#include <stdint.h>

enum { OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1 };
id objc_getAssociatedObject(id object, const void *key);
void objc_setAssociatedObject(id object, const void *key, id value, uintptr_t policy);

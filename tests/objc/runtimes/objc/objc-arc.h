/* Where libobjc2 declares its weak references, for type-checking only. */
#include <objc/objc.h>

id objc_storeWeak(id *location, id object);
id objc_loadWeak(id *location);

// Gives Objective-C objects handles, so that the library's containers and pools can hold them.
#import "TNPrivate.h"
#include <pthread.h>

static pthread_once_t valuesOnce = PTHREAD_ONCE_INIT;
static tn_class valueClass;
static tn_selector valueMarker;

// Nothing under this lock sends a message to a value.
static pthread_mutex_t valuesLock = PTHREAD_MUTEX_INITIALIZER;
static NSMapTable *handlesByValue;

static tn_ref listedHandle(TN_UNRETAINED id value) {
    return [[handlesByValue objectForKey:value] unsignedLongLongValue];
}

static void forgetValue(void *data) {
    pthread_mutex_lock(&valuesLock);
    // Another thread may have given the object a new handle since this one died.
    if (!tn_is_alive(listedHandle((TN_BRIDGE id)data)))
        [handlesByValue removeObjectForKey:(TN_BRIDGE id)data];
    pthread_mutex_unlock(&valuesLock);
    TN_DROP(data);
}

static void destroyValue(void *data) { TNGuard(TN_NULL, forgetValue, data); }

static const char *nameValue(void *data) { return object_getClassName((TN_BRIDGE id)data); }

static int64_t answerMarker(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)object, (void)data, (void)argument;
    return 0;
}

static void prepareValues(void) {
    valueClass = tn_class_create("NSObject", 0, destroyValue);
    valueMarker = tn_selector_named("TNObject value");
    tn_class_set_namer(valueClass, nameValue);
    tn_class_set_method(valueClass, valueMarker, answerMarker, NULL);
    const NSPointerFunctionsOptions byAddress =
        NSPointerFunctionsOpaqueMemory | NSPointerFunctionsOpaquePersonality;
    handlesByValue = [[NSMapTable alloc] initWithKeyOptions:byAddress
                                               valueOptions:NSPointerFunctionsStrongMemory
                                                   capacity:0];
}

tn_selector TNValueMarker(void) {
    pthread_once(&valuesOnce, prepareValues);
    return valueMarker;
}

tn_ref TNFindHandleForValue(TN_UNRETAINED id value) {
    if (!value) return TN_NULL;
    pthread_once(&valuesOnce, prepareValues);
    pthread_mutex_lock(&valuesLock);
    const tn_ref handle = listedHandle(value);
    pthread_mutex_unlock(&valuesLock);
    return handle;
}

tn_ref TNRetainHandleForValue(id value) {
    const tn_ref known = tn_try_retain(TNFindHandleForValue(value));
    if (known != TN_NULL) return known;

    // Made outside the lock, since a failure calls the error handler.
    const tn_ref made = tn_object_wrap(valueClass, (TN_BRIDGE void *)value);
    if (made == TN_NULL) return TN_NULL;
    (void)TN_KEEP(value);
    NSNumber *number = [[NSNumber alloc] initWithUnsignedLongLong:made];
    pthread_mutex_lock(&valuesLock);
    const tn_ref rival = tn_try_retain(listedHandle(value));
    if (rival == TN_NULL) [handlesByValue setObject:number forKey:value];
    pthread_mutex_unlock(&valuesLock);
    TN_RELEASE(number);
    if (rival == TN_NULL) return made;
    tn_release(made);
    return rival;
}

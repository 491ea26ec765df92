// Gives a target a handle that dies with it, which the library then treats like any other target.
#import "TNPrivate.h"
#include <pthread.h>

static tn_ref createWatchHandle(void) {
    static tn_class shared;
    tn_class watchClass = __atomic_load_n(&shared, __ATOMIC_ACQUIRE);
    if (watchClass == 0) {
        watchClass = tn_class_create("Objective-C target", 0, NULL);
        __atomic_store_n(&shared, watchClass, __ATOMIC_RELEASE);
    }
    return watchClass == 0 ? TN_NULL : tn_object_wrap(watchClass, NULL);
}

// Makes sure that threads which watch one target together agree on its handle.
static pthread_mutex_t creationLock = PTHREAD_MUTEX_INITIALIZER;

static tn_ref addWatch(id target);

tn_ref TNWatchTarget(id target, NSError **error) {
    if (!target) {
        TNFail(error, TN_ERROR_INVALID_ARGUMENT, @"The target is nil");
        return TN_NULL;
    }
    pthread_mutex_lock(&creationLock);
    tn_ref handle = TNFindWatch(target);
    if (handle == TN_NULL) handle = addWatch(target);
    pthread_mutex_unlock(&creationLock);
    if (handle == TN_NULL) TNCheck(TN_ERROR_NO_MEMORY, error);
    return handle;
}

#if defined(TN_HAS_ASSOCIATIONS)

static char associationKey;

tn_ref TNFindWatch(id target) {
    return [(TNObject *)objc_getAssociatedObject(target, &associationKey) handle];
}

static tn_ref addWatch(id target) {
    TNObject *owner = [[TNObject alloc] initWithOwnedHandle:createWatchHandle()];
    const tn_ref handle = [owner handle];
    objc_setAssociatedObject(target, &associationKey, owner, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    TN_RELEASE(owner);
    return handle;
}

#else

// Here a target's class gets a -dealloc that ends the watch and then does what it did before.
// Nothing under tableLock sends a message, since that -dealloc can run anywhere.
static pthread_mutex_t tableLock = PTHREAD_MUTEX_INITIALIZER;
static NSMapTable *watchesByTarget;
static NSMapTable *deallocsByClass;

// Stands in deallocsByClass for a class that had no -dealloc of its own.
static char inherited;

typedef void (*Dealloc)(TN_UNRETAINED id object, SEL selector);

static unsigned depthOfClass(Class cls) {
    unsigned depth = 0;
    while ((cls = class_getSuperclass(cls))) depth++;
    return depth;
}

static Class ancestorAtDepth(Class cls, unsigned wanted) {
    unsigned depth = depthOfClass(cls);
    for (; depth > wanted; depth--) cls = class_getSuperclass(cls);
    return cls;
}

// A queue retains the handle during a timer's call, and so it may outlive the target. Only a weak
// reference makes that harmless.
static void endWatch(tn_ref *watch) {
#if defined(TN_HAS_WEAK)
    tn_release(*watch);
#else
    if (tn_retain_count(*watch) > 1)
        tn_object_forget(*watch);
    else
        tn_release(*watch);
#endif
    free(watch);
}

static void endWatchAndDealloc(TN_UNRETAINED id object, SEL selector, unsigned depth) {
    Class hooked = ancestorAtDepth(object_getClass(object), depth);
    pthread_mutex_lock(&tableLock);
    void *original = NSMapGet(deallocsByClass, (TN_BRIDGE void *)hooked);
    tn_ref *watch = NSMapGet(watchesByTarget, (TN_BRIDGE void *)object);
    if (watch) NSMapRemove(watchesByTarget, (TN_BRIDGE void *)object);
    pthread_mutex_unlock(&tableLock);

    if (watch) endWatch(watch);
    if (original == &inherited)
        original = (void *)class_getMethodImplementation(class_getSuperclass(hooked), selector);
    ((Dealloc)original)(object, selector);
}

// A class and its superclass may both be hooked, so a hook has to know which one it stands in. An
// object has one class at each depth, and each depth has a hook.
#define EACH_DEPTH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define DEFINE_HOOK(depth)                                                                         \
    static void hook##depth(TN_UNRETAINED id object, SEL selector) {                               \
        endWatchAndDealloc(object, selector, depth);                                               \
    }
#define LIST_HOOK(depth) hook##depth,
EACH_DEPTH(DEFINE_HOOK)
static const Dealloc hooks[] = {EACH_DEPTH(LIST_HOOK)};
static const unsigned deepestHook = sizeof hooks / sizeof *hooks - 1;

static void hookDealloc(Class cls) {
    cls = ancestorAtDepth(cls, deepestHook);
    SEL selector = sel_registerName("dealloc"); // ARC forbids @selector(dealloc)
    Method method = class_getInstanceMethod(cls, selector);
    const BOOL inherits = method == class_getInstanceMethod(class_getSuperclass(cls), selector);
    void *original = inherits ? &inherited : (void *)method_getImplementation(method);

    pthread_mutex_lock(&tableLock);
    const BOOL wasHooked =
        NSMapInsertIfAbsent(deallocsByClass, (TN_BRIDGE void *)cls, original) != NULL;
    pthread_mutex_unlock(&tableLock);
    if (wasHooked) return;

    IMP hook = (IMP)(void (*)(void))hooks[depthOfClass(cls)];
    if (inherits)
        class_addMethod(cls, method_getName(method), hook, method_getTypeEncoding(method));
    else
        method_setImplementation(method, hook);
}

// Key-value observing lends an object a subclass, and takes it away again.
static Class lastingClass(id target) {
    Class actual = object_getClass(target), claimed = [target class];
    return ancestorAtDepth(actual, depthOfClass(claimed)) == claimed ? claimed : actual;
}

static NSMapTable *createAddressTable(void) {
    return NSCreateMapTable(NSNonOwnedPointerMapKeyCallBacks, NSNonOwnedPointerMapValueCallBacks,
                            0);
}

tn_ref TNFindWatch(id target) {
    pthread_mutex_lock(&tableLock);
    const tn_ref *watch =
        watchesByTarget ? NSMapGet(watchesByTarget, (TN_BRIDGE void *)target) : NULL;
    const tn_ref handle = watch ? *watch : TN_NULL;
    pthread_mutex_unlock(&tableLock);
    return handle;
}

static void createTables(void) {
    NSMapTable *watches = createAddressTable(), *deallocs = createAddressTable();
    pthread_mutex_lock(&tableLock);
    watchesByTarget = watches;
    deallocsByClass = deallocs;
    pthread_mutex_unlock(&tableLock);
}

static tn_ref addWatch(id target) {
    if (!watchesByTarget) createTables();
    const BOOL isClass = class_isMetaClass(object_getClass(target));
    if (!isClass) hookDealloc(lastingClass(target));

    tn_ref *watch = malloc(sizeof *watch);
    const tn_ref handle = watch ? createWatchHandle() : TN_NULL;
    if (handle == TN_NULL) {
        free(watch);
        return TN_NULL;
    }
    *watch = handle;
    pthread_mutex_lock(&tableLock);
    NSMapInsert(watchesByTarget, (TN_BRIDGE void *)target, watch);
    pthread_mutex_unlock(&tableLock);
    return handle;
}

#endif

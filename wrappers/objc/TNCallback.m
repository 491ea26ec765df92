#import "TNCallback.h"
#include <string.h>

#if defined(__BLOCKS__)
#include <Block.h>
#endif

// Apple's runtime.h declares the functions for weak references, and libobjc2's does not.
#if defined(TN_HAS_WEAK) && !defined(TN_ARC) && !defined(__APPLE__)
#include <objc/objc-arc.h>
#endif

static BOOL checkMethod(id target, SEL selector, TNArgument argument, NSError **error) {
    if (!target || !selector)
        return TNFail(error, TN_ERROR_INVALID_ARGUMENT, @"The target or the selector is nil");
    NSMethodSignature *signature = [target methodSignatureForSelector:selector];
    const NSUInteger count = [signature numberOfArguments];
    // A larger result would be written through a pointer that the call does not pass.
    const BOOL returnsInRegister = [signature methodReturnLength] <= sizeof(uint64_t);
    if (count == 2 && returnsInRegister) return YES;

    const BOOL wantsDelta = argument == TNArgumentDelta;
    if (count == 3 && returnsInRegister) {
        const char *type = [signature getArgumentTypeAtIndex:2];
        const char *const qualifiers = "rnNoORV";
        if (type[strspn(type, qualifiers)] == (wantsDelta ? 'd' : '@')) return YES;
    }
    NSString *fault = !signature           ? @"does not exist"
                      : !returnsInRegister ? @"must return at most 8 bytes"
                      : wantsDelta         ? @"must take an NSTimeInterval or nothing"
                                           : @"must take an object or nothing";
    return TNFail(error, signature ? TN_ERROR_INVALID_ARGUMENT : TN_ERROR_NO_METHOD,
                  [NSString stringWithFormat:@"-[%s %s] %@", object_getClassName(target),
                                             sel_getName(selector), fault]);
}

@implementation TNCallback

+ (TNCallback *)callbackForSource:(tn_ref)source argument:(TNArgument)argument {
    TNCallback *callback = TN_AUTORELEASE([[TNCallback alloc] init]);
    callback->_source = source;
    callback->_argument = argument;
    return callback;
}

- (void)setObject:(id)object {
    id old = _object;
    _object = TN_RETAIN(object);
    TN_RELEASE(old);
}

- (void)setTarget:(id)target {
    _hasTarget = target != nil;
#if defined(TN_HAS_WEAK) && !defined(TN_ARC)
    objc_storeWeak(&_target, target);
#else
    _target = target;
#endif
}

- (id)pooledTarget {
#if defined(TN_HAS_WEAK) && !defined(TN_ARC)
    return objc_loadWeak(&_target);
#else
    return TN_POOLED(_target);
#endif
}

+ (TNCallback *)callbackForSource:(tn_ref)source
                           target:(id)target
                         selector:(SEL)selector
                         argument:(TNArgument)argument
                            error:(NSError **)error {
    if (!checkMethod(target, selector, argument, error)) return nil;
    TNCallback *callback = [self callbackForSource:source argument:argument];
    [callback setTarget:target];
    callback->_selector = selector;
    return callback;
}

#if defined(__BLOCKS__)
+ (TNCallback *)callbackForSource:(tn_ref)source
                            block:(const void *)block
                         argument:(TNArgument)argument
                            error:(NSError **)error {
    if (!block) {
        TNFail(error, TN_ERROR_INVALID_ARGUMENT, @"The block is nil");
        return nil;
    }
    TNCallback *callback = [self callbackForSource:source argument:argument];
    callback->_block = _Block_copy(block);
    return callback;
}

- (void)callBlockWithObject:(id)object {
    const void *block = _Block_copy(_block);
    @try {
        switch (_argument) {
        case TNArgumentNone:
            ((TN_BRIDGE void (^)(void))block)();
            break;
        case TNArgumentObject:
            ((TN_BRIDGE void (^)(id))block)(object);
            break;
        case TNArgumentDelta:
            ((TN_BRIDGE void (^)(NSTimeInterval))block)(_delta);
            break;
        }
    } @finally {
        _Block_release(block);
    }
}
#endif

- (void)letGo {
    [self setTarget:nil];
    [self setObject:nil];
    id kept = _keptTarget;
    _keptTarget = nil;
    TN_RELEASE(kept);
#if defined(__BLOCKS__)
    const void *block = _block;
    _block = NULL;
    if (block) _Block_release(block);
#endif
}

// Under a nested run loop the receiver may be cleaned up during its own call, so the call holds
// whatever it uses.
- (void)call {
    // Nil if it is being deallocated, and its watch has still to end.
    TN_AUTORELEASING id target = [self pooledTarget];
    if (_hasTarget && !target) return;
    TN_AUTORELEASING id object = TN_POOLED(_object);
#if defined(__BLOCKS__)
    if (_block) {
        [self callBlockWithObject:object];
        return;
    }
#endif
    if (_argument == TNArgumentDelta)
        ((void (*)(id, SEL, double))TN_SENDER(target, _selector))(target, _selector, _delta);
    else
        ((void (*)(id, SEL, id))TN_SENDER(target, _selector))(target, _selector, object);
}

static void callCallback(void *context) { [(TN_BRIDGE TNCallback *)context call]; }

static void fireCallback(void *context) {
    TNGuard(((TN_BRIDGE TNCallback *)context)->_source, callCallback, context);
}

void TNCallbackFireTimer(void *context, const tn_timer_event *event) {
    (void)event;
    if ([(TNTimer *)((TN_BRIDGE TNCallback *)context)->_object confirmCall]) fireCallback(context);
}

void TNCallbackFireFrame(void *context, double delta) {
    ((TN_BRIDGE TNCallback *)context)->_delta = delta;
    fireCallback(context);
}

// The callback itself may linger in its maker's pool, and what it holds must not.
static void emptyAndDropCallback(void *context) {
    TN_AUTORELEASING TNCallback *callback = TN_POOLED((TN_BRIDGE TNCallback *)context);
    TN_DROP(context);
    [callback letGo];
}

void TNCallbackCleanUp(void *context) {
    TNGuard(((TN_BRIDGE TNCallback *)context)->_source, emptyAndDropCallback, context);
}

- (BOOL)finishHandOver:(tn_status)status error:(NSError **)error {
    if (status != TN_OK) TNCallbackCleanUp((TN_BRIDGE void *)self);
    return TNCheck(status, error);
}

static BOOL postCallback(TNPostFunction post, TNCallback *callback, NSError **error) {
    const tn_status status =
        post(callback->_source, fireCallback, TN_KEEP(callback), TNCallbackCleanUp);
    return [callback finishHandOver:status error:error];
}

BOOL TNPostMessage(TNPostFunction post, tn_ref source, id target, SEL selector, id object,
                   NSError **error) {
    TNCallback *callback = [TNCallback callbackForSource:source
                                                  target:target
                                                selector:selector
                                                argument:TNArgumentObject
                                                   error:error];
    if (!callback) return NO;
    callback->_keptTarget = TN_RETAIN(target);
    [callback setObject:object];
    return postCallback(post, callback, error);
}

#if defined(__BLOCKS__)
BOOL TNPostBlock(TNPostFunction post, tn_ref source, void (^block)(void), NSError **error) {
    TNCallback *callback = [TNCallback callbackForSource:source
                                                   block:(TN_BRIDGE const void *)block
                                                argument:TNArgumentNone
                                                   error:error];
    return callback && postCallback(post, callback, error);
}
#endif

- (void)dealloc {
    [self letGo];
    TN_SUPER_DEALLOC();
}

@end

@interface TNRequest : NSObject {
@public
    TNChange change;
    TNSubject subject;
    NSString *key;
}
@end

static size_t applyChange(TNChange change, TNSubject subject, NSString *key) {
    subject.key = [key UTF8String];
    subject.keySize = [key lengthOfBytesUsingEncoding:NSUTF8StringEncoding];
    return change(&subject);
}

@implementation TNRequest

- (void)dealloc {
    TN_RELEASE(key);
    TN_SUPER_DEALLOC();
}

@end

@implementation TNRequests

- (instancetype)initWithSource:(tn_ref)source post:(TNPostFunction)post {
    if ((self = [super init])) {
        _source = source;
        _post = post;
    }
    return self;
}

- (void)dealloc {
    TN_RELEASE(_waiting);
    TN_SUPER_DEALLOC();
}

- (tn_ref)servedSource {
    const tn_ref source = _source;
    if (!__atomic_load_n(&_hasWaiting, __ATOMIC_ACQUIRE) || !tn_try_claim(source)) return source;
    TN_AUTORELEASING NSArray *requests = nil;
    @synchronized(self) {
        requests = TN_AUTORELEASE(_waiting);
        _waiting = nil;
        __atomic_store_n(&_hasWaiting, false, __ATOMIC_RELEASE);
    }
    for (TNRequest *request in requests)
        applyChange(request->change, request->subject, request->key);
    return source;
}

- (size_t)change:(TNChange)change target:(TN_UNRETAINED id)target key:(NSString *)key {
    const TNSubject subject = {_source, (TN_BRIDGE void *)target, TNFindWatch(target), NULL, 0};
    if (tn_try_claim(_source)) {
        [self servedSource];
        return applyChange(change, subject, key);
    }
    TNRequest *request = [[TNRequest alloc] init];
    request->change = change;
    request->subject = subject;
    request->key = [key copy];
    @synchronized(self) {
        if (!_waiting) _waiting = [[NSMutableArray alloc] init];
        [_waiting addObject:request];
        __atomic_store_n(&_hasWaiting, true, __ATOMIC_RELEASE);
    }
    TN_RELEASE(request);
    TNPostMessage(_post, _source, self, @selector(servedSource), nil, NULL);
    return 0;
}

@end

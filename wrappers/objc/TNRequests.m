#import "TNRequests.h"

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

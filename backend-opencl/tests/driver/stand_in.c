/* A loader that passes every call on to the real one, but for those below, in which it can behave
 * as another driver would. The calls that it does not define are found in the real loader, to
 * which it is linked. The declarations are mirrored in stand_in.rs. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    MEM_OBJECT_ALLOCATION_FAILURE = -4,
    INVALID_WORK_GROUP_SIZE = -54,
    KERNEL_WORK_GROUP_SIZE = 0x11B0,
    REMEMBERED = 16,
};

typedef void *Handle;

struct {
    /* The allocations that succeed before the rest fail. If it is negative, all succeed. */
    _Atomic int64_t allocations;
    /* If it is not zero, a buffer is allocated by the first fill or write, and not as it is made. */
    _Atomic int64_t is_lazy;
    /* If it is not zero, the most work items in a group of any kernel. */
    _Atomic int64_t work_items;
    /* The references to buffers, queues and programs that have been taken and not given back. */
    _Atomic int64_t references;
    _Atomic int64_t releases;
    _Atomic int64_t device_retains;
    _Atomic int64_t arguments_set;
    _Atomic int64_t flushes;
} stand_in = {.allocations = -1};

/* The one query of platforms and devices that has another answer. */
static struct {
    uint32_t key;
    size_t size;
    char value[64];
} other;

void stand_in_answer(uint32_t key, const void *value, size_t size) {
    other.key = key;
    other.size = size < sizeof other.value ? size : sizeof other.value;
    memcpy(other.value, value, other.size);
}

#define REAL(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))

#define QUERY(name)                                                                                \
    int name(Handle object, uint32_t key, size_t size, void *value, size_t *needed) {              \
        if (key != other.key) return REAL(name)(object, key, size, value, needed);                 \
        if (value != NULL) memcpy(value, other.value, size < other.size ? size : other.size);      \
        if (needed != NULL) *needed = other.size;                                                  \
        return 0;                                                                                  \
    }
QUERY(clGetPlatformInfo)
QUERY(clGetDeviceInfo)

#define COUNTED(kind)                                                                              \
    int clRetain##kind(Handle object) {                                                            \
        stand_in.references++;                                                                     \
        return REAL(clRetain##kind)(object);                                                       \
    }                                                                                              \
    int clRelease##kind(Handle object) {                                                           \
        stand_in.references--;                                                                     \
        stand_in.releases++;                                                                       \
        return REAL(clRelease##kind)(object);                                                      \
    }
COUNTED(MemObject)
COUNTED(CommandQueue)
COUNTED(Program)

static Handle counted(Handle object) {
    stand_in.references += object != NULL;
    return object;
}

static int runs_out(void) {
    if (stand_in.allocations == 0) return 1;
    if (stand_in.allocations > 0) stand_in.allocations--;
    return 0;
}

/* The latest buffers that a lazy driver has yet to allocate. One thread makes and fills them. */
static Handle unallocated[REMEMBERED];
static size_t made;

static int first_use_fails(const void *buffer) {
    for (size_t slot = 0; slot < REMEMBERED; slot++) {
        if (unallocated[slot] != buffer) continue;
        unallocated[slot] = NULL;
        if (runs_out()) return 1;
    }
    return 0;
}

int clRetainDevice(Handle device) {
    stand_in.device_retains++;
    return REAL(clRetainDevice)(device);
}

int clSetKernelArg(Handle kernel, uint32_t index, size_t size, const void *value) {
    stand_in.arguments_set++;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

int clFlush(Handle queue) {
    stand_in.flushes++;
    return REAL(clFlush)(queue);
}

Handle clCreateCommandQueue(Handle context, Handle device, uint64_t properties, int *status) {
    return counted(REAL(clCreateCommandQueue)(context, device, properties, status));
}

Handle clCreateProgramWithSource(Handle context, uint32_t count, const char **texts,
                                 const size_t *lengths, int *status) {
    return counted(REAL(clCreateProgramWithSource)(context, count, texts, lengths, status));
}

Handle clCreateProgramWithBinary(Handle context, uint32_t count, const Handle *devices,
                                 const size_t *lengths, const char **binaries, int *statuses,
                                 int *status) {
    return counted(REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries,
                                                   statuses, status));
}

Handle clCreateBuffer(Handle context, uint64_t flags, size_t size, void *host, int *status) {
    if (!stand_in.is_lazy && runs_out()) {
        *status = MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    Handle buffer = REAL(clCreateBuffer)(context, flags, size, host, status);
    if (stand_in.is_lazy) unallocated[made++ % REMEMBERED] = buffer;
    return counted(buffer);
}

int clEnqueueFillBuffer(Handle queue, Handle buffer, const void *pattern, size_t pattern_size,
                        size_t offset, size_t size, uint32_t count, const Handle *wait,
                        Handle *event) {
    if (first_use_fails(buffer)) return MEM_OBJECT_ALLOCATION_FAILURE;
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, count,
                                     wait, event);
}

int clEnqueueWriteBuffer(Handle queue, Handle buffer, uint32_t blocking, size_t offset, size_t size,
                         const void *host, uint32_t count, const Handle *wait, Handle *event) {
    if (first_use_fails(buffer)) return MEM_OBJECT_ALLOCATION_FAILURE;
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, host, count, wait,
                                      event);
}

int clGetKernelWorkGroupInfo(Handle kernel, Handle device, uint32_t key, size_t size, void *value,
                             size_t *needed) {
    const int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, key, size, value, needed);
    if (key == KERNEL_WORK_GROUP_SIZE && value != NULL && stand_in.work_items != 0) {
        *(size_t *)value = (size_t)stand_in.work_items;
    }
    return status;
}

int clEnqueueNDRangeKernel(Handle queue, Handle kernel, uint32_t rank, const size_t *offset,
                           const size_t *size, const size_t *group, uint32_t count,
                           const Handle *wait, Handle *event) {
    size_t items = 1;
    for (uint32_t axis = 0; group != NULL && axis < rank; axis++) items *= group[axis];
    if (stand_in.work_items != 0 && items > (size_t)stand_in.work_items) {
        return INVALID_WORK_GROUP_SIZE;
    }
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, size, group, count, wait,
                                        event);
}

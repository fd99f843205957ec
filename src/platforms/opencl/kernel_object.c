#include "platforms/opencl/kernel_object.h"

#include "os/fork.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static struct work_lock lock; // Guards all lists, and changes to the queues' tables.
static struct opencl_object_list *unused_lists;
static size_t lists_made;

static void free_object(struct opencl_kernel_object *object)
{
    DL_DELETE(object->of_kernel->first, object);
    object->of_queue->by_index[object->of_kernel->index] = NULL;
    CL(clReleaseKernel, object->handle);
    for (uint32_t i = 0; i < object->slot_count; i++)
        if (object->slots[i].struct_buffer)
            CL(clReleaseMemObject, object->slots[i].struct_buffer);
    free(object);
}

anydsl_status_t opencl_take_object_list(struct opencl_object_list **result)
{
    work_lock(&lock);
    struct opencl_object_list *list = unused_lists;
    if (list)
        unused_lists = list->next_unused;
    else if ((list = calloc(1, sizeof *list)))
        list->index = lists_made++;
    work_unlock(&lock);
    *result = list;
    return list ? ANYDSL_OK : fail_memory();
}

void opencl_drop_object_list(struct opencl_object_list *list)
{
    work_lock(&lock);
    for (struct opencl_kernel_object *object = list->first, *next = NULL; object; object = next) {
        next = object->next;
        free_object(object);
    }
    list->next_unused = unused_lists;
    unused_lists = list;
    work_unlock(&lock);
}

static bool make_room(struct opencl_kernel_objects *objects, size_t index)
{
    if (index < objects->count)
        return true;
    const size_t count = 2 * index + 1;
    struct opencl_kernel_object **table = realloc(objects->by_index, count * sizeof(void *));
    if (!table)
        return false;
    memset(table + objects->count, 0, (count - objects->count) * sizeof(void *));
    objects->by_index = table;
    objects->count = count;
    return true;
}

anydsl_status_t opencl_add_kernel_object(struct opencl_kernel_objects *objects,
                                         struct opencl_object_list *list, cl_kernel handle,
                                         uint32_t slot_count)
{
    work_lock(&lock);
    struct opencl_kernel_object *object =
        make_room(objects, list->index)
            ? calloc(1, sizeof *object + slot_count * sizeof(struct opencl_slot))
            : NULL;
    if (object) {
        *object = (struct opencl_kernel_object){
            .of_queue = objects, .of_kernel = list, .handle = handle, .slot_count = slot_count};
        DL_PREPEND(list->first, object);
        objects->by_index[list->index] = object;
    }
    work_unlock(&lock);
    if (object)
        return ANYDSL_OK;
    CL(clReleaseKernel, handle);
    return fail_memory();
}

void opencl_free_kernel_objects(struct opencl_kernel_objects *objects)
{
    work_lock(&lock);
    for (size_t i = 0; i < objects->count; i++)
        if (objects->by_index[i])
            free_object(objects->by_index[i]);
    work_unlock(&lock);
    free(objects->by_index);
}
